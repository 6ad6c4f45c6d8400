"""The manual's page on reading the round log, against the commands."""

import re
from typing import get_args

import pytest

from croupier.books.findings import NoteCode, ProblemCode
from croupier.cli.main import croupier
from tests.books.logs import run
from tests.support.server import ROOT

PAGE = (ROOT / "docs/round-log.md").read_text()


@pytest.mark.parametrize("command", ["replay", "audit", "report"])
def test_a_command_prints_what_is_shown(command, monkeypatch):
    monkeypatch.chdir(ROOT)
    words, shown = re.search(rf"```sh\ncroupier ({command} .+)\n```\n\n```text\n([^`]+)```", PAGE).groups()
    assert run(croupier, *words.split()).stdout == shown


def test_every_code_is_listed():
    listed = re.findall(
        r"^\| `(\w+)` \|", PAGE.partition("## Audit")[2].partition("## Report")[0], re.MULTILINE
    )
    assert sorted(listed) == sorted(get_args(ProblemCode) + get_args(NoteCode))
