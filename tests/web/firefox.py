"""A stock Firefox, driven over WebDriver BiDi."""

import json
import shutil
import subprocess
from contextlib import asynccontextmanager

import aiohttp

from tests.support.server import wait_until
from tests.web.tab import PATIENCE_SECONDS, Tab


@asynccontextmanager
async def running_firefox(profile):
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    assert program, "This test needs `firefox-esr` or `firefox` on PATH."
    (profile / "user.js").write_text('user_pref("ui.prefersReducedMotion", 1);')
    flags = ["--headless", "--no-remote", "--profile", profile, "--remote-debugging-port=0"]
    with subprocess.Popen([program, *flags], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            notice = profile / "WebDriverBiDiServer.json"
            port = json.loads(wait_until(lambda: notice.exists() and notice.read_text()))["ws_port"]
            async with (
                aiohttp.ClientSession() as session,
                session.ws_connect(f"ws://127.0.0.1:{port}/session") as socket,
            ):
                yield await FirefoxTab.open(socket)
        finally:
            process.kill()


class FirefoxTab(Tab):
    def __init__(self, socket):
        self._socket = socket
        self._context = None
        self._errors = []

    @classmethod
    async def open(cls, socket):
        tab = cls(socket)
        await tab._send("session.new", capabilities={})
        await tab._send("session.subscribe", events=["log.entryAdded"])
        tab._context = (await tab._send("browsingContext.create", type="tab"))["context"]
        viewport = {"width": 1440, "height": 900}
        await tab._send("browsingContext.setViewport", context=tab._context, viewport=viewport)
        return tab

    async def visit(self, url):
        await self._send("browsingContext.navigate", context=self._context, url=url, wait="complete")

    async def errors(self):
        return self._errors

    async def _perform(self, actions):
        await self._send("input.performActions", context=self._context, actions=actions)

    async def _run(self, expression):
        target = {"context": self._context}
        answer = await self._send("script.evaluate", expression=expression, target=target, awaitPromise=False)
        assert answer["type"] == "success", (expression, answer["exceptionDetails"]["text"])
        return answer["result"]["value"]

    async def _send(self, method, **params):
        await self._socket.send_json({"id": 1, "method": method, "params": params})
        while (message := await self._socket.receive_json(timeout=PATIENCE_SECONDS))["type"] == "event":
            entry = message["params"]
            if entry["level"] == "error" and entry["source"].get("context") == self._context:
                self._errors.append(entry["text"])
        assert message["type"] == "success", message
        return message["result"]
