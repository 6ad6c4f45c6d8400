"""`croupier report`: its keys, filters and formats, and when it gives no figures."""

import csv
import io
import json
import zipfile

import click
import openpyxl
import pytest

from croupier import Table
from croupier.cli import report_formats
from croupier.cli.report import report
from tests.books.logs import SAMPLE, Writer, bet, engine_of, rows_of, run
from tests.support.server import croupier

EUR, USD = {"currency": "EUR", "table": "7"}, {"currency": "USD"}


@pytest.fixture
def saved(tmp_path):
    def saved(*writers):
        for writer in writers:
            writer.stop().save(tmp_path)
        return tmp_path

    return saved


def cut(rows, *names):
    return [tuple(row[name] for name in names) for row in rows]


def test_two_requests_of_one_round_share_its_spin(saved):
    """A straight-up bet of 20 has a mean gain of 20/37, and a deviation of 20 times 216/37."""
    log = Writer()
    for player in "ann", "bob":
        log.settle("r1", "17", [bet("17", player=player)])
    assert rows_of(saved(log)) == [
        {"day": "2026-03-14", "rule_set": "european", "settlements": 2, "retries": 0, "bets": 2, "stake": 20}
        | {"free_stake": 0, "carried_in": 0, "payout": 720, "held": 0, "capped": 0, "gain": -700}
        | {
            "expected_gain": pytest.approx(20 / 37),
            "deviation": pytest.approx(4320 / 37),
            "z": pytest.approx(-6),
            "corrections": 0,
            "refunded": 0,
            "turnover": 20,
            "free_payout": 0,
            "actual_return": 36,
            "expected_return": pytest.approx(36 / 37),
        }
    ]


def test_bets_that_cancel_out_have_no_deviation_and_no_z(saved):
    log = Writer()
    log.settle("r1", "1", [bet("red")], "no-zero")
    log.settle("r1", "1", [bet("black")], "no-zero")
    (row,) = rows_of(saved(log))
    assert (row["expected_gain"], row["deviation"], "z" in row) == (0, 0, False)


def test_huge_amounts_that_cancel_leave_a_small_expectation_exact(saved):
    log, stake = Writer(), 2 * 10**14
    generous = {"rule_set": "european", "payouts": {"straight": "37:1"}, "allow_player_edge": True}
    for number in range(50):
        log.settle(f"a{number}", "1", [bet("17", stake + 1)])
        log.settle(f"b{number}", "1", [bet("17", stake)], generous)
    (row,) = rows_of(saved(log))
    assert (row["stake"], row["expected_gain"]) == (100 * stake + 50, pytest.approx(50 / 37, rel=1e-12))
    result = run(report, saved(), "--csv")
    assert (f",{100 * stake + 50}," in result.stdout, "over 15 digits" in result.stderr) == (True, True)


def test_currencies_are_never_added(saved):
    log = Writer()
    log.settle("r1", "1", [bet("red", 1)], tags={"table": "7"})
    log.settle("r2", "1", [bet("red", 2, "bob")], tags=USD)
    log.settle("r3", "1", [bet("red", 4, "bob")], tags=EUR)
    assert cut(rows_of(saved(log)), "tag.currency", "stake") == [("", 1), ("EUR", 4), ("USD", 2)]
    assert cut(rows_of(saved(), "--by=tag.table"), "tag.table", "tag.currency") == [
        ("", "USD"),
        ("7", ""),
        ("7", "EUR"),
    ]
    assert list(rows_of(saved(), "--by=tag.currency", "--by=day", "--by=day")[0])[:3] == [
        "tag.currency",
        "day",
        "settlements",
    ]
    assert "tag.currency" not in rows_of(saved(), "--player=ann")[0]


