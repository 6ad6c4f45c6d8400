"""`--books`, which keeps what a run reads; `--accept`; and checkpoints as collectors save them."""

import gzip
import json
import os
import shutil
import signal
import sqlite3
import subprocess
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path

import click
import pytest

from croupier.cli.audit import audit
from croupier.cli.replay import replay
from croupier.cli.report import report
from croupier.round_log.reader import numbered_lines
from tests.books.logs import Writer, bet, codes, problems_of, rows_of, run, text_of, verdict_of, writer_at
from tests.support.server import CLEAN_ENVIRONMENT, CROUPIER

RED = [bet("red", id="1")]
SAMPLE_BOOKS = Path(__file__).with_name("books-1.sqlite.gz")


def three_files(name="w1", time="2026-03-14T12:00:00Z"):
    log = Writer(name, time)
    for number in range(6):
        if number in (2, 4):
            log.rotate()
        log.settle(f"{name}-{number}", "1", RED)
    return log.stop()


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


# Books that cannot be used


def test_the_stored_sample_opens(tmp_path):
    """Never write the sample again: it stands for the books that operators hold."""
    (tmp_path / "books").write_bytes(gzip.decompress(SAMPLE_BOOKS.read_bytes()))
    books = f"--books={tmp_path / 'books'}"
    verdict = verdict_of(audit, books)
    assert (verdict["settlements"], verdict["draws"], verdict["retries"], verdict["anchored"]) == (6, 1, 1, 7)
    assert (verdict["problems"], codes(verdict["notes"])) == ([], ["corrected"])
    payouts = {row["round"]: row["payout"] for row in rows_of(books, "--by=round")}
    assert payouts == {"corrected": 200, "drawn": 0, "prison": 0, "release": 10}
    assert "-3400" in run(replay, books, "--round-id=corrected").stdout


@pytest.mark.parametrize(
    ("statement", "words"),
    [
        (None, "is not Croupier's books"),
        ("application_id = 7", "is not Croupier's"),
        ("user_version = 2", "format 2"),
    ],
)
def test_another_file_or_a_newer_format_is_refused_and_left_unchanged(
    books, rounds, tmp_path, statement, words
):
    three_files().save(rounds)
    path = tmp_path / "books.sqlite"
    if statement:
        run(audit, rounds, books)
        with closing(sqlite3.connect(path)) as database:
            database.execute(f"pragma {statement}")
    else:
        path.write_text("day,stake\n")
    before = path.read_bytes()
    with pytest.raises(click.ClickException, match=words):
        run(report, rounds, books)
    assert path.read_bytes() == before


@pytest.mark.parametrize("damage", [lambda data: data[:9000], lambda data: data[:4096] + b"\xff" * len(data)])
def test_damaged_books_give_no_figures(books, rounds, tmp_path, damage):
    run(audit, *three_files().save(rounds), books)
    path = tmp_path / "books.sqlite"
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(click.ClickException, match="is damaged"):
        run(report, books)


@pytest.fixture(scope="module")
def long_log(tmp_path_factory):
    log = Writer()
    for number in range(1200):
        if number and not number % 200:
            log.rotate()
        log.settle(f"r{number}", "1", [bet("red", id=f"{number}-{each}") for each in range(5)])
    return log.stop().save(tmp_path_factory.mktemp("long"))


def test_after_a_full_disk_the_next_run_goes_on(books, long_log):
    limited = ["sh", "-c", 'ulimit -f 600 && exec "$@"', "sh", CROUPIER, "audit", books, *long_log]
    full = subprocess.run(limited, env=CLEAN_ENVIRONMENT, capture_output=True, text=True, timeout=120)
    assert (full.returncode, "could not be written" in full.stderr, "Traceback" in full.stderr) == (
        1,
        True,
        False,
    )

    assert verdict_of(audit, books, "--partial")["settlements"] in range(200, 1200, 200)
    assert rows_of(books, *long_log) == rows_of(*long_log)


