"""Follows docs/tutorial.md from top to bottom, as a reader would."""

import json
import re
import shlex
from contextlib import ExitStack
from pathlib import Path

import httpx

from tests.support.cases import cut_down
from tests.support.server import ROOT, croupier, running_server

PAGE = (ROOT / "docs/tutorial.md").read_text()
SHOWN_URL = "http://127.0.0.1:8080"


def save(block):
    """The first line names the file. A key that the file already has is replaced, and any other is added."""
    heading, _, text = block.partition("\n")
    path = Path(heading.removeprefix("# "))
    path.parent.mkdir(exist_ok=True)
    before = path.read_text() if path.exists() else ""
    after, replaced = re.subn(rf"^{re.escape(text.split(' = ')[0])} = .*\n", text, before, flags=re.M)
    path.write_text(after if replaced else before + text)


def test_the_tutorial(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exit_codes, answers = [], []
    with ExitStack() as stack:
        for language, block in re.findall(r"```(\w+)\n([^`]+)```", PAGE):
            match language, shlex.split(block) if language == "sh" else None:
                case "toml", _:
                    save(block)
                case "sh", ["croupier", "serve", *flags]:
                    url = stack.enter_context(running_server(*flags)).http_url
                    http = stack.enter_context(httpx.Client(base_url=url, trust_env=False, timeout=60))
                case "sh", ["croupier", *arguments]:
                    run = croupier(*arguments)
                    exit_codes.append(run.returncode)
                case "sh", ["curl", "-s", target, "-d", body]:
                    answers.append(http.post(target.removeprefix(SHOWN_URL), content=body).json())
                case "text", _:
                    assert set(block.splitlines()) <= set((run.stdout + run.stderr).splitlines()), run
                case "json", _:
                    assert cut_down(answers[-1], json.loads(block)) == json.loads(block)
                case _:
                    raise AssertionError(f"The test cannot follow this step: {block}")
        picture = http.get(re.search(rf"`{SHOWN_URL}(\S+)`", PAGE)[1])

    assert (exit_codes, len(answers)) == ([0, 0, 1, 0, 0], 2)
    assert ">10 to 18<" in picture.text