def test_the_earliest_settlement_counts_wherever_it_is_and_before_any_filter(saved):
    late, early = Writer("a", "2026-03-15T00:00:00Z"), Writer("b", "2026-03-14T23:59:00Z")
    for log in late, early:
        log.settle("r1", "1", [bet("red")])
    columns = "day", "settlements", "retries", "stake"
    assert cut(rows_of(saved(late, early)), *columns) == [("2026-03-14", 1, 0, 10), ("2026-03-15", 0, 1, 0)]
    assert cut(rows_of(saved(), "--from=2026-03-15"), *columns) == [("2026-03-15", 0, 1, 0)]


@pytest.mark.parametrize(
    ("flags", "rows"),
    [
        ([], [("2026-03-14", 3)]),
        (["--timezone=Europe/Malta"], [("2026-03-14", 1), ("2026-03-15", 2)]),
        (["--timezone=europe/malta", "--from=2026-03-15"], [("2026-03-15", 2)]),
        (["--timezone=Europe/Malta", "--to=2026-03-15"], [("2026-03-14", 1)]),
        (["--timezone=Europe/Malta", "--to=2026-03-15 00:00:01"], [("2026-03-14", 1), ("2026-03-15", 1)]),
        (
            ["--timezone=Asia/Tokyo", "--from=2026-03-14T23:00Z", "--to=2026-03-14T18:00:01-05:00"],
            [("2026-03-15", 1)],
        ),
        (["--from=2026-03-14T23:00:00.000001"], [("2026-03-14", 1)]),
        (["--from=0001-01-01T00:00+14:00", "--to=9999-12-31"], [("2026-03-14", 3)]),
        (["--to=2026-03-14"], []),
    ],
)
def test_days_and_times_are_in_the_zone(saved, flags, rows):
    log = Writer(time="2026-03-14T22:59:57Z")
    for _ in range(3):  # At 22:59:59, 23:00:00 and 23:00:01.
        log.settle("", "1")
    assert cut(rows_of(saved(log), *flags), "day", "settlements") == rows


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--by=day,player"], "each takes its own --by"),
        (["--by=tag."], "names no tag"),
        (["--by=tag.Currency"], "names no tag"),
        (["--timezone=Mars/Olympus"], "not the IANA name"),
        (["--timezone=../../etc"], "not the IANA name"),
        (["--timezone=Europe"], "not the IANA name"),
        (["--from=14/03/2026"], "not an ISO date or time"),
        (["--to=2026-02-30"], "not an ISO date or time"),
        (["--to="], "not an ISO date or time"),
        (["--timezone=Europe/Malta", "--to=2026-10-25T02:30"], "skip or repeat"),
        (["--timezone=Europe/Malta", "--to=2026-03-29T02:30"], "skip or repeat"),
        (["--from=2026-03-15", "--to=2026-03-14"], "later than --to"),
        (["--json", "--csv"], "either"),
    ],
)
def test_a_bad_flag_is_named(flags, words):
    with pytest.raises(click.UsageError, match=words):
        run(report, SAMPLE, *flags)


@pytest.mark.parametrize(
    ("code", "spoil"),
    [
        ("unreadable", lambda files: files[0].append(b"garbage")),
        ("broken_chain", lambda files: files[0].pop(2)),
        ("missing_records", lambda files: files[0].pop()),
    ],
)
def test_a_log_that_is_not_whole_gives_no_figures(saved, code, spoil):
    log = Writer()
    log.settle("r1", "1", [bet("red", 777)])
    log.rotate()
    log.settle("r2", "1", [bet("red", 777)])
    spoil(log.files)
    as_table, as_json, as_csv = (
        run(report, saved(), *flags) for flags in ([saved(log)], ["--json"], ["--csv"])
    )
    assert (as_table.return_value, as_json.return_value, as_csv.return_value) == (1, 1, 1)
    assert (code in as_table.stdout, "stake" in as_table.stdout) == (True, False)
    assert (json.loads(as_json.stdout)["problems"][0]["code"], "rows" in json.loads(as_json.stdout)) == (
        code,
        False,
    )
    assert (as_csv.stdout, code in as_csv.stderr) == ("", True)