def test_a_second_run_stops_and_after_a_kill_the_next_goes_on(books, long_log, tmp_path, monkeypatch):
    monkeypatch.setattr("croupier.books.database._WAIT_SECONDS", 0.1)
    command = [CROUPIER, "audit", books, *long_log[:2], "-"]
    with subprocess.Popen(command, env=CLEAN_ENVIRONMENT, stdin=subprocess.PIPE) as first:
        first.stdin.write(b"".join(file.read_bytes() for file in long_log[2:]))
        first.stdin.flush()
        with pytest.raises(click.ClickException, match="Another run is using"):
            run(audit, books)
        first.send_signal(signal.SIGKILL)

    assert verdict_of(audit, books, "--partial")["settlements"] == 400
    assert rows_of(books, *long_log) == rows_of(*long_log)


# Accepting a problem


def test_an_accepted_problem_counts_as_logged_and_a_further_wrong_is_a_new_one(rounds, tmp_path):
    log, accepted = Writer(), tmp_path / "accepted.txt"
    log.settle("r1", "1", RED)
    log.settle("r1", "1", RED, tags={"desk": "b"})
    log.settle("r2", "1", RED)
    log.files[0][-1] = log.files[0][-1].replace(b'"payout":20', b'"payout":25')
    log.save(rounds)
    problems = verdict_of(audit, rounds)["problems"]
    lines = ["# March", "", *(f" {each['id']}\tPaid so; see ticket 12" for each in problems), "0123 Mended"]
    accepted.write_text("\r\n".join(lines), encoding="utf-8-sig")
    moved = rounds.rename(tmp_path / "elsewhere")

    verdict = verdict_of(audit, moved, "--accept", accepted)
    assert (verdict["problems"], codes(verdict["accepted"])) == ([], ["answer_differs", "settled_twice"])
    assert (verdict["accepted"][0]["reason"], codes(verdict["notes"])[-1]) == (
        "Paid so; see ticket 12",
        "acceptance_unused",
    )
    result = run(report, moved, "--accept", accepted, "--json")
    assert (json.loads(result.stdout)["rows"][0]["payout"], "see ticket 12" in result.stderr) == (65, True)

    log.settle("r1", "1", RED, tags={"desk": "c"})
    log.save(moved)
    assert problems_of(moved, "--accept", accepted) == ["settled_twice"]


def test_an_answer_that_cannot_be_replayed_still_counts_once_it_is_accepted(rounds, tmp_path):
    log = Writer()
    log.settle("r1", "void", RED)
    log.files[0][-1] = log.files[0][-1].replace(b'"request":{', b'"request":{"newer":1,')
    log.save(rounds)
    (problem,) = verdict_of(audit, rounds)["problems"]
    (tmp_path / "accepted").write_text(f"{problem['id']} A newer server wrote it")

    (row,) = rows_of(rounds, "--accept", tmp_path / "accepted")
    assert (row["bets"], row["stake"], row["refunded"]) == (1, 10, 10)


@pytest.mark.parametrize("damaged", [0, 1])
def test_a_retry_is_still_one_when_the_rules_of_its_file_are_damaged(rounds, tmp_path, damaged):
    log = Writer()
    log.settle("r1", "17", [bet("17", 100)])
    log.rotate()
    log.settle("r1", "17", [bet("17", 100)])
    file = log.stop().save(rounds)[damaged]
    file.write_bytes(file.read_bytes().replace(b'"type":"rules"', b'"type":"ruleS"'))
    problems = verdict_of(audit, rounds)["problems"]
    (tmp_path / "accepted").write_text("".join(f"{each['id']} A bad disk\n" for each in problems))

    (row,) = rows_of(rounds, "--accept", tmp_path / "accepted")
    assert (row["settlements"], row["retries"], row["payout"]) == (1, 1, 3600)

    other = Writer("w2")
    other.settle("r1", "5", [bet("17", 100)])
    other.stop().save(rounds)
    assert problems_of(rounds, "--accept", tmp_path / "accepted") == ["spin_differs", "settled_twice"]


@pytest.mark.parametrize(
    ("text", "words"), [(b"\n0123abcd \n", "accepted:2: Write"), ("a b".encode("utf-16"), "UTF-8")]
)
def test_a_malformed_acceptance_is_refused(rounds, tmp_path, text, words):
    (tmp_path / "accepted").write_bytes(text)
    with pytest.raises(click.ClickException, match=words):
        run(audit, rounds, "--accept", tmp_path / "accepted")


