"""Money wheels, shared boosts and two balls, through a real server's log."""

import shutil
from math import sqrt

import pytest

from croupier.cli.audit import audit
from croupier.cli.replay import replay
from tests.books.logs import SEED, Writer, bet, engine_of, rows_of, run, verdict_of
from tests.support.server import ROOT, running_server
from tests.support.traffic import doors_of

WHEEL, SHARED, TWO = "example.money-wheel", "example.shared-boosts", "example.two-balls"


@pytest.fixture(scope="module")
def logs(tmp_path_factory):
    directory = tmp_path_factory.mktemp("logs")
    flags = f"--round-log={directory}", f"--rules-dir={ROOT}/docs/examples"
    with running_server(*flags) as server, doors_of(server) as doors:
        for nonce, name in enumerate([WHEEL, SHARED, TWO] * 3):
            round_ = {"table": {"rule_set": name}, "round_id": f"drawn-{nonce}"}
            drawn = doors.rest.call("DrawSpin", round_ | {"seeds": {"server_seed": SEED, "nonce": nonce}})
            spin = "+".join(reversed(drawn["spin"].split("+")))
            doors.grpc.call(
                "SettleSpin", round_ | {"spin": spin, "boosts": drawn["boosts"], "bets": [bet("5")]}
            )
        for name, spin, position, boosts in (
            (WHEEL, "joker", "joker", {}),
            (SHARED, "17", "16-17-18", {"17": "499:1"}),
            (TWO, "17+20", "17-20", {}),
            (TWO, " 20 + 17", "17-20", {}),
        ):
            request = {"table": {"rule_set": name}, "round_id": name, "spin": spin, "boosts": boosts}
            doors.rest.call("SettleSpin", request | {"bets": [bet(position)]})
        doors.rest.call("SettleSpin", request | {"spin": "20+17", "bets": [bet("17-20", player="bob")]})
    (directory / "seeds").write_text(SEED)
    return directory


def test_an_honest_log_passes_and_the_balls_order_does_not_matter(logs):
    verdict = verdict_of(audit, logs, "--seeds", logs / "seeds")
    assert (verdict["problems"], verdict["retries"], verdict["draws_verified"]) == ([], 1, 9)
    assert [(note["code"], note["round_id"]) for note in verdict["notes"]] == [
        ("unverified", name) for name in (WHEEL, SHARED, TWO)
    ]


@pytest.mark.parametrize(
    ("round_id", "shown"),
    [
        (WHEEL, "Totals: stake 10, carried_in 0, payout 410"),
        (SHARED, "Kinds that share a boost: split, street, trio, corner, line"),
        (SHARED, "Totals: stake 10, carried_in 0, payout 1666"),
        (TWO, "Prices for both balls: straight 34:1, split 16:1"),
        (TWO, "Spin: 20+17\n"),
        (TWO, "Totals: stake 10, carried_in 0, payout 170"),
    ],
)
def test_a_round_is_explained(logs, round_id, shown):
    assert shown in run(replay, logs, "--round-id", round_id).stdout


def test_a_report_follows_the_segments_and_the_balls(logs):
    """The edges are published: 13/54 on the joker, and 41/1369 on a split. One spin decides both splits."""
    rows = {row["round"]: row for row in rows_of(logs, "--by=round")}
    square_of_a_splits_return = (2 * 2 * 35 * 9**2 + 2 * 2 * 17**2) / 1369
    assert [
        rows[name][column] for name in (WHEEL, TWO) for column in ("expected_gain", "deviation")
    ] == pytest.approx(
        [
            10 * 13 / 54,
            410 * sqrt(53) / 54,
            20 * 41 / 1369,
            20 * sqrt(square_of_a_splits_return - (1328 / 1369) ** 2),
        ]
    )


def codes_of(directory, *writers):
    for writer in writers:
        writer.stop().save(directory)
    (directory / "seeds").write_text(SEED)
    return [each["code"] for each in verdict_of(audit, directory, "--seeds", directory / "seeds")["problems"]]


def test_one_other_ball_is_another_spin_and_another_draw(tmp_path):
    log = Writer()
    first = log.play("r1", 0, TWO)["spin"].split("+")[0]
    log.draw("r1", 0, TWO, forged={"spin": f"{first}+{first}"})
    assert codes_of(tmp_path, log) == ["draw_differs", "spin_differs"]


def test_a_round_has_one_number_of_balls(tmp_path):
    log = Writer()
    log.settle("r1", "17+5", table=TWO)
    log.settle("r1", "void")
    assert codes_of(tmp_path, log) == ["table_differs"]


def test_a_round_has_one_set_of_segments(tmp_path):
    rules = shutil.copytree(ROOT / "docs/examples", tmp_path / "rules")
    (rules / "money-wheel.toml").write_text(
        (rules / "money-wheel.toml").read_text().replace("joker 1 2", "joker 1 1")
    )
    writers = Writer("w1"), Writer("w2", engine=engine_of(rules))
    for writer in writers:
        writer.settle("r1", "1", table=WHEEL)
    assert codes_of(tmp_path, *writers) == ["table_differs"]