def test_a_file_that_was_not_read_is_mentioned(tmp_path):
    (tmp_path / "old.jsonl.1").touch()
    result = run(report, tmp_path, SAMPLE, "--json", "--partial")
    assert (result.return_value, list(json.loads(result.stdout))) == (0, ["rows"])
    assert "old.jsonl.1: This file was not read" in result.stderr


@pytest.mark.parametrize(("lost", "code"), [(0, "open_start"), (-1, "open_end")])
def test_a_lost_first_or_last_file_gives_no_figures_unless_the_log_is_called_partial(tmp_path, lost, code):
    log = Writer()
    log.settle("r1", "1", [bet("red", 777)])
    log.rotate()
    log.settle("r2", "1", [bet("red", 777)])
    log.stop().save(tmp_path)[lost].unlink()
    result = run(report, tmp_path)
    assert (result.return_value, "[incomplete]" in result.stdout, "777" in result.stdout) == (1, True, False)
    result = run(report, tmp_path, "--partial")
    assert (result.return_value, code in result.stderr, "--partial" in result.stderr) == (0, True, True)


@pytest.mark.parametrize("lost", [2, 3])
def test_a_missing_file_does_not_stop_the_report_of_a_period_that_ended_before_it(tmp_path, lost):
    log = Writer(time="2026-03-14T23:59:56Z")
    for number in range(6):
        log.settle(f"r{number}", "1", [bet("red")])  # The first two are before midnight.
        if number in (1, 2, 3):
            log.rotate()
    log.stop().save(tmp_path)[lost].unlink()

    assert cut(rows_of(tmp_path, "--to=2026-03-15"), "settlements") == [(2,)]
    assert run(report, tmp_path, "--to=2026-03-16").return_value == 1


def test_returned_and_rejected_bets_are_no_turnover(saved):
    log = Writer()
    log.settle("r1", "void", [bet("red", 100)])
    bets = [bet("3-4", 30), bet("17", 7, free=True), bet("red", 10)]
    log.settle("r2", "17", bets, on_invalid="return", omit_results=True)
    first, second = rows_of(saved(log), "--by=round")

    columns = "stake", "payout", "refunded", "turnover", "free_payout"
    assert cut([first, second], *columns) == [(100, 100, 100, 0, 0), (40, 275, 30, 10, 245)]
    assert "actual_return" not in first
    assert second["actual_return"] == 24.5


def test_under_a_boost_plan_the_expected_return_is_the_games(saved):
    """Each settlement is valued over every boost that the plan could draw, and not over its own."""
    table, log = {"rule_set": "european", "payout_table": "multiplier-drawn"}, Writer()
    plan = engine_of().describe_table(Table(**table)).boost_plan
    boosts = log.draw("r1", 0, table)
    for player in "ann", "bob":
        log.settle("r1", boosts["spin"], [bet("17", 50, player)], table, boosts=boosts["boosts"])

    is_boosted = sum(c.count * c.weight for c in plan.counts) / sum(c.weight for c in plan.counts) / 37
    chances = {int(o.odds.split(":")[0]) + 1: o.weight / sum(o.weight for o in plan.odds) for o in plan.odds}
    mean, square = (
        ((1 - is_boosted) * 30**power + is_boosted * sum(c * r**power for r, c in chances.items())) / 37
        for power in (1, 2)
    )
    (row,) = rows_of(saved(log))
    assert row["expected_return"] == pytest.approx(mean)
    assert 0.97 < mean < 0.98
    assert row["deviation"] == pytest.approx(100 * (square - mean**2) ** 0.5)


NAMES = ["=1+1", "+1", "-1", "@a", " =1", "\t1", "'=1+1", 'a;=1,"b"\n', "Zoë", "\x1b[2J"]


@pytest.fixture
def named(saved):
    log = Writer()
    for name in NAMES:
        log.settle(name, "17", [bet("17", player=name)], tags={"table": name})
    return saved(log)


