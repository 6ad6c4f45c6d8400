"""`replay`, `audit` and `report` on work that is long: their progress, Ctrl-C, and a full temporary disk."""

import os
import signal
import subprocess
from select import select

import pytest

from croupier.books.database import open_books
from tests.books.logs import Writer
from tests.support.server import CLEAN_ENVIRONMENT, CROUPIER

COMMANDS = pytest.mark.parametrize("command", ["replay", "audit", "report"])


@pytest.fixture(scope="module")
def long_log(tmp_path_factory):
    """Its lines are more than the temporary database keeps in memory."""
    log = Writer()
    for _ in range(40_000):
        log.add("end")
    return log.save(tmp_path_factory.mktemp("long"))[0]


@COMMANDS
def test_a_full_temporary_disk_is_named(command, long_log, tmp_path):
    run = subprocess.run(
        # The shell sets the limit, because a fork of this process can abort in gRPC's fork handlers.
        ["sh", "-c", 'ulimit -f 0 && exec "$@"', "sh", CROUPIER, command, long_log],
        env=CLEAN_ENVIRONMENT | {"TMPDIR": str(tmp_path)},
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert (run.returncode, run.stdout) == (1, "")
    assert run.stderr.splitlines()[-1].startswith("croupier: A temporary file could not be written")


@COMMANDS
def test_progress_shows_and_ctrl_c_stops_cleanly(command):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([CROUPIER, command, "-"], env=CLEAN_ENVIRONMENT, bufsize=0, **pipes) as process:
        while not select([process.stderr], [], [], 0.1)[0]:
            process.stdin.write(b"\n")
        assert process.stderr.readline() == b"0 MiB read\n"
        process.send_signal(signal.SIGINT)
        assert (process.wait(60), process.stdout.read(), b"Traceback" in process.stderr.read()) == (
            130,
            b"",
            False,
        )


def test_ctrl_c_stops_a_long_query():
    endless = "with recursive each(n) as (select 1 union all select n from each) select count(*) from each"
    with (
        pytest.raises(KeyboardInterrupt),
        open_books(None, lambda *_: os.kill(os.getpid(), signal.SIGINT)) as books,
    ):
        books.execute(endless)
