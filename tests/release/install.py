"""Installs the released commit under build/, with its own pins, and keeps it for the next run."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

from tests.support.server import CLEAN_ENVIRONMENT, ROOT

COMMIT = "553b63b"
TREE = ROOT / "build" / f"release-{COMMIT}"
PYTHON = TREE / ".venv/bin/python"
CROUPIER = TREE / ".venv/bin/croupier"
_FINISHED = TREE / ".installed"


def install():
    # A virtual environment does not survive a move, so the mark says where it was made.
    if _FINISHED.exists() and _FINISHED.read_text() == str(TREE) and PYTHON.exists():
        return
    archive = subprocess.run(["git", "-C", ROOT, "archive", COMMIT], capture_output=True)
    if archive.returncode:
        raise RuntimeError(
            f"The released commit, {COMMIT}, is not here. Use a git clone with its full history "
            f"(git fetch --unshallow). git said: {archive.stderr.decode().strip()}"
        )
    shutil.rmtree(TREE, ignore_errors=True)
    TREE.mkdir(parents=True)
    subprocess.run(["tar", "-x", "-C", TREE], input=archive.stdout, check=True)
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", TREE / ".venv"], check=True)
    pip = [sys.executable, "-m", "pip", "--python", PYTHON]
    subprocess.run([*pip, "install", "-q", "-r", TREE / "requirements.txt", TREE], check=True, timeout=500)
    _FINISHED.write_text(str(TREE))


def run_program(name, *arguments, python=PYTHON, given=None):
    """Run one of programs/, which reads and prints JSON. -I keeps the checkout off the release's path."""
    command = [python, "-I", Path(__file__).with_name("programs") / f"{name}.py", *map(str, arguments)]
    done = subprocess.run(
        command, input=json.dumps(given), capture_output=True, text=True, timeout=300, env=CLEAN_ENVIRONMENT
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)
