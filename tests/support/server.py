"""Runs the real `croupier serve` on loopback."""

import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

ROOT = Path(__file__).parents[2]
CROUPIER = str(Path(sys.executable).with_name("croupier"))
CLEAN_ENVIRONMENT = {
    name: value for name, value in os.environ.items() if not name.startswith(("CROUPIER_", "OTEL_"))
}


def croupier(*arguments, stdin=None, env=None):
    """Run a subcommand to its end."""
    return subprocess.run(
        [CROUPIER, *map(str, arguments)],
        input=stdin,
        capture_output=True,
        text=True,
        timeout=120,
        env=CLEAN_ENVIRONMENT | (env or {}),
    )


def wait_until(condition, seconds=60):
    """The condition's first true value. The limit only stops a hang: it is no measure of speed."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.02)
    return value


def is_listening(worker):
    return sum(each.status == psutil.CONN_LISTEN for each in worker.net_connections()) >= 2


class Server:
    def __init__(self, process, log_path):
        self.process = process
        self._log_path = log_path
        serving = wait_until(self._serving)
        self.http_url, self.grpc_url = serving["http"], serving["grpc"]
        self.grpc_address = self.grpc_url.partition("://")[2]
        self.http_port, self.grpc_port = (
            int(url.rpartition(":")[2]) for url in (self.http_url, self.grpc_url)
        )

    def _serving(self):
        assert self.process.poll() is None, self.log
        return next((entry for entry in self.log_entries if entry["event"] == "serving"), None)

    @property
    def log(self):
        return self._log_path.read_text()

    @property
    def log_entries(self):
        return [json.loads(line) for line in self.log.split("\n")[:-1]]

    @property
    def workers(self):
        workers = []
        for child in psutil.Process(self.process.pid).children():
            with suppress(psutil.NoSuchProcess):  # A killed one may be reaped at any moment.
                if child.status() != psutil.STATUS_ZOMBIE and "--multiprocessing-fork" in child.cmdline():
                    workers.append(child)
        return workers


@contextmanager
def running_server(*flags, env=None, command=(CROUPIER,), cwd=None, may_log_errors=False):
    """A server on free ports. Leaving the block fails if it logged an error or a line that is not JSON."""
    with tempfile.NamedTemporaryFile(suffix=".log") as log:
        process = subprocess.Popen(
            [*command, "serve", "--http-port=0", "--grpc-port=0", *map(str, flags)],
            stdout=log,
            stderr=log,
            env=CLEAN_ENVIRONMENT | {"CROUPIER_SHUTDOWN_GRACE": "2"} | (env or {}),
            cwd=cwd,
        )
        try:
            server = Server(process, Path(log.name))
            yield server
        finally:
            process.terminate()
            try:
                process.wait(30)
            finally:
                process.kill()
        errors = [entry for entry in server.log_entries if entry["level"] == "error"]
        assert may_log_errors or errors == []
