"""A real server into which a test can put faults while it runs.

Run as a program, this is `croupier` with some functions wrapped. Each wrapper looks its name up in a file
that the test writes. A fault is "stall" or "spin", which last until it is lifted, the name of an error such
as "EIO", or a delay in seconds. After the name, " done" puts the fault after the real call.
"""

import errno
import json
import os
import sys
import tempfile
import time
from contextlib import contextmanager
from functools import wraps
from pathlib import Path

DISK_CALLS = ("open", "stat", "fstat", "mkdir", "write", "fsync", "ftruncate", "close")
_VARIABLE = "FAULTS_DIRECTORY"


class Faults:
    def __init__(self, directory):
        self._directory = Path(directory)
        self.rounds = self._directory / "disk/rounds"
        """Disk faults apply only here, and to its parent."""

    def set(self, faults):
        (new := self._directory / "new").write_text(json.dumps(faults))
        new.replace(self._directory / "faults")

    def lift(self):
        self.set({})

    @property
    def met(self):
        """The name and subject of each call that has met a fault, in order."""
        return [tuple(json.loads(line)) for line in (self._directory / "met").read_text().split("\n")[:-1]]

    def _fault_of(self, name):
        return json.loads((self._directory / "faults").read_text()).get(name)

    def _meet(self, name, subject):
        if (fault := self._fault_of(name)) is None:
            return
        with (self._directory / "met").open("a") as met:
            met.write(json.dumps([name, subject]) + "\n")
        if fault in ("stall", "spin"):
            while self._fault_of(name) == fault:
                time.sleep(0.01) if fault == "stall" else [None for _ in range(200_000)]
        elif isinstance(fault, str):
            raise OSError(getattr(errno, fault), os.strerror(getattr(errno, fault)))
        else:
            time.sleep(fault)

    def wrap(self, owner, name, subject_of=lambda *_: "any"):
        """Only the calls that have a subject meet faults."""
        real = getattr(owner, name)

        @wraps(real)
        def wrapped(*arguments, **keywords):
            if subject := subject_of(*arguments):
                self._meet(name, subject)
            result = real(*arguments, **keywords)
            if subject:
                self._meet(f"{name} done", subject)
            return result

        setattr(owner, name, wrapped)

    def path_on_disk(self, target, *_):
        path = os.path.realpath(f"/proc/self/fd/{target}") if isinstance(target, int) else os.fspath(target)
        return path if str(path).startswith(str(self.rounds.parent)) else None


@contextmanager
def faulty_server(*flags, faults=None, logs_rounds=True):
    """Gives the server and its `Faults`."""
    from tests.support.server import ROOT, running_server

    with tempfile.TemporaryDirectory() as directory:
        control = Faults(Path(directory).resolve())
        control.set(faults or {})
        Path(directory, "met").touch()
        with running_server(
            *flags,
            *(("--round-log", control.rounds) if logs_rounds else ()),
            command=(sys.executable, "-m", __name__),
            env={_VARIABLE: str(Path(directory).resolve())},
            cwd=ROOT,
            may_log_errors=True,
        ) as server:
            yield server, control


def _install(faults):
    from concurrent.futures import ThreadPoolExecutor

    import uvicorn

    from croupier.engine import Engine
    from croupier.game.table.cache import TableCache
    from croupier.server.system import ResidentMemory

    for name in DISK_CALLS:
        faults.wrap(os, name, faults.path_on_disk)
    faults.wrap(Engine, "answer", lambda _, request, __: "slow" if "'slow'" in repr(request) else None)
    faults.wrap(TableCache, "_compile")
    faults.wrap(ResidentMemory, "size")
    faults.wrap(ThreadPoolExecutor, "submit")
    faults.wrap(uvicorn.Server, "on_tick")


if __name__ in ("__main__", "__mp_main__"):  # A supervisor's workers load this module under the second name.
    _install(Faults(os.environ[_VARIABLE]))
if __name__ == "__main__":
    from croupier.cli.main import main

    main()
