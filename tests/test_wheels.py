"""The image has no compiler, so every runtime pin needs a wheel."""

import pytest

from tests.support.environments import UV, run
from tests.support.server import ROOT

pytestmark = pytest.mark.install


@pytest.mark.parametrize("python", ["3.11", "3.13"])
@pytest.mark.parametrize("machine", ["x86_64", "aarch64"])
def test_every_runtime_pin_has_a_linux_wheel(machine, python):
    target = [f"--python-platform={machine}-manylinux_2_28", f"--python-version={python}"]

    assert "grpcio==" in run(UV, "pip", "compile", ROOT / "requirements.txt", *target, "--only-binary=:all:")
