"""The checkout and its baselines, all on one core. Each starts when it is first needed."""

import json
import subprocess
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace

import httpx

from tests.benchmarks.deals import deal
from tests.benchmarks.workloads import rest
from tests.release import install
from tests.support.collector import running_collector
from tests.support.server import CROUPIER, ROOT, running_server

# The last commit with no request ids, logs or tracing.
BEFORE_EVIDENCE = "ec7ceae"


class Servers(ExitStack):
    def __init__(self, core):
        super().__init__()
        self._pinned = ("taskset", "-c", str(core))

    def fresh(self, *flags, env=None):
        return running_server(*flags, env=env, command=(*self._pinned, CROUPIER))

    @cached_property
    def ours(self):
        return self.enter_context(self.fresh())

    @cached_property
    def with_round_log(self):
        return self.enter_context(self.fresh("--round-log", self.enter_context(TemporaryDirectory())))

    @cached_property
    def with_access_log(self):
        return self.enter_context(self.fresh("--access-log"))

    @cached_property
    def with_tracing(self):
        """Every call is sampled, and its span is sent over HTTP."""
        return self.enter_context(self.fresh(env=self.enter_context(running_collector(keeps=False)).env))

    @cached_property
    def before_evidence(self):
        """That commit's source, on the checkout's dependencies."""
        source = self.enter_context(TemporaryDirectory())
        archive = subprocess.check_output(["git", "archive", BEFORE_EVIDENCE, "service", "clients"], cwd=ROOT)
        subprocess.run(["tar", "-x", "-C", source], input=archive, check=True)
        server = self.enter_context(self.fresh(env={"PYTHONPATH": f"{source}/service"}))
        # The checkout, which is installed, would have this metric.
        assert "round_log" not in httpx.get(f"{server.http_url}/metrics", trust_env=False).text
        return server

    @cached_property
    def release_python(self):
        install.install()
        return install.PYTHON

    @cached_property
    def release(self):
        install.install()
        return self.enter_context(running_server(command=(*self._pinned, install.CROUPIER)))

    @cached_property
    def node(self):
        command = [*self._pinned, "node", Path(__file__).with_name("plain.mjs")]
        process = self.enter_context(subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE))
        self.callback(process.terminate)
        round_ = deal(1000).request
        _, table = rest(self.release, "DescribeTable", {"table": round_["table"]})
        table["colors"] = {each["pocket"]: each["color"] for each in table["wheel"]}
        for spot in table["spots"]:
            spot["winnings"] = int(spot["pays"].removesuffix(":1"))
        with process.stdin:
            process.stdin.write(json.dumps(table).encode())
        node = SimpleNamespace(http_url=f"http://127.0.0.1:{int(process.stdout.readline())}")
        # A baseline that wrote less would have an easier job.
        assert rest(node, "SettleSpin", round_)[1] == rest(self.release, "SettleSpin", round_)[1]
        return node
