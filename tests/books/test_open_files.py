"""Files that were open when the books read them, and rounds that a later or a missing line could mend."""

import os
import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta

import click
import pytest

from croupier.cli.audit import audit
from croupier.cli.replay import replay
from croupier.cli.report import report
from tests.books.logs import Writer, bet, codes, problems_of, rows_of, run, verdict_of, writer_at

RED = [bet("red", id="1")]
PRISONER = [bet("red", id="1", prison_depth=1)]


def save_long_ago(log, directory):
    for file in log.save(directory):
        os.utime(file, (0, 0))


@pytest.mark.parametrize("is_followed", [False, True])
def test_a_file_that_grew_and_was_lost_stays_a_problem_without_paths(books, rounds, is_followed):
    log = Writer()
    log.settle("r1", "1", RED)
    save_long_ago(log, rounds)
    assert problems_of(rounds, books) == []
    log.settle("unread", "17", [bet("17")])
    if is_followed:
        log.rotate()
    log.stop().save(rounds)[0].unlink()
    Writer("w2").stop().save(rounds)

    # `replay` reads the next file, but does not look for lost ones.
    run(replay if is_followed else audit, rounds, books)
    assert codes(verdict_of(report, books, "--to=2026-03-15")["problems"]) == ["incomplete"]


def test_a_lost_file_that_comes_back_unchanged_is_no_problem(books, rounds, tmp_path):
    log = Writer()
    log.settle("r1", "1", RED)
    save_long_ago(log, rounds)
    assert problems_of(rounds, books) == []
    away = (rounds / "w1-1.jsonl").rename(tmp_path / "away")
    assert problems_of(rounds, books) == ["incomplete"]
    away.rename(rounds / "w1-1.jsonl")
    assert (problems_of(rounds, books), problems_of(books)) == ([], [])


def test_the_first_round_of_an_idle_server_hides_no_earlier_day(books, rounds):
    busy, idle = Writer(), Writer("w2", "2026-03-15T00:10:00Z")
    busy.settle("r1", "1", RED)
    busy.stop().save(rounds)
    save_long_ago(idle, rounds)
    assert problems_of(rounds, books) == []
    idle.settle("r2", "1", RED)
    idle.save(rounds)

    assert rows_of(books, "--to=2026-03-15")[0]["stake"] == 10
    with pytest.raises(click.ClickException, match="not in the books yet"):
        run(report, books, "--to=2026-03-16")


def test_a_replay_does_not_make_a_lost_file_look_read(books, rounds):
    log = writer_at(600)
    save_long_ago(log, rounds)
    run(audit, rounds, books)
    until_now = f"--to={datetime.now(UTC).isoformat()}"
    log.save(rounds)[0].unlink()
    Writer("w2").stop().save(rounds)
    run(replay, rounds, books)
    with pytest.raises(click.ClickException, match="not in the books yet"):
        run(report, books, until_now)


def test_a_log_that_was_moved_and_read_again_is_not_lost(books, rounds, tmp_path):
    crashed = Writer()
    crashed.settle("r1", "1", RED)
    crashed.save(rounds)
    run(audit, rounds, books)
    moved = rounds.rename(tmp_path / "moved")
    save_long_ago(crashed, moved)
    run(audit, moved, books)
    run(audit, *Writer("w2").stop().save(moved), books)
    moved.rename(tmp_path / "out of sight")
    assert rows_of(books, "--to=2026-03-15")[0]["stake"] == 10


def test_a_second_writer_may_start_its_next_file_during_the_run(rounds, monkeypatch):
    first, second = Writer(), Writer("w2")
    first.rotate()
    first.save(rounds)[1].unlink()
    second.save(rounds)

    def rotate(_):
        second.settle("r1", "1", RED)
        second.rotate()
        for log in first, second:
            log.save(rounds)

    monkeypatch.setattr("croupier.books.intake.time.sleep", rotate)
    verdict = verdict_of(audit, rounds)
    assert (verdict["settlements"], verdict["problems"]) == (1, [])


def test_half_a_correction_waits_for_any_file_that_has_outgrown_the_books(books, rounds):
    idle, busy = Writer("idle"), Writer()
    busy.settle("r1", "1", [*RED, bet("odd", id="2")])
    busy.settle("r1", "2", RED, revision=1)
    save_long_ago(idle, rounds)
    run(audit, *busy.stop().save(rounds), rounds, books)
    idle.settle("r1", "2", [bet("odd", id="2")], revision=1)
    idle.save(rounds)
    assert problems_of(books) == []


