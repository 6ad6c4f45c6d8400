"""The checkout and its baselines, all on one core. Each starts when it is first needed."""

import json
import math
import subprocess
import sys
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace

from tests.benchmarks import commits, h2load, history
from tests.benchmarks.deals import deal
from tests.benchmarks.workloads import rest, settle
from tests.support.collector import running_collector
from tests.support.server import CROUPIER, ROOT, running_server

_HERE = Path(__file__).parent


class Servers(ExitStack):
    def __init__(self, core, scale, against):
        """`scale` below 1 shortens every round log, and Node's warm-up. `against` is another commit."""
        super().__init__()
        self.other_commit = against and commits.install(against)
        self._pinned, self._scale, self._logs = ("taskset", "-c", str(core)), scale, {}
        self.our_program = *self._pinned, CROUPIER

    @cached_property
    def other_program(self):
        return *self._pinned, self.other_commit.croupier

    def fresh(self, *flags, program=None, env=None):
        return running_server(*flags, env=env, command=program or self.our_program)

    def _start(self, *flags, **options):
        return self.enter_context(self.fresh(*flags, **options))

    def _directory(self):
        return self.enter_context(TemporaryDirectory())

    @cached_property
    def ours(self):
        return self._start()

    @cached_property
    def other(self):
        return self._start(program=self.other_program)

    @cached_property
    def with_examples(self):
        return self._start("--rules-dir", ROOT / "docs/examples")

    @cached_property
    def with_round_log(self):
        return self._start("--round-log", self._directory())

    @cached_property
    def with_unsynced_log(self):
        return self._start("--round-log", self._directory(), "--no-round-log-sync")

    @cached_property
    def with_slow_disk(self):
        program = *self._pinned, sys.executable, "-P", _HERE / "slow_disk.py"
        return self._start("--round-log", self._directory(), program=program)

    @cached_property
    def with_access_log(self):
        return self._start("--access-log")

    @cached_property
    def with_tracing(self):
        """Every call is sampled, and its span is sent over HTTP."""
        return self._start(env=self.enter_context(running_collector(keeps=False)).env)

    def _start_baseline(self, *command):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        process = self.enter_context(subprocess.Popen([*self._pinned, *command], **pipes))
        self.callback(process.terminate)
        round_ = deal(1000).request
        with process.stdin:
            table = rest(self.ours, "DescribeTable", {"table": round_["table"]})[1]
            process.stdin.write(json.dumps(table).encode())
        baseline = SimpleNamespace(http_url=f"http://127.0.0.1:{int(process.stdout.readline())}")
        # A baseline that wrote less would have an easier job.
        assert rest(baseline, "SettleSpin", round_)[1] == rest(self.ours, "SettleSpin", round_)[1]
        return baseline

    @cached_property
    def fastapi(self):
        return self._start_baseline(sys.executable, "-P", _HERE / "stock_fastapi.py")

    @cached_property
    def node(self):
        node = self._start_baseline("node", _HERE / "plain.mjs")
        # Node compiles code fully only after many calls.
        for bets, calls in (10, 20_000), (1000, 500):
            h2load.send(settle(rest, node, deal(bets)), math.ceil(calls * self._scale))
        return node

    def read_log(self, program, rounds, *, keeps_books):
        """The rounds a second at which a program audits a log that it wrote itself."""
        count = max(1, round(rounds * self._scale))
        if (program, count) not in self._logs:
            self._logs[program, count] = self._directory()
            with self.fresh("--round-log", self._logs[program, count], program=program) as server:
                history.play(server, count)
        with TemporaryDirectory() as directory:
            flags = ["--books", f"{directory}/books"] if keeps_books else []
            return (
                count / history.run(program, "audit", self._logs[program, count], *flags, count=count).seconds
            )
