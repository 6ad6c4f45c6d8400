"""The main flow in Firefox and WebKit."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.web.firefox import running_firefox
from tests.web.webkit import running_webkit

pytestmark = pytest.mark.browser

BALANCES = ".seat .balance"
SPIN = '#spin[aria-disabled="false"]'


async def play(url, browser):
    async with browser as tab:
        await tab.visit(url)
        await tab.expect("#call", "Place your bets")
        await tab.click("#open-rules")
        await tab.select("#rule-set", "en-prison")
        await tab.click("#rules-dialog .primary")
        await tab.expect("#table-description strong", "en-prison · standard")

        await tab.click('.cell[data-position="red"] > rect')
        await tab.click('#seats [value="seat-2"]')
        await tab.click('.cell[data-position="17"] > rect', x=1)
        await tab.click('#seats [value="seat-3"]')
        await tab.click('#chips [value="100"]')
        await tab.click("#named-bets button")
        await tab.expect(
            "#lying .wager", "Player 1: 5 on Red", "Player 2: 5 on 17-20", "Player 3: 9 on Voisins"
        )
        await tab.select("#forced", "0")
        await tab.click(SPIN)
        # Voisins has two counters on 0-2-3, at 11:1.
        await tab.expect(BALANCES, "995", "995", "1,015", "990")

        await tab.visit(url)
        await tab.expect('#surrender[aria-disabled="false"]', "Surrender")
        await tab.click("#surrender")
        await tab.expect("#prisoners label", "Player 1's 5 on Red, for 2½ back")
        await tab.click("#surrender-dialog .primary")
        await tab.expect(BALANCES, "997½", "995", "1,015", "992½")
        await tab.click(SPIN)
        await tab.expect('#reveal[aria-disabled="false"]', "Reveal the seed and check them")
        await tab.click("#reveal")
        await tab.expect("#revealed summary", "en-prison: 1 of 1 verified")

        await tab.click("#open-rules")
        await tab.select("#rule-set", "example.two-balls")
        await tab.click("#rules-dialog .primary")
        await tab.expect("#table-description strong", "example.two-balls")
        await tab.click('.cell[data-position="any-pair"] > rect')
        await tab.select("#forced", "7")
        await tab.select("#forced-second", "7")
        await tab.click(SPIN)
        await tab.expect("#result", "7 red and 7 red. Player 3 wins 175.")
        assert await tab.errors() == []


@pytest.mark.parametrize("running_browser", [running_firefox, running_webkit])
def test_a_game_is_played_saved_and_verified(server, tmp_path, running_browser):
    # Playwright holds this thread's event loop.
    with ThreadPoolExecutor() as threads:
        threads.submit(asyncio.run, play(server.http_url, running_browser(tmp_path))).result()