def test_an_invented_prisoner_waits_until_the_missing_file_is_accepted(rounds, tmp_path):
    log = Writer()
    prisoners = log.settle("r1", "0", RED, "en-prison")["carried"]
    log.rotate()
    log.settle("r2", "1", [], "en-prison", carried=prisoners)
    log.stop().save(rounds)[0].unlink()
    (problem,) = verdict_of(audit, rounds)["problems"]
    (tmp_path / "accepted").write_text(f"{problem['id']} Lost with the disk")
    assert (problem["code"], problems_of(rounds, "--accept", tmp_path / "accepted")) == (
        "incomplete",
        ["carried_invented"],
    )


def test_as_text_an_audit_lists_every_problem_and_five_notes_of_a_kind(rounds):
    log = Writer()
    for number in range(1020):
        log.draw(f"r{number}", forged={"color": None})
    text = run(audit, *log.stop().save(rounds)).stdout
    assert (text.count("Problem: "), text.count("Note: "), "draw_unsettled (1,020)" in text) == (
        1020,
        5,
        True,
    )


# Checkpoints

COLLECTORS = {
    "docker": lambda line: json.dumps({"log": f"{line}\n", "stream": "stderr"}),
    "nested object": lambda line: json.dumps({"records": [{"jsonPayload": json.loads(line)}]}),
    "string in a string": lambda line: json.dumps({"event": json.dumps({"message": f"croupier-1 | {line}"})}),
    "containerd": lambda line: f"2026-03-14T12:00:00Z stderr F {line}",
    "labels in braces": lambda line: f'2026-03-14T12:00:00Z {{pod="croupier-0"}} {line}',
}


@pytest.mark.parametrize("saved", COLLECTORS.values(), ids=COLLECTORS)
def test_a_replica_whose_log_is_missing_shows_however_its_checkpoints_were_saved(rounds, tmp_path, saved):
    here, lost = three_files(), three_files("w2")
    here.save(rounds)
    (tmp_path / "stderr/pod").mkdir(parents=True)
    (tmp_path / "stderr/a.log").write_text("\n".join(here.checkpoints))
    (tmp_path / "stderr/pod/b").write_text("\n".join(map(saved, lost.checkpoints)))
    assert problems_of(rounds, "--checkpoints", tmp_path / "stderr") == ["incomplete"] * 3


@pytest.mark.parametrize(
    ("line", "found"),
    [
        ("event=checkpoint writer=w2 file=1 sequence=2 hash=ab\n", ["unreadable"]),
        ('{"event": "checkpoint", "writer": "w2", "hash": "ab\n', ["unreadable"]),
        ('{"event": "checkpoint", "writer": "w2", "hash": "ab"}\n', ["unreadable"]),
        ('{"event": "checkpoint", "writer": "w2", "hash": "ab', ["skipped"]),
    ],
)
def test_a_checkpoint_that_cannot_be_read_is_a_problem_unless_it_is_half_written(
    rounds, tmp_path, line, found
):
    log = three_files()
    (tmp_path / "stderr").write_text("\n".join([*log.checkpoints, line]))
    verdict = verdict_of(audit, *log.save(rounds), "--checkpoints", tmp_path / "stderr")
    assert codes(verdict["problems"] + verdict["notes"]) == found


def test_a_callers_text_in_the_access_log_is_no_checkpoint(rounds, tmp_path):
    log, forged = three_files(), '{"event":"checkpoint","writer":"x","file":1,"sequence":1,"hash":""}'
    calls = [
        json.dumps({"event": "call", "request_id": "1", "round_id": text}) for text in (forged, forged[:-3])
    ]
    (tmp_path / "stderr").write_text("\n".join(map(COLLECTORS["docker"], [*calls, *log.checkpoints])))
    assert problems_of(*log.save(rounds), "--checkpoints", tmp_path / "stderr") == []


