"""Reads a round log as an operator would, with none of Croupier's own code, and replays it."""

import json
from hashlib import sha256

from tests.support.server import croupier


def files_in(directory):
    """Each writer's files, in the order of their numbers."""
    return sorted(directory.glob("*.jsonl"), key=lambda file: file.name.split("-")[1:])


def whole_lines_of(file):
    """A last line that was cut short is left out."""
    return file.read_bytes().split(b"\n")[:-1]


def lines_in(directory):
    return [json.loads(line) for file in files_in(directory) for line in whole_lines_of(file)]


def records_in(directory):
    return [line for line in lines_in(directory) if line["type"] in ("settlement", "draw")]


def round_ids_in(directory):
    return [record["answer"]["round_id"] for record in records_in(directory)]


def checkpoints_of(server):
    return [entry for entry in server.log_entries if entry["event"] == "checkpoint"]


def assert_chained(directory, checkpoints=()):
    """Every line follows the one before it, from each writer's first file on, and each checkpoint holds."""
    hashes, latest = {}, {}
    for file in filter(whole_lines_of, files_in(directory)):
        lines = whole_lines_of(file)
        header = json.loads(lines[0])
        writer, (number, previous) = header["writer"], latest.get(header["writer"], (0, None))
        assert (header["type"], header["format"], header["file"]) == ("header", 2, number + 1), file
        for sequence, text in enumerate(lines, 1):
            line = json.loads(text)
            assert (line["sequence"], line.get("previous")) == (sequence, previous), (file, sequence)
            previous = hashes[writer, number + 1, sequence] = sha256(text).hexdigest()
        latest[writer] = number + 1, previous
    assert hashes
    for each in checkpoints:
        assert hashes[each["writer"], each["file"], each["sequence"]] == each["hash"]


def replayed(*paths):
    """The report of a replay that passes."""
    run = croupier("replay", "--json", *paths)
    assert run.returncode == 0, run.stdout + run.stderr
    return json.loads(run.stdout)


def audited(directory, server):
    """The report of an audit that finds no problem, against the checkpoints in the server's log."""
    run = croupier("audit", "--json", directory, "--checkpoints", "/dev/stdin", stdin=server.log)
    assert run.returncode == 0, run.stdout + run.stderr
    return json.loads(run.stdout)
