"""`--books`, which keeps what a run reads, while the files of the log grow, move and vanish."""

import gzip
import json
import os
import shutil
from datetime import UTC, datetime, timedelta

import click
import pytest

from croupier.cli.audit import audit
from croupier.cli.replay import replay
from croupier.cli.report import report
from croupier.round_log.reader import numbered_lines
from tests.books.logs import (
    Writer,
    bet,
    codes,
    problems_of,
    rows_of,
    run,
    text_of,
    three_files,
    verdict_of,
    writer_at,
)

RED = [bet("red", id="1")]


def test_closed_files_may_be_archived_with_their_checkpoints(books, rounds, tmp_path):
    log = three_files()
    log.save(rounds)
    (tmp_path / "stderr").write_text("\n".join(log.checkpoints))
    first = verdict_of(audit, rounds, books, "--checkpoints", tmp_path / "stderr")
    rows = rows_of(rounds)
    shutil.rmtree(rounds)
    rounds.mkdir()

    assert first["anchored"] == 6
    assert verdict_of(audit, rounds, books) == verdict_of(audit, books) == first
    assert rows_of(books) == rows
    assert "Totals: stake 10, carried_in 0, payout 20" in run(replay, books, "--round-id=w1-3").stdout
    assert (tmp_path / "books.sqlite").stat().st_mode & 0o777 == 0o600


def test_a_file_with_its_old_size_and_time_is_skipped_unless_it_is_reread(books, rounds):
    file = three_files().save(rounds)[1]
    assert problems_of(rounds, books) == []
    before, original = file.stat(), file.read_bytes()
    file.write_bytes(original.replace(b'"payout":20', b'"payout":99'))
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))

    assert problems_of(rounds, books) == []
    assert problems_of(rounds, books, "--reread") == problems_of(books) == ["checkpoint_differs"]
    file.write_bytes(original)
    assert problems_of(rounds, books) == []


def rewritten():
    forged = Writer()
    forged.settle("w1-0", "2", RED)
    forged.settle("w1-1", "2", RED)
    forged.rotate()
    return text_of(forged.files[0])


@pytest.mark.parametrize("is_moved", [False, True])
@pytest.mark.parametrize("change", ["cut", "rewritten"])
def test_the_books_are_a_witness(books, rounds, change, is_moved):
    log = three_files()
    file = log.save(rounds)[0]
    assert problems_of(rounds, books) == []
    if is_moved:
        file = file.rename(rounds / "set-aside.jsonl")
    file.write_bytes(text_of(log.files[0][:-2]) if change == "cut" else rewritten())

    verdict = verdict_of(audit, rounds, books)
    assert (codes(verdict["problems"]), verdict["anchored"]) == (["checkpoint_differs"], 0)


def test_a_file_may_be_moved_compressed_or_copied_in_part(books, rounds):
    log = three_files()
    first = log.save(rounds)[0]
    verdict = verdict_of(audit, rounds, books)
    (rounds / "a.jsonl.gz").write_bytes(gzip.compress(first.read_bytes()))
    first.unlink()
    (rounds / "early-copy.jsonl").write_bytes(text_of(log.files[1][:3]))
    assert verdict_of(audit, rounds, books) == verdict


def test_an_open_file_that_is_gone_is_incomplete_only_if_paths_are_given(books, rounds):
    log = Writer()
    log.settle("r1", "1", RED)
    (file,) = log.save(rounds)
    assert problems_of(rounds, books) == []
    file.unlink()
    assert (problems_of(rounds, books), problems_of(books)) == (["incomplete"], [])


def test_a_late_write_that_the_server_cuts_off_raises_no_problem(books, rounds):
    log = writer_at(100)
    log.settle("old", "1", RED)
    log.time += timedelta(seconds=80)
    log.settle("late", "1", RED, "american")
    log.save(rounds)
    verdict = verdict_of(audit, rounds, books)
    assert (verdict["settlements"], verdict["problems"]) == (1, [])
    assert "left for the next run" in json.dumps(verdict["notes"])
    assert "These figures stop at" in run(report, books).stderr
    with pytest.raises(click.ClickException, match="in a minute"):
        run(report, books, f"--to={datetime.now(UTC).isoformat()}")

    del log.files[0][-2:]  # The record, and the rules that came with it.
    log.settle("next", "1", RED)
    log.stop().save(rounds)
    assert problems_of(rounds, books) == []
    assert [row["round"] for row in rows_of(books, "--by=round")] == ["next", "old"]


