"""Replays tests/cases through both doors of a real server, whose answers must be equal.

A case is a request with `name`, `expect` and perhaps `call`. `table` may be a rule set's name, and a bet
may be written "10 on red" or "free 10 on red". `expect` lists only what matters; "-" means that the field is
absent. The server has the rule files of docs/examples and tests/cases/tables.
"""

import re
import tomllib
from pathlib import Path
from xml.etree import ElementTree

import pytest

from tests.support.cases import CASES, as_bet, cut_down, doors_with, example_files, request_of
from tests.support.doors import to_json
from tests.support.sheets import EVERY_GAME
from tests.support.traffic import streamed

SPELLINGS = tomllib.loads(
    Path(__file__).with_name("game").joinpath("spellings.toml").read_text(encoding="utf-8")
)


@pytest.fixture(scope="module")
def doors(tmp_path_factory):
    with doors_with(tmp_path_factory.mktemp("rules"), example_files()) as both:
        yield both


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_case(doors, case):
    answer = doors.call(case.get("call", "SettleSpin"), request_of(case))

    assert cut_down(answer, case["expect"]) == case["expect"], answer


def test_a_batch_and_a_stream_settle_every_case(doors):
    cases = [case for case in CASES.values() if "call" not in case]
    rounds = [request_of(case) for case in cases]

    results = doors.call("SettleBatch", {"rounds": rounds})["results"]

    assert [to_json(each) for each in doors.grpc.stub.SettleStream(map(streamed, rounds))] == results
    for case, result in zip(cases, results, strict=True):
        answer = result.get("settlement") or result["error"]
        assert cut_down(answer, case["expect"]) == case["expect"], case["name"]


@pytest.mark.parametrize(("table", "readings"), SPELLINGS.items(), ids=SPELLINGS)
def test_spellings(doors, table, readings):
    expected = {text: reading for reading, texts in readings.items() for text in texts}
    rules = {"rule_set": table, "allow_player_edge": True}

    checks = doors.validate(rules, [{"position": text, "stake": 1} for text in expected])["checks"]

    found = [check["position"] if "kind" in check else check["violation"]["reason"] for check in checks]
    assert dict(zip(expected, found, strict=True)) == expected


@pytest.mark.parametrize(
    ("sent", "meant"), [("7-12", "7-8-9-10-11-12"), ("2-6", "2-3-5-6"), ("3, 1", "1-2-3")]
)
def test_the_refusal_of_a_spots_two_ends_names_the_spot(doors, sent, meant):
    (violation,) = doors.settle("european", "1", [{"position": sent, "stake": 1}])["violations"]

    assert violation["reason"] == "NOT_ON_LAYOUT"
    assert f"write {meant}." in violation["message"]


@pytest.mark.parametrize(
    ("table", "count", "off_the_zero", "on_the_zero"),
    [
        ("mini", 56, "1/26", "1/13"),
        ("no-zero", 150, "0/1", None),
        ("example.boule", 15, "1/9", "1/9"),
        ("example.shared-boosts", 157, "1/37", "1/37"),
    ],
)
def test_the_spots_and_edges_of_a_game(doors, table, count, off_the_zero, on_the_zero):
    spots = doors.describe(table)["spots"]

    assert len(spots) == count
    for spot in spots:
        assert spot["house_edge"] == (on_the_zero if "0" in spot["pockets"] else off_the_zero)


def test_a_boost_plan_brings_a_straight_up_bet_to_the_usual_edge(doors):
    described = doors.describe({"rule_set": "european", "payout_table": "multiplier-drawn"})

    assert {spot["house_edge"] for spot in described["spots"]} == {"1/37"}


def test_the_published_edges_of_two_balls(doors):
    # The first five are from Wizard of Odds, "Double Ball Roulette".
    in_1369 = {"17": 38, "17-20": 41, "1-2-3": 46, "1-2-4-5": 53, "1-2-3-4-5-6": 73, "red": 73}
    edges = {position: f"{share}/1369" for position, share in in_1369.items()} | {"any-pair": "1/37"}

    spots = doors.describe("example.two-balls")["spots"]

    assert {spot["position"]: spot["house_edge"] for spot in spots}.items() >= edges.items()


def test_the_catalog_has_prices_for_both_balls_and_boosted_kinds_only_where_they_are_stated(doors):
    tables = {each["name"]: each for each in doors.call("ListCatalog", {})["payout_tables"]}

    assert tables["example.two-balls"]["both_payouts"] == EVERY_GAME["example.two-balls"].both_payouts
    assert tables["example.shared-boosts"]["boosted_kinds"] == ["split", "street", "trio", "corner", "line"]
    assert tables["multiplier-drawn"].keys() == {"name", "description", "payouts", "max_boost"}


def contrast(*colors):
    """By the formula of WCAG 2."""

    def luminance(color):
        channels = [each / 255 for each in bytes.fromhex(color[1:])]
        linear = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels]
        return sum(weight * c for weight, c in zip((0.2126, 0.7152, 0.0722), linear, strict=True))

    darker, lighter = sorted(map(luminance, colors))
    return (lighter + 0.05) / (darker + 0.05)


@pytest.mark.parametrize(
    "name", ["example.money-wheel", "example.shared-boosts", "example.two-balls", "test.pairs"]
)
def test_the_picture_has_every_cell_in_its_tint_with_a_readable_label(doors, name):
    picture = ElementTree.fromstring(doors.rest.http.get(f"/v1/tables/{name}/layout.svg").text)
    cells = picture.find("{*}g")

    for cell, group in zip(doors.describe(name)["cells"], cells, strict=True):
        box, *lines = group
        assert (group.get("data-position"), " ".join(line.text for line in lines)) == (
            cell["position"],
            cell["label"],
        )
        assert min(float(line.get("font-size")) for line in lines) >= 20
        if "tint" in cell:
            assert box.get("fill") == cell["tint"]
            assert contrast(cell["tint"], group.get("fill")) >= 4.5
        else:
            assert contrast(box.get("fill"), cells.get("fill")) >= 3  # This is enough for large type.


def test_a_spot_with_no_cell_has_no_points(doors):
    snake = doors.describe("example.house")["spots"][-1]

    assert (snake["position"], snake["kind"], snake["pays"], snake["points"]) == (
        "snake",
        "special",
        "2:1",
        [],
    )
    assert " ".join(snake["pockets"]) == "1 5 9 12 14 16 19 23 27 30 32 34"


def test_a_free_chip_is_not_counted_as_a_stake(doors):
    def counted():
        text = doors.rest.http.get("/metrics").text
        return sum(map(float, re.findall(r'croupier_stake_total{rule_set="french"} (\S+)', text)))

    before = counted()
    doors.settle("french", "1", [as_bet("7 on red"), as_bet("free 100 on red")])

    assert counted() - before == 2 * 7
