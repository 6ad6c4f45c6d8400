"""Installs another commit under build/, with its own pins, and keeps it for the next run."""

import shutil
import subprocess
import sys
from pathlib import Path

from tests.support.environments import Environment, run
from tests.support.server import ROOT

CHECKOUT = Environment(Path(sys.prefix))


def install(revision):
    commit = run("git", "-C", ROOT, "rev-parse", "--verify", f"{revision}^{{commit}}").strip()
    tree = ROOT / "build" / f"commit-{commit[:12]}"
    environment, mark = Environment(tree / ".venv"), tree / ".installed"
    # A virtual environment does not survive a move, so the mark says where it was made.
    if not (mark.exists() and mark.read_text() == str(tree)):
        shutil.rmtree(tree, ignore_errors=True)
        tree.mkdir(parents=True)
        archive = subprocess.run(["git", "-C", ROOT, "archive", commit], capture_output=True, check=True)
        subprocess.run(["tar", "-x", "-C", tree], input=archive.stdout, check=True)
        environment.create().add("-r", tree / "requirements.txt", tree)
        mark.write_text(str(tree))
    return environment
