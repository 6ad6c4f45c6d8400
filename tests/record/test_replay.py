"""`croupier replay`, on the stored sample and on damaged copies of it.

A server wrote format-1.jsonl. Never write it again: it stands for the logs that operators hold.
"""

import errno
import json
import os
from pathlib import Path

import pytest
from click.testing import CliRunner

from croupier.cli.replay import replay
from croupier.game.table.compiled import ResolvedTable
from croupier.record.reader import LogError, is_round_log, logged_settlements
from tests.support.server import ROOT

SAMPLE = Path(__file__).with_name("format-1.jsonl")
# Line numbers in the sample.
HOUSE, PRISON, RELEASE, DRAW, BOOSTED, LAST = 3, 5, 6, 8, 9, 16


@pytest.fixture
def lines():
    return {number: json.loads(text) for number, text in enumerate(SAMPLE.read_bytes().splitlines(), 1)}


@pytest.fixture
def saved(tmp_path, lines):
    def save():
        (tmp_path / "log.jsonl").write_text("".join(f"{json.dumps(line)}\n" for line in lines.values()))
        return tmp_path / "log.jsonl"

    return save


def run(*arguments):
    result = CliRunner().invoke(
        replay, list(map(str, arguments)), standalone_mode=False, catch_exceptions=False
    )
    return result.return_value, result.stdout


def report_on(*arguments):
    code, output = run("--json", *arguments)
    report = json.loads(output)
    assert code == (1 if report["problems"] else 0)
    return report


def problems_in(*arguments):
    return [(each.get("line"), each["message"]) for each in report_on(*arguments)["problems"]]


def test_the_stored_sample_replays():
    assert run(SAMPLE, SAMPLE.parent) == (0, "8 settlements, 1 draw, 0 problems.\n")


def test_rules_are_still_written_as_the_sample_has_them(lines):
    """A field that is renamed, dropped or added here changes the format."""

    def unordered(value):
        if isinstance(value, dict):
            return {key: unordered(item) for key, item in value.items()}
        return sorted(map(unordered, value), key=str) if isinstance(value, list) else value

    tables = [line["table"] for line in lines.values() if line["type"] == "rules"]
    again = [json.loads(ResolvedTable.from_json(json.dumps(table).encode()).to_json()) for table in tables]
    assert len(tables) == 6
    assert unordered(again) == unordered(tables)


def test_a_changed_amount_is_named_and_a_changed_message_is_not(lines, saved):
    results = lines[HOUSE]["answer"]["results"]
    results[4]["violation"]["message"] = "Worded by another release."
    assert problems_in(saved()) == []
    results[0]["payout"] = 31
    assert problems_in(saved()) == [(HOUSE, "answer.results[0].payout is 31 in the log, and 30 on replay.")]


@pytest.mark.parametrize(
    ("number", "old", "new"),
    [
        (HOUSE, '"max_win": 150', '"max_win": 151'),
        (HOUSE, '"spin": "19", "bets"', '"spin": "99", "bets"'),
        (HOUSE, '"NOT_ON_LAYOUT"', '"NOT_OFFERED"'),
        (HOUSE, '"request": {', '"request": {"newer": 1, '),
        (HOUSE - 1, '"special": "2:1"', '"special": "3:2"'),
        (HOUSE - 1, '"columns": 3', '"columns": 0'),
        (DRAW, '"color": "black"', '"color": "red"'),
    ],
)
def test_a_changed_request_answer_or_rule_fails(lines, saved, number, old, new):
    assert old in json.dumps(lines[number])
    lines[number] = json.loads(json.dumps(lines[number]).replace(old, new))
    assert [line for line, _ in problems_in(saved())] == [max(number, HOUSE)]


@pytest.mark.parametrize("number", range(1, LAST))
def test_any_missing_line_but_the_last_fails(lines, saved, number):
    del lines[number]
    assert problems_in(saved())[0] == (number, f"Record {number} is missing.")


