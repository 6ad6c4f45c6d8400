"""Virtual environments outside the checkout's own. uv fills them, since it shares files between them."""

import subprocess
import sys
from pathlib import Path

UV = Path(sys.executable).with_name("uv")


def run(*command, **options):
    """Run a command that must succeed, and give its output."""
    done = subprocess.run(command, capture_output=True, text=True, timeout=500, **options)
    assert done.returncode == 0, done.stderr or done.stdout
    return done.stdout


class Environment:
    def __init__(self, directory):
        self.directory = directory
        self.python, self.croupier = directory / "bin/python", directory / "bin/croupier"

    def create(self):
        run(UV, "venv", "-q", "--python", sys.executable, self.directory)
        return self

    def add(self, *arguments):
        run(UV, "pip", "install", "-q", "--python", self.python, *arguments)
