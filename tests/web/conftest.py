import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.server import ROOT, running_server
from tests.web.table_page import DESKTOP, INSECURE_HOST, TablePage

# Only stops a hang on a busy machine.
expect.set_options(timeout=20_000)


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """Serves the manual's example tables, and the one in this folder."""
    rules = tmp_path_factory.mktemp("rules")
    for file in *(ROOT / "docs/examples").glob("*.toml"), *Path(__file__).parent.glob("*.toml"):
        shutil.copy(file, rules)
    with running_server("--rules-dir", rules) as running:
        yield running


@pytest.fixture(scope="session")
def playwright():
    with sync_playwright() as driver:
        yield driver


@pytest.fixture(scope="session")
def browser(playwright):
    chromium = shutil.which("chromium")
    assert chromium, "These tests need `chromium` on PATH."
    flags = ["--disable-gpu", "--disable-quic", f"--host-resolver-rules=MAP {INSECURE_HOST} 127.0.0.1"]
    return playwright.chromium.launch(executable_path=chromium, args=flags)


@pytest.fixture
def visit(browser):
    """Opens a URL. The test fails if a script throws, or if the page breaks its content security policy."""
    contexts, faults = [], []

    def note_policy_breach(message):
        if "Content Security Policy" in message.text:
            faults.append(message.text)

    def open_page(url, **options):
        contexts.append(browser.new_context(**DESKTOP | {"reduced_motion": "reduce"} | options))
        contexts[-1].on("weberror", lambda thrown: faults.append(thrown.error))
        contexts[-1].on("console", note_policy_breach)
        page = contexts[-1].new_page()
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
