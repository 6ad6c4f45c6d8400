import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.web.table_page import DESKTOP, TablePage

# Only stops a hang on a busy machine.
expect.set_options(timeout=20_000)


@pytest.fixture(scope="session")
def browser():
    chromium = shutil.which("chromium")
    assert chromium, "These tests need `chromium` on PATH."
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu", "--disable-quic"])


@pytest.fixture
def visit(browser):
    """Opens a URL. The test fails if a script throws, or if the page breaks its content security policy."""
    contexts, faults = [], []

    def note_policy_breach(message):
        if "Content Security Policy" in message.text:
            faults.append(message.text)

    def open_page(url, **options):
        contexts.append(browser.new_context(**DESKTOP | {"reduced_motion": "reduce"} | options))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", note_policy_breach)
        page.goto(url)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture
def open_table(visit, server):
    def open_with(url=server.http_url, **options):
        table = TablePage(visit(url, **options))
        expect(table.call).to_have_text("Place your bets")
        return table

    return open_with


@pytest.fixture
def table(open_table):
    """The 1939 game, with 1,000 counters for each of three players and the banker."""
    return open_table()
