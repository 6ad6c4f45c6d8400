"""Installs the committed project outside the checkout, as a user would, and serves from there."""

import subprocess
import sys

import pytest

from tests.support.server import ROOT, running_server
from tests.support.traffic import doors_of, round_of

pytestmark = pytest.mark.install


def run(*command):
    subprocess.run(command, check=True, timeout=500)


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_serves(tmp_path, source):
    if source == "wheel":
        # With no flag, build makes the wheel from the source archive, which tests both.
        run(sys.executable, "-m", "build", "--outdir", tmp_path, ROOT)
        (package,) = tmp_path.glob("*.whl")
    else:
        package = f"git+{ROOT.as_uri()}"
    environment = tmp_path / "environment"
    run(sys.executable, "-m", "venv", "--without-pip", environment)
    pip = [sys.executable, "-m", "pip", "--python", environment / "bin/python"]
    run(*pip, "install", "-q", "--no-compile", "-c", ROOT / "requirements.txt", package)

    with (
        running_server(command=[environment / "bin/croupier"], cwd=tmp_path) as server,
        doors_of(server) as doors,
    ):
        assert doors.call("SettleSpin", round_of())["totals"]["payout"] == 36
        assert doors.rest.http.get("/static/app.js").content == (ROOT / "clients/web/app.js").read_bytes()
    installed = {path.name for path in environment.glob("lib/*/site-packages/*")}
    assert {"croupier", "croupier_client"} <= installed
    assert not {"service", "clients", "tests"} & installed
