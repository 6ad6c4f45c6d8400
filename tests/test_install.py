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


def test_the_client_installs_alone_and_grpc_is_an_extra(tmp_path, server):
    run(sys.executable, "-m", "venv", "--without-pip", tmp_path)
    python = tmp_path / "bin/python"
    pip = [sys.executable, "-m", "pip", "--python", python, "install", "-q", "-c", ROOT / "requirements.txt"]
    program = """if True:
        import sys
        from croupier_client import *
        request = SettleSpinRequest(Table("american"), "17", [Bet(position="17", stake=1)])
        print(Client(sys.argv[1]).settle_spin(request).totals.payout)
    """

    def settle(url):
        return subprocess.run([python, "-c", program, url], capture_output=True, text=True, cwd=tmp_path)

    def installed():
        return {path.name for path in tmp_path.glob("lib/*/site-packages/*")}

    run(*pip, "--no-compile", ROOT / "clients/python")
    assert settle(server.http_url).stdout == "36\n"
    assert "croupier-client[grpc]" in settle(server.grpc_url).stderr
    assert not installed() & {"grpc", "google"}

    run(*pip, "--no-compile", f"{ROOT / 'clients/python'}[grpc]")
    assert settle(server.grpc_url).stdout == "36\n"
    assert not installed() & {"fastapi", "uvicorn", "prometheus_client", "click", "rich"}
    assert not list(tmp_path.glob("lib/*/site-packages/croupier/server"))
