"""Runs a real nginx on loopback, with the files of deploy/nginx or with its stock settings."""

import json
import os
import re
import shutil
import socket
import subprocess
import tempfile
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from tests.support.server import ROOT, wait_until

PREFIX = "/roulette"

_LOOPBACK = "127.0.0.1"
_TEMPORARY_PATHS = "".join(
    f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "scgi", "uwsgi")
)
_STOCK = """
    server { listen 127.0.0.1:8080; location / { proxy_pass http://127.0.0.1:8081; } }
    server { listen 127.0.0.1:50051 http2; location / { grpc_pass grpc://127.0.0.1:50061; } }
"""


@dataclass(frozen=True)
class Nginx:
    """Has a server's addresses, so `doors_of` takes it too."""

    directory: Path
    http_port: int
    grpc_port: int
    prefix: str

    @property
    def http_url(self):
        return f"http://{_LOOPBACK}:{self.http_port}{self.prefix}"

    @property
    def grpc_address(self):
        return f"{_LOOPBACK}:{self.grpc_port}"

    @property
    def grpc_url(self):
        return f"grpc://{self.grpc_address}"

    @property
    def calls(self):
        """The entries of the access log."""
        lines = (self.directory / "croupier.log").read_text().split("\n")[:-1]
        return [json.loads(line) for line in lines]


@contextmanager
def running_nginx(*servers, under_prefix=False, edits=None, stock=False):
    """nginx before one to three servers, each with an `http_port` and a `grpc_port`.

    `under_prefix` serves REST and the page under PREFIX alone. `edits` maps text of croupier.conf to what
    replaces it. `stock` leaves that file out, and only passes calls on to the first server.
    """
    with tempfile.TemporaryDirectory() as name:
        nginx = Nginx(Path(name), *_free_ports(2), PREFIX if under_prefix else "")
        edits = (edits or {}) | ({"# return 404;": "return 404;"} if under_prefix else {})
        _write_configuration(nginx, servers, _STOCK if stock else _edited(_shipped("croupier.conf"), edits))
        program = shutil.which("nginx", path=f"{os.environ['PATH']}:/usr/sbin")
        assert program, "These tests need nginx. On Debian, install nginx-light."
        with subprocess.Popen([program, "-p", name, "-c", "nginx.conf", "-g", "daemon off;"]) as process:
            try:
                # nginx writes this file once it listens.
                wait_until(lambda: (nginx.directory / "nginx.pid").exists() or process.poll() is not None)
                assert process.poll() is None, "nginx did not start"
                yield nginx
            finally:
                process.terminate()


def _write_configuration(nginx, servers, site):
    """Only addresses and paths change."""
    ports = {8080: nginx.http_port, 50051: nginx.grpc_port}
    for number, server in enumerate((servers * 3)[:3], 1):
        ports |= {8080 + number: server.http_port, 50060 + number: server.grpc_port}
    site = re.sub(r"(?<=127\.0\.0\.1:)\d+", lambda port: str(ports[int(port[0])]), site)
    main = _edited(
        _shipped("nginx.conf"),
        {
            "/run/": "",
            "/var/log/nginx/error.log": "stderr",
            "http {": f"http {{ access_log off; {_TEMPORARY_PATHS}",
        },
    )
    (nginx.directory / "nginx.conf").write_text(main)
    (nginx.directory / "croupier.conf").write_text(site.replace("/var/log/nginx/", ""))
    # Under root, nginx's workers run as another user.
    nginx.directory.chmod(0o755)


def _shipped(name):
    return (ROOT / "deploy/nginx" / name).read_text()


def _edited(text, edits):
    for old, new in edits.items():
        assert old in text
        text = text.replace(old, new)
    return text


def _free_ports(count):
    with ExitStack() as stack:
        listeners = [stack.enter_context(socket.create_server((_LOOPBACK, 0))) for _ in range(count)]
        return [listener.getsockname()[1] for listener in listeners]
