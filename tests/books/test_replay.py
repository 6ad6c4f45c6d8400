"""`croupier replay`, on the stored samples and on damaged copies of one.

Servers wrote the *.jsonl files here. Never write one again: they stand for the logs that operators hold.
"""

import json

import pytest

from croupier.cli.replay import replay
from tests.books import logs
from tests.books.logs import SAMPLE, verdict_of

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
    result = logs.run(replay, *arguments)
    return result.return_value, result.stdout


def problems_in(*arguments):
    return [(each.get("line"), each["message"]) for each in verdict_of(replay, *arguments)["problems"]]


def test_the_stored_samples_replay():
    assert run(SAMPLE) == (0, "8 settlements, 1 draw, 0 problems.\n")
    assert run(SAMPLE, SAMPLE.parent) == (0, "40 settlements, 7 draws, 0 problems.\n")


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


@pytest.mark.parametrize("number", range(2, LAST))
def test_any_missing_line_within_a_file_fails(lines, saved, number):
    del lines[number]
    assert problems_in(saved())[0] == (number, f"Record {number} is missing.")


def test_a_repeated_or_garbled_line_fails(lines, saved):
    lines[LAST + 1], lines[PRISON] = lines[LAST], "garbage"
    assert [line for line, _ in problems_in(saved())] == [PRISON, LAST + 1]


@pytest.mark.parametrize("tail", [b"", b"\0" * 100])
def test_a_last_line_that_was_cut_short_is_only_noted(tmp_path, tail):
    (file := tmp_path / "log.jsonl").write_bytes(SAMPLE.read_bytes()[:-30] + tail)
    report = verdict_of(replay, file)
    assert (report["settlements"], report["problems"], report["notes"][0]["line"]) == (7, [], LAST)
    assert "cut short" in run(file)[1]


def test_rules_that_no_server_could_have_loaded_are_a_problem(lines, saved):
    lines[DRAW - 1]["table"]["payouts"]["boost_plan"]["odds"] = []
    lines[PRISON - 1]["table"]["rules"]["max_prison_depth"] = 10**6
    problems = dict(problems_in(saved()))
    assert "depth must be from 1 to 10" in problems[PRISON - 1]
    assert "Give weights of 1 or more" in problems[DRAW - 1]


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
    lines[DRAW]["time"] = "2027-01-01T00:00:00Z"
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
