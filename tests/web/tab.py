"""A tab in a browser that Playwright cannot drive, since it needs builds of its own."""

import asyncio
import json
import time
from abc import ABC, abstractmethod

# Only stops a hang on a busy machine.
PATIENCE_SECONDS = 60


class Tab(ABC):
    @abstractmethod
    async def visit(self, url):
        """Returns once the page has loaded."""

    @abstractmethod
    async def errors(self):
        """What the page's scripts have thrown."""

    @abstractmethod
    async def _perform(self, actions):
        """Performs WebDriver's input actions."""

    @abstractmethod
    async def _run(self, expression):
        """The value of an expression that gives a string."""

    async def click(self, selector, x=0.5):
        """Clicks with the mouse, at `x` of the element's width, as soon as there is such an element."""
        await self._wait_for(selector, "all => all.length > 0", True)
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
        await self._perform([mouse])

    async def select(self, selector, value):
        change = f"Object.assign(select, {{ value: {json.dumps(value)} }}).dispatchEvent(new Event('change'))"
        await self._evaluate(selector, f"([select]) => {change}")

    async def expect(self, selector, *texts):
        await self._wait_for(selector, "all => all.map(e => e.textContent)", list(texts))

    async def _wait_for(self, selector, function, wanted):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while (found := await self._evaluate(selector, function)) != wanted:
            assert time.monotonic() < deadline, (selector, found, await self.errors())
            await asyncio.sleep(0.05)

    async def _evaluate(self, selector, function):
        """What `function` makes of the elements that match."""
        elements = f"[...document.querySelectorAll({json.dumps(selector)})]"
        return json.loads(await self._run(f"JSON.stringify(({function})({elements}))"))
