"""WebKitGTK, driven over WebDriver. It has no headless mode, so it gets a virtual screen."""

import os
import shutil
import socket
import subprocess
from contextlib import asynccontextmanager, contextmanager, suppress

import aiohttp
import psutil

from tests.support.server import wait_until
from tests.web.tab import PATIENCE_SECONDS, Tab

NOTE_ERRORS = """
    const note = text => sessionStorage.errors = (sessionStorage.errors ?? "") + text + "\\n";
    addEventListener("error", event => note(event.message));
    addEventListener("unhandledrejection", event => note(event.reason));
"""


@asynccontextmanager
async def running_webkit(profile):
    assert shutil.which("WebKitWebDriver"), "This test needs the package `webkit2gtk-driver`."
    assert shutil.which("Xvfb"), "This test needs the package `xvfb`."
    # WebKit takes this setting for a wish for reduced motion.
    (profile / "gtk-3.0").mkdir()
    (profile / "gtk-3.0/settings.ini").write_text("[Settings]\ngtk-enable-animations=false\n")
    folders = dict.fromkeys(("XDG_CONFIG_HOME", "XDG_CACHE_HOME", "XDG_DATA_HOME"), str(profile))
    with running("Xvfb", "-displayfd", "1", "-screen", "0", "1440x1000x24", stdout=subprocess.PIPE) as screen:
        env = os.environ | folders | {"DISPLAY": f":{int(screen.stdout.readline())}"}
        port = free_port()
        with running("WebKitWebDriver", f"--port={port}", env=env, stdout=subprocess.DEVNULL) as driver:
            wait_until(lambda: any(each.status == psutil.CONN_LISTEN for each in driver.net_connections()))
            timeout = aiohttp.ClientTimeout(PATIENCE_SECONDS)
            async with aiohttp.ClientSession(f"http://127.0.0.1:{port}", timeout=timeout) as http:
                yield await WebKitTab.open(http)


@contextmanager
def running(*command, **options):
    """Ends the program's own processes too, since the driver would leave its browser running."""
    with psutil.Popen(command, stderr=subprocess.DEVNULL, **options) as process:
        try:
            yield process
        finally:
            for member in *process.children(recursive=True), process:
                with suppress(psutil.NoSuchProcess):
                    member.terminate()


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class WebKitTab(Tab):
    def __init__(self, http):
        self._http = http
        self._session = "/session"

    @classmethod
    async def open(cls, http):
        tab = cls(http)
        session = await tab._send("", capabilities={})
        tab._session += f"/{session['sessionId']}"
        await tab._send("/window/rect", width=1440, height=1000)
        return tab

    async def visit(self, url):
        await self._send("/url", url=url)
        await self._send("/execute/sync", script=NOTE_ERRORS, args=[])

    async def errors(self):
        return (await self._run("sessionStorage.errors ?? ''")).splitlines()

    async def _perform(self, actions):
        await self._send("/actions", actions=actions)

    async def _run(self, expression):
        return await self._send("/execute/sync", script=f"return {expression}", args=[])

    async def _send(self, path, **body):
        async with self._http.post(self._session + path, json=body) as response:
            answer = await response.json()
        assert response.ok, answer
        return answer["value"]
