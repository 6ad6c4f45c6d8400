"""The table behind the nginx of deploy/nginx."""

import pytest
from playwright.sync_api import expect

from tests.support.nginx import running_nginx
from tests.web.table_page import TablePage

pytestmark = pytest.mark.browser

# nginx answers with its own page while the browser has one of these cookies.
ERROR_PAGES = {
    "    # Everything is served": """
        if ($cookie_status = 502) { return 502; }
        if ($cookie_status = 401) { return 401; }
        # Everything is served"""
}


def test_the_table_plays_at_the_root_and_under_a_prefix_and_names_a_proxys_errors(visit, server):
    with running_nginx(server, edits=ERROR_PAGES) as nginx:
        table = TablePage(visit(nginx.http_url))
        table.bet("red")
        table.expect_balances("995", "1,000", "1,000", bank="1,000", felt="5")

        paths = []
        table.page.on("request", lambda request: paths.append(request.url.removeprefix(nginx.http_url)))
        table.page.goto(f"{nginx.http_url}/roulette")
        table.expect_balances("1,000", "1,000", "1,000", bank="1,000")
        table.bet("red", counters=10)
        table.force("1")
        for status, message in {
            "502": "A proxy could not get through to the server (502).",
            "401": "A proxy wants you to sign in (401). Reload the page to do so.",
        }.items():
            table.page.context.add_cookies([{"name": "status", "value": status, "url": nginx.http_url}])
            table.spin_button.click()
            expect(table.notice).to_have_text(message)

        table.page.context.clear_cookies()
        table.button("Try again").click()
        table.expect_balances("1,010", "1,000", "1,000", bank="990")
        assert [path for path in paths if not path.startswith("/roulette")] == []
