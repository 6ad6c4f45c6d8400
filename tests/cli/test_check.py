import json

import pytest
from click.testing import CliRunner

from croupier import load_catalog
from croupier.cli.odds import check
from tests.support.server import ROOT, croupier

EUROPEAN = '[rule_set]\nname = "acme.a"\nextends = "european"\n'
PRICES = 'payout_table = "acme.a"\n[payout_table]\nname = "acme.a"\n'
SNAKE = 'felt.outside.snake = { pockets = "1 5 9 12" }\n'


def test_the_examples_are_clean():
    run = croupier("check", ROOT / "docs/examples", "--strict")
    printed = [line.split() for line in run.stdout.splitlines()]

    assert (run.returncode, run.stderr) == (0, "")
    assert ["straight", "9", "1/9", "8:1", "7:1", "1/9", "11.1111%", "8/9", "88.8889%", "2.5142"] in printed
    assert ["Spots:", "15"] in printed
    assert ["Segments:", "54"] in printed
    assert ["Balls:", "2"] in printed
    assert ["Shared", "by:", "split,", "street,", "trio,", "corner,", "line"] in printed
    assert ["Limits:", "max", "1000,", "total_max", "1500"] in printed


def test_a_table_has_the_digest_that_a_server_gives_it(tmp_path, doors):
    (tmp_path / "a.toml").write_text(EUROPEAN + "limits.max = 50")
    (tmp_path / "b.toml").write_text('[payout_table]\nname = "acme.b"\nextends = "standard"')

    report = json.loads(croupier("check", tmp_path, "--json").stdout)

    live = doors.describe({"rule_set": "european", "limits": {"max": 50}})["rules_digest"]
    assert [(t["rule_set"], t["spots"], t["rules_digest"]) for t in report["tables"]] == [
        ("acme.a", 157, live)
    ]
    assert (report["unpaired_payout_tables"], report["mistakes"], report["warnings"]) == (["acme.b"], [], [])


def test_the_mistakes_of_every_file_are_listed(tmp_path):
    (tmp_path / "a.toml").write_text(EUROPEAN + 'named_bets.far = "3-4"')
    (tmp_path / "b\x1b.toml").write_text('[rule_set]\nname = "acme.b"\nextends = "acme.b"')

    run = croupier("check", tmp_path, "--json")

    first, second = json.loads(run.stdout)["mistakes"]
    assert "a.toml: rule_set.named_bets.far: '3-4' is not an inside spot" in first
    assert "rule_set.extends: acme.b extends acme.b again" in second
    assert (run.returncode, run.stderr.count("\n"), "\x1b" in run.stderr) == (1, 2, False)


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        (
            PRICES + 'extends = "standard"\nposition_payouts.17 = "350:1"',
            "straight bets favour the player: 17.",
        ),
        (PRICES + 'payouts.basket = "6:1"', "No bet is on offer"),
        (SNAKE, "on snake: the payout table has no price for special bets"),
        (
            'named_bets.pair-up = "1 2"\noffers.announced = false',
            "on pair-up: the rules do not offer announced",
        ),
        ('named_bets.pair-up = "1-2"\noffers.split = false', "on pair-up: it puts a chip on 1-2"),
        (PRICES + 'extends = "standard"\nposition_payouts.dozen-1-2 = "1:2"', "dozen-1-2 has its own price"),
        (
            'wheel = { clockwise = "0..36", green = "0" }',
            "The spot red and the wheel's red pockets differ in 1,",
        ),
        ('zero_rule = "half"\nspares.0 = []', "no green pocket spares a spot"),
        ("balls = 2", "favour the player"),
        ('wheel = { clockwise = "0..36 17", repeats = true }', "favour the player: 17,"),
        (PRICES + 'extends = "multiplier-drawn"\nboosted_kinds = "line"', "line bets favour the player"),
    ],
)
def test_a_probable_slip_is_a_warning(tmp_path, text, warning):
    (tmp_path / "a.toml").write_text(EUROPEAN + text)
    run = CliRunner().invoke(check, [str(tmp_path)], standalone_mode=False)
    assert (run.return_value, "croupier: warning: acme.a: " in run.stderr) == (0, True)
    assert warning in run.stderr


def test_strict_fails_on_a_warning_such_as_an_empty_directory(tmp_path):
    run = croupier("check", tmp_path, "--strict")
    assert (run.returncode, "has no rule file" in run.stderr) == (1, True)


