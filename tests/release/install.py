"""Installs a released commit under build/, with its own pins, and keeps it for the next run."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

from tests.support.environments import Environment, run
from tests.support.server import CLEAN_ENVIRONMENT, ROOT

PROGRAMS = Path(__file__).with_name("programs")


class Installation(Environment):
    """A tree of the project, with the environment that it is installed in."""

    def __init__(self, tree, environment):
        super().__init__(environment)
        self.tree = tree

    def run_program(self, name, *arguments, given=None):
        """Run one of programs/, which reads and prints JSON. -I keeps the checkout off a release's path."""
        command = [self.python, "-I", PROGRAMS / f"{name}.py", *map(str, arguments)]
        return json.loads(run(*command, input=json.dumps(given), env=CLEAN_ENVIRONMENT))


class Release(Installation):
    def __init__(self, commit):
        tree = ROOT / "build" / f"release-{commit}"
        super().__init__(tree, tree / ".venv")
        self.commit = commit

    def install(self):
        # A virtual environment does not survive a move, so the mark says where it was made.
        mark = self.tree / ".installed"
        if not (mark.exists() and mark.read_text() == str(self.tree) and self.python.exists()):
            self._unpack()
            self.create().add("-r", self.tree / "requirements.txt", self.tree)
            mark.write_text(str(self.tree))
        return self

    def _unpack(self):
        archive = subprocess.run(["git", "-C", ROOT, "archive", self.commit], capture_output=True)
        if archive.returncode:
            raise RuntimeError(
                f"The released commit, {self.commit}, is not here. Use a git clone with its full history "
                f"(git fetch --unshallow). git said: {archive.stderr.decode().strip()}"
            )
        shutil.rmtree(self.tree, ignore_errors=True)
        self.tree.mkdir(parents=True)
        subprocess.run(["tar", "-x", "-C", self.tree], input=archive.stdout, check=True)


CHECKOUT = Installation(ROOT, Path(sys.prefix))
FIRST, LATEST = RELEASES = Release("553b63b"), Release("fb261af")
