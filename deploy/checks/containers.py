"""The built image, run as an engine runs it: as process 1, as its own user, and on a read-only root."""

import json
import subprocess
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import psutil

from .processes import eventually, output_of
from .servers import Doors

_DOCKERS_SHARED_MEMORY_BYTES = 64 * 2**20


@dataclass(frozen=True)
class Image:
    root: Path
    config: Any

    def command(
        self,
        *arguments: str,
        settings: Mapping[str, str] | None = None,
        volumes: Mapping[str, Path] | None = None,
        own_network: bool = False,
    ) -> list[str]:
        """The container shares the host's network, unless it gets one of its own with only loopback."""
        sandbox = ["bwrap", "--unshare-pid", "--as-pid-1", "--unshare-ipc", "--clearenv"]
        sandbox += ["--unshare-net"] if own_network else []
        sandbox += ["--ro-bind", str(self.root), "/", "--proc", "/proc", "--dev", "/dev"]
        sandbox += ["--perms", "1777", "--size", str(_DOCKERS_SHARED_MEMORY_BYTES), "--tmpfs", "/dev/shm"]
        for place, directory in (volumes or {}).items():
            (self.root / place[1:]).mkdir(exist_ok=True)
            sandbox += ["--bind", str(directory), place]
        environment = dict(variable.split("=", 1) for variable in self.config["Env"])
        for name, value in {**environment, **(settings or {})}.items():
            sandbox += ["--setenv", name, value]
        # bwrap's own --uid would only rename root, who would still own every file.
        user, group = self.config["User"].split(":")
        unprivileged = ["setpriv", f"--reuid={user}", f"--regid={group}", "--clear-groups"]
        return [*sandbox, *unprivileged, "--bounding-set=-all", "--inh-caps=-all", *arguments]

    def server_command(
        self, settings: Mapping[str, str], volumes: Mapping[str, Path], own_network: bool = False
    ) -> list[str]:
        arguments = *self.config["Entrypoint"], *self.config["Cmd"]
        return self.command(*arguments, settings=settings, volumes=volumes, own_network=own_network)

    def health(self, doors: Doors) -> int:
        _, *check = self.config["Healthcheck"]["Test"]
        return subprocess.call(self.command(*check, settings=doors.settings), timeout=60)


@contextmanager
def mounted(name: str) -> Iterator[Image]:
    container = output_of("buildah", "from", "--pull-never", name).strip()
    try:
        config = json.loads(output_of("buildah", "inspect", container))["Docker"]["config"]
        yield Image(Path(output_of("buildah", "mount", container).strip()), config)
    finally:
        output_of("buildah", "rm", container)


@contextmanager
def contained(command: list[str], stderr: IO[bytes] | None = None) -> Iterator[psutil.Process]:
    """Gives the container's first process. The block ends as `docker stop` does, and needs exit code 0."""
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stderr=stderr) as sandbox:
        (first,) = eventually(psutil.Process(sandbox.pid).children)
        try:
            yield first
            first.terminate()
            assert sandbox.wait(20) == 0
        finally:
            if sandbox.poll() is None:
                first.kill()