def test_a_spreadsheet_gets_text_as_text_and_amounts_as_numbers(named):
    flags = "--csv", "--by=player", "--by=round", "--by=tag.table"
    text = croupier("report", named, *flags, env={"PYTHONIOENCODING": "ascii"}).stdout
    rows = list(csv.DictReader(io.StringIO(text)))
    cells = [f"'{name}" if name in NAMES[:7] else name.replace(";=", ";'=") for name in sorted(NAMES)]
    assert cut(rows, "player", "round", "tag.table") == [(cell,) * 3 for cell in cells]
    assert (
        '"Zoë",1,0,1,10,0,0,360,0,0,-350,0.270270,58.378378,-6.000000,0,0,10,0,36.000000,0.972973\n' in text
    )


def test_a_workbook_has_keys_as_text_and_figures_as_numbers(saved, tmp_path, monkeypatch):
    monkeypatch.setattr(report_formats, "_ROWS_IN_A_SHEET", 4)
    log, names = Writer(), sorted(["=1+1", "007", "<r><t>x</t></r>", "http://a.example", "Zoë", "{=A1}"])
    for name in names:
        log.settle(name, "17", [bet("17", 2 * 10**14 if name == "007" else 10, name)])

    assert run(report, saved(log), "--by=player", "--xlsx", tmp_path / "day.xlsx").return_value == 0

    sheets = openpyxl.load_workbook(tmp_path / "day.xlsx").worksheets
    headings = [cell.value for cell in sheets[0][1]]
    rows = [dict(zip(headings, row, strict=True)) for sheet in sheets for row in sheet.iter_rows(min_row=2)]
    assert [(row["player"].value, row["player"].data_type) for row in rows] == [(name, "s") for name in names]
    assert [row["payout"].value for row in rows] == ["7200000000000000", *[360] * 5]
    assert (rows[0]["stake"].value, rows[1]["z"].value, len(sheets)) == (2 * 10**14, pytest.approx(-6), 2)
    assert (tmp_path / "day.xlsx").stat().st_mode & 0o077 == 0


def test_a_workbook_replaces_only_a_workbook(tmp_path):
    log = Writer()
    log.settle("r1", "17", [bet("17")])
    (first,), (second,) = log.stop().save(tmp_path), Writer("w2").stop().save(tmp_path)
    before = first.read_bytes()
    with pytest.raises(click.UsageError, match="is not a workbook"):
        run(report, "--xlsx", first, second)
    assert first.read_bytes() == before
    with zipfile.ZipFile(tmp_path / "march.zip", "w") as archive:
        archive.write(first)
    with pytest.raises(click.UsageError, match="is not a workbook"):
        run(report, "--xlsx", tmp_path / "march.zip", second)
    with pytest.raises(click.UsageError, match="nowhere, which is missing"):
        run(report, first, "--xlsx", tmp_path / "nowhere/day.xlsx")
    assert [run(report, first, "--xlsx", tmp_path / "day.xlsx").return_value for _ in range(2)] == [0, 0]


def test_a_terminal_gets_text_as_text_and_a_long_table_repeats_its_headings(named, monkeypatch):
    monkeypatch.setattr(report_formats, "_ROWS_IN_A_TABLE", 4)
    text = run(report, named, "--by=player").stdout
    assert (text.count("expected_gain"), text.count(" -350 ")) == (3, len(NAMES))
    assert (text + run(report, named, "--by=player", "--json").stdout).replace("\n", "").isprintable()
    assert run(report, named, "--player=nobody").stdout == "No settlement is in this report.\n"


@pytest.mark.parametrize("separator", [";", "\t", "\n", "\r"])
@pytest.mark.parametrize("formula", ["=1+1", " @SUM(A1)", '"-1'])
def test_no_cell_is_a_formula_wherever_a_reader_splits(tmp_path, separator, formula):
    writer = Writer()
    writer.settle("1", "17", [bet("17", player=f"x{separator}{formula}{separator}")])

    text = run(report, *writer.stop().save(tmp_path), "--by=player", "--csv").stdout_bytes.decode()

    assert f"{separator}'" in text
    assert not [cell for cell in text.split(separator) if cell.lstrip(' "').startswith(("=", "@", "-"))]
