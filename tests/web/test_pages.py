"""The pages that the server shows a browser need nothing from anywhere else."""

import re

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.browser


def load_alone(visit, server, path):
    """The page, and a list that gathers what it asked for elsewhere or did not get."""
    page, strays = visit("about:blank"), []

    def stop(route):
        strays.append(route.request.url)
        route.abort()

    page.route(lambda url: not url.startswith(f"{server.http_url}/"), stop)
    page.on("response", lambda response: response.ok or strays.append(response.url))
    page.goto(server.http_url + path, wait_until="networkidle")
    return page, strays


def test_the_table_loads_only_from_its_own_server(visit, server):
    page, strays = load_alone(visit, server, "/")
    expect(page.locator("#felt .cell")).to_have_count(38 + 3 + 3 + 6)
    assert page.locator("h1 img").evaluate("icon => icon.complete && icon.naturalWidth > 0")
    assert strays == []


def test_the_api_reference_lists_and_runs_the_calls_offline(visit, server):
    page, strays = load_alone(visit, server, "/docs")
    for call in "validate", "settle", "settle-batch", "describe", "catalog", "spin":
        expect(page.locator(f'.opblock-summary-path[data-path="/v1/{call}"]')).to_be_visible()

    page.locator('.opblock-summary-path[data-path="/v1/settle"]').click()
    page.get_by_role("button", name="Try it out").click()
    page.get_by_role("button", name="Execute").click()
    expect(page.locator(".live-responses-table")).to_contain_text("imprisoned")
    assert strays == []


def test_the_layout_picture_renders_its_cells_in_rows_of_three(visit, server):
    page = visit(f"{server.http_url}/v1/tables/american/layout.svg")
    expect(page.locator("[data-position]")).to_have_count(38 + 3 + 3 + 6)
    one, three, four = (
        page.locator(f'[data-position="{number}"] rect').bounding_box() for number in (1, 3, 4)
    )
    assert one["y"] == three["y"] < four["y"]
    assert one["x"] == four["x"] < three["x"]
    expect(page.get_by_text("00", exact=True)).to_be_in_viewport()


def test_the_api_reference_explains_each_enum_value(visit, server, http):
    page = visit(f"{server.http_url}/docs")
    result = page.locator(".models article", has=page.get_by_role("button", name="Result", exact=True))
    result.get_by_role("button", name="Expand all").click()
    schemas = http.get("/openapi.json").json()["components"]["schemas"]
    outcomes = schemas["Result"]["properties"]["outcome"]["enum"]
    assert "imprisoned" in outcomes
    for outcome in outcomes:
        expect(result.get_by_role("listitem").filter(has_text=re.compile(f"^{outcome}: .+"))).to_be_visible()
