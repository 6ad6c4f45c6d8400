"""The file of the books: the stored sample, damage, a full disk and two runs at once."""

import gzip
import signal
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import click
import pytest

from croupier.cli.audit import audit
from croupier.cli.replay import replay
from croupier.cli.report import report
from tests.books.logs import (
    codes,
    rows_of,
    run,
    three_files,
    verdict_of,
)
from tests.support.server import CLEAN_ENVIRONMENT, CROUPIER

SAMPLE_BOOKS = Path(__file__).with_name("books-1.sqlite.gz")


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


def test_a_full_disk_while_the_books_are_made_does_not_spoil_them(books, rounds):
    three_files().save(rounds)
    limited = ["sh", "-c", 'ulimit -f 16 && exec "$@"', "sh", CROUPIER, "audit", books, rounds]
    environment = CLEAN_ENVIRONMENT | {"PYTHONDONTWRITEBYTECODE": "1"}
    assert (
        "could not be written"
        in subprocess.run(limited, env=environment, capture_output=True, text=True).stderr
    )
    assert verdict_of(audit, rounds, books)["settlements"] == 6
