"""A stock Firefox, driven over WebDriver BiDi. Playwright needs a build of its own."""

import asyncio
import json
import shutil
import subprocess
import time
from contextlib import asynccontextmanager

import aiohttp

from tests.support.server import wait_until

# Only stops a hang on a busy machine.
PATIENCE_SECONDS = 60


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
                yield await Tab.open(socket)
        finally:
            process.kill()


class Tab:
    def __init__(self, socket):
        self._socket = socket
        self._context = None
        self.errors = []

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

    async def click(self, selector, x=0.5):
        """Clicks with the mouse, at `x` of the element's width, as soon as there is such an element."""
        await self._expect(selector, "all => all.length > 0", True)
        point = await self._evaluate(
            selector,
            f"""([element]) => {{
                element.scrollIntoView({{ block: "center" }});
                const {{ left, top, width, height }} = element.getBoundingClientRect();
                return {{ x: Math.round(left + width * {x}), y: Math.round(top + height / 2) }};
            }}""",
        )
        presses = [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")]
        mouse = {"type": "pointer", "id": "mouse", "actions": [{"type": "pointerMove", **point}, *presses]}
        await self._send("input.performActions", context=self._context, actions=[mouse])

    async def select(self, selector, value):
        change = f"Object.assign(select, {{ value: {json.dumps(value)} }}).dispatchEvent(new Event('change'))"
        await self._evaluate(selector, f"([select]) => {change}")

    async def expect(self, selector, *texts):
        await self._expect(selector, "all => all.map(e => e.textContent)", list(texts))

    async def _expect(self, selector, function, wanted):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while (found := await self._evaluate(selector, function)) != wanted:
            assert time.monotonic() < deadline, (selector, found, self.errors)
            await asyncio.sleep(0.05)

    async def _evaluate(self, selector, function):
        """What `function` makes of the elements that match."""
        expression = f"JSON.stringify(({function})([...document.querySelectorAll({json.dumps(selector)})]))"
        target = {"context": self._context}
        answer = await self._send("script.evaluate", expression=expression, target=target, awaitPromise=False)
        assert answer["type"] == "success", (selector, answer["exceptionDetails"]["text"])
        return json.loads(answer["result"]["value"])

    async def _send(self, method, **params):
        await self._socket.send_json({"id": 1, "method": method, "params": params})
        while (message := await self._socket.receive_json(timeout=PATIENCE_SECONDS))["type"] == "event":
            entry = message["params"]
            if entry["level"] == "error" and entry["source"].get("context") == self._context:
                self.errors.append(entry["text"])
        assert message["type"] == "success", message
        return message["result"]
