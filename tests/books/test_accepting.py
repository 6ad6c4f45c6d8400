"""Problems as an operator meets them: their list, their ids and `--accept`."""

import gzip
import json

import click
import pytest

from croupier.cli.audit import audit
from croupier.cli.report import report
from tests.books.logs import (
    Writer,
    bet,
    codes,
    problems_of,
    rows_of,
    run,
    verdict_of,
)

RED = [bet("red", id="1")]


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