def test_a_repeated_or_garbled_line_fails(lines, saved):
    lines[LAST + 1], lines[PRISON] = lines[LAST], "garbage"
    assert [line for line, _ in problems_in(saved())] == [PRISON, LAST + 1]


@pytest.mark.parametrize("tail", [b"", b"\0" * 100])
def test_a_last_line_that_was_cut_short_is_only_noted(tmp_path, tail):
    (file := tmp_path / "log.jsonl").write_bytes(SAMPLE.read_bytes()[:-30] + tail)
    report = report_on(file)
    assert (report["settlements"], report["problems"], report["notes"][0]["line"]) == (7, [], LAST)
    assert len(list(logged_settlements([file]))) == 7
    assert "cut short" in run(file)[1]


def test_a_line_may_be_cut_at_any_byte(tmp_path):
    header, *_, last = SAMPLE.read_bytes().replace(b"ann", "Zoë".encode()).splitlines(keepends=True)
    for before, line in (b"", header), (header, last):
        for end in range(1, len(line) - 1):
            (file := tmp_path / "log.jsonl").write_bytes(before + line[:end])
            assert list(logged_settlements([file])) == []


def test_a_file_that_was_cut_short_may_be_joined_to_the_next(tmp_path):
    (file := tmp_path / "log.jsonl").write_bytes(SAMPLE.read_bytes()[:-30] + SAMPLE.read_bytes())
    report = report_on(file)
    assert (report["settlements"], report["problems"], report["notes"][0]["line"]) == (15, [], LAST)


def test_files_may_be_joined_or_have_windows_line_ends(tmp_path):
    (file := tmp_path / "log.jsonl").write_bytes(SAMPLE.read_bytes().replace(b"\n", b"\r\n") * 2)
    assert run(file) == (0, "16 settlements, 2 draws, 0 problems.\n")


@pytest.mark.parametrize("content", [b"hello", b'{"table": {}}\n' * 3, b"\x1f\x8b\x08\xff\n"])
def test_another_kind_of_file_is_one_problem(tmp_path, content):
    (file := tmp_path / "log.jsonl").write_bytes(content)
    assert problems_in(file) == [(1, "This is not a round log: it does not start with a header.")]
    assert (is_round_log(file), is_round_log(SAMPLE)) == (False, True)
    with pytest.raises(LogError, match="not a round log"):
        list(logged_settlements([file]))


def test_a_newer_format_is_not_guessed_at(lines, saved):
    lines[1]["format"] = 2
    assert problems_in(saved()) == [(1, "This log has format 2, and this release reads 1.")]


def test_a_directory_with_no_log_does_not_pass(tmp_path):
    with pytest.raises(Exception, match=r"holds no \*.jsonl file"):
        run(tmp_path)


def test_a_directory_that_may_not_be_read_does_not_pass(tmp_path, saved, monkeypatch):
    """The refusal is staged, since root may read anything."""

    def scandir(path, real=os.scandir):
        if Path(path) != tmp_path:
            raise PermissionError(errno.EACCES, "Permission denied", path)
        return real(path)

    saved()
    monkeypatch.setattr(os, "scandir", scandir)
    (tmp_path / "lost+found").mkdir()
    assert problems_in(tmp_path) == []
    (tmp_path / "other-server").mkdir()
    with pytest.raises(Exception, match="other-server: Permission denied"):
        run(tmp_path)


def test_rules_that_no_server_could_have_loaded_are_a_problem(lines, saved):
    lines[DRAW - 1]["table"]["payouts"]["boost_plan"]["odds"] = []
    lines[PRISON - 1]["table"]["rules"]["max_prison_depth"] = 10**6
    problems = dict(problems_in(saved()))
    assert "depth must be from 1 to 10" in problems[PRISON - 1]
    assert "rules for this record are damaged" in problems[DRAW]