@pytest.mark.parametrize("is_kept", [False, True])
def test_a_prisoner_or_half_a_correction_may_wait_for_a_server_that_is_writing(books, rounds, is_kept):
    flags = [rounds, *[books] * is_kept]
    ended, running = writer_at(30), writer_at(30, "w2")
    running.save(rounds)
    prisoners = running.settle("r1", "0", RED, "en-prison")["carried"]
    ended.settle("r2", "1", [], "en-prison", carried=prisoners)
    ended.settle("r3", "1", [*RED, bet("odd", id="2")])
    ended.settle("r3", "2", RED, revision=1)
    ended.stop().save(rounds)
    assert problems_of(*flags) == []
    assert rows_of(*flags) == []

    running.stop().save(rounds)
    assert problems_of(*flags) == ["correction_differs"]


def test_a_file_that_ends_while_the_log_is_read_is_followed(rounds, monkeypatch):
    log = three_files()
    log.save(rounds)[2].unlink()
    monkeypatch.setattr("croupier.books.intake.time.sleep", lambda _: log.save(rounds))
    verdict = verdict_of(audit, rounds)
    assert (verdict["settlements"], verdict["problems"]) == (6, [])


def test_macos_attribute_files_are_skipped_with_a_note(rounds):
    three_files().save(rounds)
    (rounds / "._w1-1.jsonl").write_bytes(b"\x00\x05\x16\x07")
    verdict = verdict_of(audit, rounds)
    assert (verdict["problems"], codes(verdict["notes"])) == ([], ["skipped"])


def test_a_live_file_that_is_lost_is_incomplete_though_its_writer_went_on(books, rounds, tmp_path):
    log = writer_at(30)
    log.settle("r1", "1", RED)
    log.save(rounds)
    assert problems_of(rounds, books) == []
    log.rotate()
    log.settle("r2", "1", RED)
    log.stop().save(rounds)[0].unlink()

    (problem,) = verdict_of(audit, rounds, books)["problems"]
    assert (problem["code"], problems_of(books)) == ("incomplete", ["incomplete"])
    (tmp_path / "accepted").write_text(f"{problem['id']} Lost with the disk")
    assert [row["round"] for row in rows_of(books, "--by=round", "--accept", tmp_path / "accepted")] == ["r2"]


def test_books_that_an_open_file_has_outgrown_give_no_figures_for_its_time(books, rounds):
    log = Writer()
    log.settle("r1", "1", RED)
    os.utime(*log.save(rounds), (0, 0))
    assert rows_of(rounds, books, "--to=2026-03-15")[0]["stake"] == 10
    log.settle("r2", "1", RED)
    log.stop().save(rounds)

    with pytest.raises(click.ClickException, match="not in the books yet"):
        run(report, books, "--to=2026-03-15")
    assert rows_of(rounds, books, "--to=2026-03-15")[0]["stake"] == 20


def test_the_rest_of_a_line_that_grows_while_it_is_read_is_not_another_line(tmp_path):
    (tmp_path / "log").write_bytes(b"one\ntw")
    lines = numbered_lines(tmp_path / "log")
    assert [next(lines), next(lines)] == [(1, b"one\n"), (2, b"tw")]
    (tmp_path / "log").write_bytes(b"one\ntwo\n")
    assert list(lines) == []


def test_a_correction_that_withdraws_an_old_prisoner_may_be_half_sent(rounds):
    log = writer_at(600)
    prisoners = log.settle("r1", "0", RED, "en-prison")["carried"]
    log.settle("r2", "1", [], "en-prison", carried=prisoners)
    log.time += timedelta(seconds=590)
    log.settle("r1", "5", RED, "en-prison", revision=1)
    assert problems_of(*log.save(rounds)) == []
    assert problems_of(*log.stop().save(rounds)) == ["carried_invented"]


def test_a_file_that_is_missing_after_the_period_excuses_no_prisoner_in_it(rounds):
    prisoners = Writer().settle("elsewhere", "0", RED, "en-prison")["carried"]
    log = Writer()
    log.settle("r1", "1", [], "en-prison", carried=prisoners)
    log.time = log.time.replace(day=16)
    log.settle("r2", "1", RED)
    log.rotate()
    log.stop().save(rounds)[1].unlink()
    assert codes(verdict_of(report, rounds, "--to=2026-03-15")["problems"]) == ["carried_invented"]