@pytest.mark.parametrize("is_fresh", [False, True])
@pytest.mark.parametrize("runs", [["copy rounds"], ["rounds copy"], ["rounds", "copy"]], ids=str)
def test_an_early_copy_does_not_hide_the_records_left_for_the_next_run(books, tmp_path, runs, is_fresh):
    log = writer_at(3600)
    log.settle("r1", "1", RED)
    log.save(tmp_path / "copy") if is_fresh else save_long_ago(log, tmp_path / "copy")
    log.time += timedelta(seconds=3580)
    log.settle("r2", "1", RED)
    log.save(tmp_path / "rounds")
    for names in runs:
        run(audit, *(tmp_path / name for name in names.split()), books)

    until_now = f"--to={datetime.now(UTC).isoformat()}"
    with pytest.raises(click.ClickException, match="not in the books yet"):
        run(report, books, until_now)
    assert rows_of(*log.stop().save(tmp_path / "rounds"), books, until_now)[0]["stake"] == 20


def test_a_copy_with_some_of_the_unread_records_does_not_hide_the_others(books, rounds, tmp_path):
    log = writer_at(30)
    log.settle("r1", "1", RED)
    save_long_ago(log, tmp_path / "copy")
    log.settle("r2", "1", RED)
    run(audit, *log.save(rounds), tmp_path / "copy", books)
    with pytest.raises(click.ClickException, match="not in the books yet"):
        run(report, books, f"--to={datetime.now(UTC).isoformat()}")


def test_a_file_that_has_been_still_since_it_was_live_defers_nothing(books, rounds, tmp_path):
    Writer("crashed").save(tmp_path / "earlier")
    run(audit, tmp_path / "earlier", books)
    with closing(sqlite3.connect(tmp_path / "books.sqlite")) as database, database:
        database.execute("update files set live_at = live_at - 3600 * 1000000")  # An hour passes.
    log = writer_at(600)
    log.settle("r1", "1", [], "en-prison", carried=PRISONER)
    log.stop().save(rounds)
    assert problems_of(rounds, books) == ["carried_invented"]


def with_an_invented_prisoner():
    log = Writer()
    log.settle("invented", "1", [], "en-prison", carried=PRISONER)
    return log


def play_a_prisoner(log):
    log.settle("imprisoned", "0", RED, "en-prison")
    log.settle("freed", "1", [], "en-prison", carried=PRISONER)


def test_an_equal_prisoner_in_the_last_minute_lets_no_earlier_day_pass(rounds):
    log = with_an_invented_prisoner()
    log.time = datetime.now(UTC) - timedelta(seconds=20)
    play_a_prisoner(log)
    with pytest.raises(click.ClickException, match="in a minute"):
        run(report, *log.save(rounds), "--to=2026-03-15")


def test_an_equal_prisoner_in_the_last_minute_does_not_reopen_an_accepted_problem(rounds, tmp_path):
    log = with_an_invented_prisoner()
    (problem,) = verdict_of(audit, *log.save(rounds))["problems"]
    (tmp_path / "accepted").write_text(f"{problem['id']} Paid by mistake")
    log.time = datetime.now(UTC) - timedelta(seconds=20)
    play_a_prisoner(log)
    (row,) = rows_of(*log.save(rounds), "--to=2026-03-15", "--accept", tmp_path / "accepted")
    assert row["payout"] == 10


def test_an_equal_prisoner_is_blamed_and_not_one_whose_round_was_corrected(rounds):
    log = Writer()
    play_a_prisoner(log)
    log.settle("imprisoned", "0", RED, "en-prison", revision=1)
    log.settle("invented", "1", [], "en-prison", carried=PRISONER)
    (problem,) = verdict_of(audit, *log.save(rounds))["problems"]
    assert problem["round_id"] == "invented"


def test_an_equal_prisoner_after_a_missing_file_lets_no_earlier_day_pass(rounds):
    log = with_an_invented_prisoner()
    log.time += timedelta(days=1)
    log.settle("next day", "1", RED)
    log.rotate()
    log.rotate()
    play_a_prisoner(log)
    log.stop().save(rounds)[1].unlink()
    assert codes(verdict_of(report, rounds, "--to=2026-03-15")["problems"]) == ["carried_invented"]


def test_what_follows_from_a_file_that_is_missing_after_the_period_is_no_problem_in_it(rounds):
    log = Writer()
    log.settle("r1", "1", RED)
    log.time += timedelta(days=1)
    log.settle("r2", "1", RED)
    log.rotate()
    log.settle("r3", "0", RED, "en-prison")
    log.settle("r4", "1", RED)
    log.rotate()
    log.settle("r5", "1", [], "en-prison", carried=PRISONER)
    log.settle("r4", "2", RED, revision=1)
    log.stop().save(rounds)[1].unlink()

    assert problems_of(rounds) == ["missing_records", "correction_differs", "carried_invented"]
    assert [row["round"] for row in rows_of(rounds, "--by=round", "--to=2026-03-15")] == ["r1"]