@pytest.mark.parametrize(
    ("minutes_earlier", "was_read_before", "is_unknown"), [(2, 0, 1), (0, 0, 0), (2, 1, 0)]
)
def test_an_old_writer_that_no_checkpoint_names(
    books, rounds, tmp_path, minutes_earlier, was_read_before, is_unknown
):
    known = three_files(time=f"2026-03-14T12:0{minutes_earlier}:00Z")
    three_files("stranger").save(rounds)
    if was_read_before:
        run(audit, rounds, books)
    known.save(rounds)
    (tmp_path / "stderr").write_text("\n".join(known.checkpoints))
    assert problems_of(rounds, books, "--checkpoints", tmp_path / "stderr") == ["unknown_writer"] * is_unknown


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


def test_a_full_disk_while_the_books_are_made_does_not_spoil_them(books, rounds):
    three_files().save(rounds)
    limited = ["sh", "-c", 'ulimit -f 16 && exec "$@"', "sh", CROUPIER, "audit", books, rounds]
    environment = CLEAN_ENVIRONMENT | {"PYTHONDONTWRITEBYTECODE": "1"}
    assert (
        "could not be written"
        in subprocess.run(limited, env=environment, capture_output=True, text=True).stderr
    )
    assert verdict_of(audit, rounds, books)["settlements"] == 6


@pytest.mark.parametrize(
    ("form", "code"),
    [
        ("[{0},{1}]", "incomplete"),
        ("{0}{1}", "incomplete"),
        ('{0}\n{{"pod":"p"}} {1}', "incomplete"),
        ("{0}\n{2}", "unreadable"),
    ],
)
def test_no_checkpoint_is_missed_for_sharing_a_line_or_taking_several(rounds, tmp_path, form, code):
    here, lost = Writer().stop(), Writer("w2").stop()
    pretty = json.dumps(json.loads(lost.checkpoints[0]), indent=2)
    (tmp_path / "stderr").write_text(form.format(*here.checkpoints, *lost.checkpoints, pretty) + "\n")
    assert problems_of(*here.save(rounds), "--checkpoints", tmp_path / "stderr") == [code]


def ids_of(*arguments):
    ids = [each["id"] for each in verdict_of(audit, *arguments)["problems"]]
    assert ids
    return ids


def test_each_further_change_to_a_file_gets_another_id(books, rounds):
    log = Writer()
    for number in range(5):
        log.settle(f"r{number}", "1", RED)
    run(audit, *log.stop().save(rounds), books)
    seen = []
    for place in (2, 4):
        log.files[0][place] = log.files[0][place].replace(b"ann", b"bob")
        seen += ids_of(*log.save(rounds), books, "--reread")
    del log.files[0][-2:]
    assert len({*seen, *ids_of(*log.save(rounds), books)}) == 3


def test_a_compressed_file_that_is_cut_again_gets_another_id(long_log, tmp_path):
    whole, ids = gzip.compress(long_log[0].read_bytes()), set()
    for length in (-300, -3000):
        (tmp_path / "log.gz").write_bytes(whole[:length])
        ids.update(ids_of(tmp_path / "log.gz"))
    assert len(ids) == 2


def test_an_id_outlasts_a_files_honest_growth_and_a_new_name(rounds, tmp_path):
    honest, forged = Writer(), Writer()
    honest.settle("r1", "1", RED)
    honest.checkpoint()
    forged.settle("r1", "2", RED)
    (tmp_path / "stderr").write_text(f"{honest.checkpoints[0]}\nwriter=w2 hash=ab\n")
    before = ids_of(*forged.save(rounds), "--checkpoints", tmp_path / "stderr")
    forged.settle("r2", "2", RED)
    rotated = (tmp_path / "stderr").rename(tmp_path / "stderr.1")
    assert (len(before), ids_of(*forged.save(rounds), "--checkpoints", rotated)) == (2, before)


def test_an_invented_prisoner_keeps_its_id_and_round_when_an_equal_one_is_played(rounds):
    log = Writer()
    prisoners = log.settle("r1", "0", RED, "en-prison")["carried"]
    for round_id in ("r2", "invented"):
        log.settle(round_id, "1", [], "en-prison", carried=prisoners)
    before = ids_of(*log.save(rounds))
    log.settle("r3", "0", RED, "en-prison")
    log.settle("r4", "1", [], "en-prison", carried=prisoners)
    (problem,) = verdict_of(audit, *log.save(rounds))["problems"]
    assert ([problem["id"]], problem["round_id"]) == (before, "invented")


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
