"""The image has no compiler, so every runtime pin needs a wheel."""

import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.server import ROOT

pytestmark = pytest.mark.install


@pytest.mark.parametrize("python", ["3.11", "3.13"])
@pytest.mark.parametrize("machine", ["x86_64", "aarch64"])
def test_every_runtime_pin_has_a_linux_wheel(machine, python):
    command = [Path(sys.executable).with_name("uv"), "pip", "compile", ROOT / "requirements.txt"]
    target = [f"--python-platform={machine}-manylinux_2_28", f"--python-version={python}"]
    run = subprocess.run(
        [*command, *target, "--only-binary=:all:"], capture_output=True, text=True, timeout=300
    )
    assert run.returncode == 0, run.stderr