def notes_on(directory, text):
    (directory / "a.toml").write_text(text)
    run = CliRunner().invoke(check, [str(directory), "--strict", "--json"], standalone_mode=False)
    assert run.return_value == 0
    return json.loads(run.stdout)["notes"]


@pytest.mark.parametrize(
    ("limits", "words"),
    [
        (
            "max = 100, max_win = 3000",
            "100 on 0 can win 3500 and is paid 3000 of it: its return falls from 97.30% to 83.78%",
        ),
        # No one bet is cut, but 100 on a number and 50 on a split win 3,500 and 850.
        ("max = 100, total_max = 150, max_win = 4349", "can win 4350"),
        # With a minimum of 60, the best is 90 on a number and 60 on a split.
        ("min = 60, max = 100, total_max = 150, max_win = 4169", "can win 4170"),
        ("max_win = 5_000_000_000_000_000", "No maximum holds stakes down"),
        ("max_win = 3500", "No maximum holds stakes down. For example, 201 on 0"),
    ],
)
def test_a_max_win_that_can_cut_a_win_is_noted(tmp_path, limits, words):
    (note,) = notes_on(tmp_path, f"{EUROPEAN}limits = {{ {limits} }}")
    assert words in note


@pytest.mark.parametrize(
    "limits",
    [
        "max = 100",
        "total_max = 100, max_win = 3500",
        "total_max = 109, step = 10, max_win = 3500",
        "max = 100, total_max = 150, max_win = 4350",
        "min = 60, max = 100, total_max = 150, max_win = 4170",
        # 17 has a straight, 4 splits, a street, 4 corners, 2 lines, a dozen, a column and 3 even chances.
        f"max = 1, max_win = {35 + 4 * 17 + 11 + 4 * 8 + 2 * 5 + 2 + 2 + 3}",
    ],
)
def test_a_max_win_that_cannot_is_not(tmp_path, limits):
    felt = "zero_combinations = false\n"
    assert notes_on(tmp_path, f"{EUROPEAN}{felt}limits = {{ {limits} }}") == []


OWN = '[rule_set]\nname = "acme.a"\n'
WITH_A_KEY = """
wheel = { clockwise = "0..36 KEY", green = "0 KEY", red = "1 3 5 7 9 12 14 16 18 19 21 23 25 27 30 32 34 36" }
felt.cells.KEY = { x = 600, y = 0 }
"""


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (
            OWN
            + 'wheel.clockwise = "1..40"\nfelt.rails.x = [0]\n'
            + 'felt.grid = { pockets = "1..40", columns = 10 }',
            "The rail at x = 0 makes no bet on 4 of its 4 rows, which have up to 10 pockets.",
        ),
        (EUROPEAN + WITH_A_KEY, "in place of 0-1-2-3 it makes 0-1-2-3-KEY."),
        (EUROPEAN + "felt.rails.x = [200, 550]", "The rail at x = 550 touches no row"),
    ],
)
def test_a_rail_that_does_not_do_what_it_seems_to_is_noted(tmp_path, text, words):
    (note,) = notes_on(tmp_path, text)
    assert words in note


@pytest.mark.parametrize("name", load_catalog().rule_sets)
def test_no_built_in_felt_gets_a_note(tmp_path, name):
    assert notes_on(tmp_path, f'{OWN}extends = "{name}"') == []


def test_one_file_can_be_checked_alone(tmp_path):
    (tmp_path / "a.toml").write_text(
        '[rule_set]\nname = "acme.a"\nextends = " European"\npayout_table = "Multiplier"'
    )
    (tmp_path / "b.toml").write_text('[rule_set]\nname = "acme.b"\nextends = "acme.a"')

    alone, dependent = (croupier("check", tmp_path / name, "--json") for name in ("a.toml", "b.toml"))

    (sheet,) = json.loads(alone.stdout)["tables"]
    assert (alone.returncode, sheet["rule_set"], sheet["payout_table"]) == (0, "acme.a", "multiplier")
    assert (dependent.returncode, "check their directory" in dependent.stderr) == (1, True)


def test_a_name_in_another_case_must_fit_only_one_table(tmp_path):
    for number, name in enumerate(["acme.vip", "acme.VIP"]):
        (tmp_path / f"{number}.toml").write_text(f'[rule_set]\nname = "{name}"\nextends = "european"')

    exact, unclear = (croupier("odds", name, "--rules-dir", tmp_path) for name in (" acme.VIP ", "acme.Vip"))

    assert "acme.VIP\n" in exact.stdout
    assert (unclear.returncode, "acme.vip, acme.VIP" in unclear.stderr) == (1, True)
