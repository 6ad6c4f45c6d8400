import subprocess
import sys
from pathlib import Path

from tests.support.doors import PATHS


def test_schemathesis_finds_nothing(server, tmp_path):
    run = subprocess.run(
        [
            Path(sys.executable).with_name("schemathesis"),
            *("--config-file", Path(__file__).with_name("schemathesis.toml")),
            *("run", f"{server.http_url}/openapi.json", "--no-color"),
        ],
        capture_output=True,
        text=True,
        cwd=tmp_path,
    )
    assert run.returncode == 0, run.stdout[-6000:]


def test_each_example_request_is_answered(http):
    paths = http.get("/openapi.json").json()["paths"]
    for path in PATHS.values():
        example = paths[path]["post"]["requestBody"]["content"]["application/json"]["example"]
        assert http.post(path, json=example).status_code == 200, path
