"""Reads a round log as an operator would, with none of Croupier's own code, and replays it."""

import json

from tests.support.server import croupier


def lines_in(directory):
    """A last line that was cut short is left out."""
    files = sorted(directory.glob("*.jsonl"))
    return [json.loads(line) for file in files for line in file.read_bytes().split(b"\n")[:-1]]


def records_in(directory):
    return [line for line in lines_in(directory) if line["type"] in ("settlement", "draw")]


def replayed(*paths):
    """The report of a replay that passes."""
    run = croupier("replay", "--json", *paths)
    assert run.returncode == 0, run.stdout + run.stderr
    return json.loads(run.stdout)