@pytest.mark.parametrize(
    "change", [{"spin": "void"}, {"boosts": {}}, {"boosts": {"17": "50:1"}}], ids=["pocket", "count", "odds"]
)
def test_a_draw_that_its_table_cannot_make_fails(lines, saved, change):
    rename(lines[DRAW], "alone")
    lines[DRAW]["answer"] |= change
    ((line, message),) = problems_in(saved())
    assert (line, message.startswith("This table cannot draw")) == (DRAW, True)


def rename(line, round_id):
    line["request"]["round_id"] = line["answer"]["round_id"] = round_id


def test_one_round_id_has_one_pocket_across_files(lines, saved):
    lines[DRAW]["answer"]["spin"] = "2"
    (problem,) = problems_in(SAMPLE, saved())
    assert problem == (DRAW, f"This draw has the pocket 2, and the draw at {SAMPLE}:{DRAW} has 8.")


@pytest.mark.parametrize(
    ("other", "round_id", "fails"), [(RELEASE, "same", True), (RELEASE, "", False), (LAST, "same", False)]
)
def test_settlements_with_no_id_or_no_pocket_cannot_disagree(lines, saved, other, round_id, fails):
    rename(lines[PRISON], round_id)
    rename(lines[other], round_id)
    assert bool(problems_in(saved())) == fails


def test_a_settlement_has_the_boosts_that_were_drawn_however_it_writes_them(lines, saved):
    boosts = lines[BOOSTED]["request"]["boosts"]
    boosts["17"] = "98 : 2"
    assert problems_in(saved()) == []
    del boosts["17"]
    assert [line for line, _ in problems_in(saved())] == [BOOSTED]


def test_boosts_are_the_callers_where_the_draw_had_no_plan(lines, saved):
    draw = lines[DRAW]
    draw["request"]["table"] = lines[PRISON]["request"]["table"]
    draw["answer"] |= {"boosts": {}, "rules_digest": lines[PRISON]["answer"]["rules_digest"]}
    assert problems_in(saved()) == []


@pytest.mark.parametrize(
    ("round_id", "shown"),
    [
        ("house", "Limits: max 1000, total_max 1500, max_win 150"),
        ("house", "4 at 35:1 wins 140, and the stake comes back. The max_win of 150 withholds 85."),
        ("house", "2 on 19 at 35:1 is paid 72. Its other chips lose."),
        ("house", "A free chip. It covers 19: 5 at 1:1 wins 5, and no stake comes back."),
        ("prison-1", "0 spares it: it is held in prison."),
        ("prison-2", "A prisoner at depth 1. It covers 32, so its stake is released."),
        ("boosted", "client_seed ann, nonce 0"),
        ("boosted", "2 at the boost of 99:1 wins 198"),
        ("mini", "3 at 21:2 wins 31 (rounded down)"),
        ("strict", "outside the betting window, and late_bets is forfeit."),
        ("no-spin", "It surrenders for 1/2 of its stake (rounded down)."),
    ],
)
def test_a_round_is_explained(round_id, shown):
    code, output = run(SAMPLE, "--round-id", round_id)
    assert (code, output.count("Totals:")) == (0, 1)
    assert shown in output


def test_the_manual_shows_what_is_printed(monkeypatch):
    monkeypatch.chdir(ROOT)
    assert run(SAMPLE.relative_to(ROOT), "--round-id=mini")[1] in Path("docs/evidence.md").read_text()


def test_a_round_that_is_not_there_fails():
    assert problems_in(SAMPLE, "--round-id", "x") == [(None, "No record has this round id.")]


def test_logged_text_stays_text(lines, saved):
    text = "\x1b[2J\n\x9b[bold]"
    lines[PRISON]["request_id"] = lines[PRISON]["request"]["bets"][0]["player"] = text
    rename(lines[PRISON], text)
    code, output = run(saved(), "--round-id", text)
    assert (code, output.count(r"\x1b[2J\n\x9b[bold]")) == (1, 4)
    assert output.replace("\n", "").isprintable()
    assert run(saved(), "--json")[1].rstrip().isprintable()
    assert problems_in(saved(), "--round-id", "\udcff") == [(None, "No record has this round id.")]
