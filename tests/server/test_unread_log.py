"""A standard error that nobody reads, or that takes nothing."""

import fcntl
import json
import os
import socket
import subprocess
import sys
from contextlib import closing, contextmanager, suppress
from http.client import HTTPConnection
from types import SimpleNamespace

import pytest

from tests.support.round_log import assert_chained
from tests.support.server import CLEAN_ENVIRONMENT, CROUPIER, wait_until
from tests.support.traffic import as_bytes, metric, round_of

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's pipes")

# The access log writes each of these characters as twelve, so few calls fill its queue.
WORDY = as_bytes(round_of() | {"round_id": "\N{GAME DIE}" * 128})
CALLS_TO_FILL_THE_QUEUE = 700


@contextmanager
def full_pipe():
    reader, writer = os.pipe()
    os.write(writer, b"\n" * fcntl.fcntl(writer, fcntl.F_GETPIPE_SZ))
    with os.fdopen(reader, "rb") as reading, os.fdopen(writer, "wb") as writing:
        yield reading, writing


@contextmanager
def serving_into(standard_error, *flags):
    """The server cannot say which port it took, so it is given one."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [CROUPIER, "serve", f"--http-port={port}", "--grpc-port=0", "--access-log", *flags]

    def is_listening():
        assert process.poll() is None
        with suppress(OSError), closing(HTTPConnection("127.0.0.1", port, timeout=60)) as connection:
            return settle(connection)

    with subprocess.Popen(command, stderr=standard_error, env=CLEAN_ENVIRONMENT) as process:
        try:
            wait_until(is_listening)
            with closing(HTTPConnection("127.0.0.1", port, timeout=60)) as connection:
                yield SimpleNamespace(process=process, http_url=f"http://127.0.0.1:{port}"), connection
        finally:
            process.terminate()
            with suppress(subprocess.TimeoutExpired):
                process.wait(30)
            process.kill()


def settle(connection):
    connection.request("POST", "/v1/settle", WORDY)
    return json.load(connection.getresponse())["totals"]["payout"] == 36


def entries_until(reading, is_last):
    entries = []
    while not (entries and is_last(entries)):
        line = reading.readline()
        assert line
        entries += [json.loads(line)] if line.strip() else []
    return entries


def test_a_supervisor_and_its_workers_start_serve_and_stop():
    with full_pipe() as (_, writing), serving_into(writing, "--workers=2") as (server, connection):
        assert settle(connection)
        server.process.terminate()
        assert server.process.wait(30) == 0


@pytest.mark.parametrize("blocks", [True, False])
def test_dropped_lines_are_counted_and_no_checkpoint_is_among_them(tmp_path, blocks):
    flags = "--round-log", tmp_path, "--round-log-file-mib=1"
    with full_pipe() as (reading, writing):
        os.set_blocking(writing.fileno(), blocks)
        with serving_into(writing, *flags) as (server, connection):
            writing.close()
            assert all(settle(connection) for _ in range(2 * CALLS_TO_FILL_THE_QUEUE))
            assert wait_until(lambda: metric(server, "croupier_log_lines_dropped_total"))

            entries = entries_until(reading, lambda read: "dropped" in read[-1]["event"])
            dropped = entries[-1]["lines"]
            wait_until(lambda: metric(server, "croupier_log_lines_dropped_total") == dropped)
        entries += map(json.loads, reading)

    assert sum(entry["event"] == "call" for entry in entries) + dropped == 2 * CALLS_TO_FILL_THE_QUEUE + 1
    checkpoints = [entry for entry in entries if entry["event"] == "checkpoint"]
    assert_chained(tmp_path, checkpoints)
    ends = {(int(file.stem[-6:]), file.read_bytes().count(b"\n")) for file in tmp_path.iterdir()}
    assert len(ends) > 1
    assert ends <= {(each["file"], each["sequence"]) for each in checkpoints}


def test_a_checkpoint_does_not_wait_behind_the_access_log(tmp_path):
    with full_pipe() as (reading, writing):
        with serving_into(writing, "--round-log", tmp_path, "--round-log-file-mib=1") as (_, connection):
            writing.close()
            assert all(settle(connection) for _ in range(CALLS_TO_FILL_THE_QUEUE // 2))
            entries_until(reading, lambda read: sum(entry["event"] == "call" for entry in read) == 10)
            # The writer has now taken its whole queue in hand. Only then does this file end.
            files = len(list(tmp_path.iterdir()))
            while len(list(tmp_path.iterdir())) == files:
                assert settle(connection)
            entries = entries_until(reading, lambda read: read[-1].get("file") == files)
        reading.read()

    assert sum(entry["event"] == "call" for entry in entries) < CALLS_TO_FILL_THE_QUEUE // 4


def test_a_checkpoint_that_could_not_be_written_is_sent_later(tmp_path):
    os.mkfifo(fifo := tmp_path / "log")
    first_reader = os.open(fifo, os.O_RDONLY | os.O_NONBLOCK)
    with fifo.open("wb") as writing:
        os.close(first_reader)
        with serving_into(writing, "--round-log", tmp_path / "rounds") as (server, connection):
            for lost in range(1, 4):
                wait_until(lambda lost=lost: metric(server, "croupier_log_lines_dropped_total") > lost)
                settle(connection)
            with fifo.open("rb") as reading:
                entries = entries_until(reading, lambda read: read[-1]["event"] == "checkpoint")
                server.process.terminate()
                assert server.process.wait(30) == 0
    assert_chained(tmp_path / "rounds", entries[-1:])
