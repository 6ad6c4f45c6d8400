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
    """Serves the manual's example tables, and those in this folder."""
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


@pytest.fixture(scope="session")
def faults():
    """Scripts that threw, and breaches of the content security policy."""
    return []


@pytest.fixture(autouse=True)
def fail_on_faults(faults):
    faults.clear()
    yield
    assert faults == []


@pytest.fixture(scope="session")
def new_page(browser, faults):
    def note_policy_breach(message):
        if "Content Security Policy" in message.text:
            faults.append(message.text)

    def open_page(**options):
        context = browser.new_context(**DESKTOP | {"reduced_motion": "reduce"} | options)
        context.on("weberror", lambda thrown: faults.append(thrown.error))
        context.on("console", note_policy_breach)
        return context.new_page()

    return open_page


@pytest.fixture
def visit(new_page):
    """Opens a URL in a browser profile of its own."""
    pages = []

    def open_url(url, **options):
        pages.append(new_page(**options))
        pages[-1].goto(url)
        return pages[-1]

    yield open_url
    for page in pages:
        page.context.close()


@pytest.fixture
def open_table(visit, server):
    def open_with(url=server.http_url, **options):
        table = TablePage(visit(url, **options))
        expect(table.call).to_have_text("Place your bets")
        return table

    return open_with


@pytest.fixture(scope="session")
def shared_page(new_page):
    """Loading the table again costs less than half as much as opening it in a new profile."""
    return new_page(has_touch=True, permissions=["clipboard-read", "clipboard-write"])


@pytest.fixture
def table(shared_page, server):
    """The 1939 game, with 1,000 counters for each of three players and the banker."""
    shared_page.goto(server.http_url)
    table = TablePage(shared_page)
    expect(table.call).to_have_text("Place your bets")
    yield table
    for tab in shared_page.context.pages[1:]:
        tab.close()
    shared_page.unroute_all(behavior="ignoreErrors")
    shared_page.mouse.move(0, 0)
    # Emptied from another page, since the table might still save a move.
    shared_page.goto(f"{server.http_url}/static/icon.svg")
    shared_page.evaluate("localStorage.clear(), sessionStorage.clear()")
    shared_page.set_viewport_size(DESKTOP["viewport"])
