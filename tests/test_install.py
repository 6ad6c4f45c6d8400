"""Installs the committed project outside the checkout, in each way that a user may, and uses it there."""

import shutil
import subprocess
import sys

import pytest

from croupier import __version__
from tests.support.environments import UV, Environment, run
from tests.support.server import ROOT, running_server
from tests.support.traffic import doors_of, round_of

pytestmark = pytest.mark.install

WAYS = ["folder", "editable", "source archive", "wheel", "git"]
SETTLE = """
import sys
from croupier_client import *
request = SettleSpinRequest(Table("american"), "17", [Bet(position="17", stake=1)])
print(Client(sys.argv[1]).settle_spin(request).totals.payout)
"""


@pytest.fixture(scope="module")
def unzipped(tmp_path_factory):
    """The project as a downloaded zip archive gives it, with no history and no link."""
    directory = tmp_path_factory.mktemp("zip")
    run("git", "-C", ROOT, "archive", "--output", directory / "project.zip", "HEAD")
    shutil.unpack_archive(directory / "project.zip", directory / "project")
    return directory / "project"


def requirement(way, unzipped, folder, scratch):
    """The installer's arguments for the package in `folder`."""
    if way == "git":
        return [f"git+{ROOT.as_uri()}" + (f"#subdirectory={folder}" if folder else "")]
    if way in ("folder", "editable"):
        return [*(["--editable"] if way == "editable" else []), unzipped / folder]
    flag, pattern = ("--wheel", "*.whl") if way == "wheel" else ("--sdist", "*.tar.gz")
    run(UV, "build", "-q", flag, "--out-dir", scratch, unzipped / folder)
    return list(scratch.glob(pattern))


def pinned(directory, *packages):
    environment = Environment(directory / "environment").create()
    environment.add("--constraint", ROOT / "requirements.txt", *packages)
    return environment


def installed(environment):
    return {path.name for path in environment.directory.glob("lib/*/site-packages/*")}


def settle(environment, url):
    return subprocess.run([environment.python, "-I", "-c", SETTLE, url], capture_output=True, text=True)


@pytest.mark.parametrize("way", WAYS)
def test_an_installed_copy_serves(tmp_path, unzipped, way):
    environment = pinned(tmp_path, *requirement(way, unzipped, "", tmp_path))

    with running_server(command=[environment.croupier], cwd=tmp_path) as server, doors_of(server) as doors:
        assert doors.call("SettleSpin", round_of())["totals"]["payout"] == 36
        script = (unzipped / "service/croupier/web/app.js").read_bytes()
        assert doors.rest.http.get("/static/app.js").content == script
        assert settle(environment, server.http_url).stdout == "36\n"
    assert f"croupier-{__version__}.dist-info" in installed(environment)
    assert not {"service", "clients", "tests"} & installed(environment)


@pytest.mark.parametrize("way", WAYS)
def test_the_client_installs_alone(tmp_path, unzipped, server, way):
    environment = pinned(tmp_path, *requirement(way, unzipped, "clients/python", tmp_path))

    assert settle(environment, server.http_url).stdout == "36\n"
    assert "croupier-client[grpc]" in settle(environment, server.grpc_url).stderr
    assert f"croupier_client-{__version__}.dist-info" in installed(environment)
    assert not installed(environment) & {"grpc", "google"}
    assert not list(environment.directory.glob("lib/*/site-packages/croupier/server"))


def test_pip_installs_the_client_with_grpc_as_an_extra(tmp_path, unzipped, server):
    environment = Environment(tmp_path / "environment").create()
    pip = [sys.executable, "-m", "pip", "--python", environment.python, "install", "-q", "--no-compile"]

    run(*pip, "-c", ROOT / "requirements.txt", f"{unzipped / 'clients/python'}[grpc]")

    assert settle(environment, server.grpc_url).stdout == "36\n"
    assert not installed(environment) & {"fastapi", "uvicorn", "prometheus_client", "click", "rich"}


def test_the_repository_has_no_symbolic_link():
    """A zip archive, or a checkout on Windows, has a small text file in a link's place."""
    files = run("git", "-C", ROOT, "ls-files", "--stage").splitlines()

    assert len(files) > 100
    assert [line for line in files if line.startswith("120000")] == []
