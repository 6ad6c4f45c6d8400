"""Follows the guide from its first page to its last, in one directory, as a reader would."""

import json
import os
import re
import shlex
import subprocess
from contextlib import ExitStack
from pathlib import Path

import httpx

from tests.support.cases import cut_down
from tests.support.server import CLEAN_ENVIRONMENT, CROUPIER, ROOT, running_server

PAGES = ["first-bet", "running-a-table", "your-own-game", "deploying", "closing-a-day"]
SHOWN_URL = "http://127.0.0.1:8080"
KEY = "0123456789abcdef"
# deploy/checks covers Compose and Kubernetes, and test_daily_job.py the nightly procedure.
TESTED_ELSEWHERE = ("docker compose", "kubectl", "flock")


class Reader:
    def __init__(self):
        self.server, self.running, self.output, self.failed = None, ExitStack(), "", []

    def follow(self, page):
        for before, language, block in re.findall(r"(.*?)```(\w+)\n([^`]+)```", page, re.DOTALL):
            if "Stop the server" in before:
                self.stop_server()
            {"sh": self.run, "toml": self.save, "text": self.compare_text, "json": self.compare_json}[
                language
            ](block)
        for path in re.findall(rf"`{SHOWN_URL}(/\S+)`", page):
            assert httpx.get(self.server.http_url + path, trust_env=False).status_code == 200
        self.stop_server()

    def start_server(self, *flags, log_file=None):
        self.server, self.log_file = self.running.enter_context(running_server(*flags)), log_file

    def stop_server(self):
        if self.server:
            self.server.process.terminate()
            self.server.process.wait(60)
            if self.log_file:
                with Path(self.log_file).open("a") as file:
                    file.write(self.server.log)
        self.running.close()
        self.server = None

    def run(self, block):
        block = block.replace("$CROUPIER_API_KEYS", KEY)
        if any(words in block for words in TESTED_ELSEWHERE):
            return
        if "docker run" in block:  # The image has a check of its own, so a plain server stands in for it.
            self.start_server("--api-keys", KEY, "--round-log", "volume")
        elif block.startswith("source .venv"):
            self.run(block.split("\n")[1].replace("clients/", f"{ROOT}/clients/"))
            os.chdir("studio")
        elif block.startswith("croupier serve"):
            command, _, log_file = block.strip().partition(" 2>>")
            self.start_server(*shlex.split(command)[2:], log_file=log_file)
        elif block.startswith("curl"):
            self.post(*shlex.split(block)[2:])
        else:
            path = f"{Path(CROUPIER).parent}:{CLEAN_ENVIRONMENT['PATH']}"
            command = block.replace(SHOWN_URL, self.server.http_url) if self.server else block
            command = command.replace("$PWD/..", str(ROOT))
            run = subprocess.run(
                ["sh", "-ec", command],
                env=CLEAN_ENVIRONMENT | {"PATH": path},
                capture_output=True,
                text=True,
                timeout=120,
            )
            self.output = run.stdout + run.stderr
            self.failed += [block.strip()] * bool(run.returncode)

    def post(self, url, *flags):
        """The request is sent from here, so that the tests need no curl."""
        given = dict(zip(flags[::2], flags[1::2], strict=True))
        headers = [given["-H"].split(": ")] if "-H" in given else []
        url = url.replace(SHOWN_URL, self.server.http_url)
        self.output = httpx.post(url, content=given["-d"], headers=headers, trust_env=False, timeout=60).text

    def save(self, block):
        """The first line names the file. A key that it already has is replaced, and any other is added."""
        heading, _, text = block.partition("\n")
        path = Path(heading.removeprefix("# "))
        path.parent.mkdir(exist_ok=True)
        before = path.read_text() if path.exists() else ""
        after, replaced = re.subn(rf"^{re.escape(text.split(' = ')[0])} = .*\n", text, before, flags=re.M)
        path.write_text(after if replaced else before + text)

    def compare_text(self, block):
        for line in block.splitlines():
            pattern = ".*".join(map(re.escape, line.split("...")))
            assert re.search(f"^{pattern}$", self.output, re.MULTILINE), f"{line}\n\n{self.output}"

    def compare_json(self, block):
        assert cut_down(json.loads(self.output), json.loads(block)) == json.loads(block)


def test_the_guide(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert sorted(PAGES) == sorted(path.stem for path in ROOT.glob("docs/guide/*"))
    reader = Reader()
    with reader.running:
        reader.start_server()  # The first page starts with `make serve`.
        for name in PAGES:
            reader.follow((ROOT / f"docs/guide/{name}.md").read_text())

    assert reader.failed == ["croupier check rules", "croupier audit rounds --books books.sqlite"]
