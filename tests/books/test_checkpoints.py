"""`--checkpoints`, as log collectors save them."""

import json

import pytest

from croupier.cli.audit import audit
from tests.books.logs import (
    Writer,
    codes,
    problems_of,
    run,
    three_files,
    verdict_of,
)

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
