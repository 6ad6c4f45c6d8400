"""A server with no keys takes a browser's POST only from its own pages and the origins that it is given."""

import json
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest
from playwright.sync_api import expect

from tests.support.server import running_server
from tests.web.table_page import INSECURE_HOST
from tests.web.test_round_log import logged

pytestmark = pytest.mark.browser

# Neither needs a preflight. A form joins a name to its value with "=", which here is in the round id.
FETCH = "([url, body]) => fetch(url, { method: 'POST', mode: 'no-cors', body })"
FORM = """([action, body]) => {
    const [name, value] = body.split("=");
    const form = document.createElement("form");
    Object.assign(form, { action, method: "POST", enctype: "text/plain" });
    form.append(Object.assign(document.createElement("input"), { name, value }));
    document.body.appendChild(form).submit();
}"""


@pytest.fixture
def other_port(tmp_path_factory):
    """The port of another site, which has one empty page."""
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path_factory.mktemp("site"))
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as site:
        Thread(target=site.serve_forever).start()
        yield site.server_port
        site.shutdown()


def post_status(page, script, url, round_id):
    body = json.dumps({"table": {"rule_set": "european"}, "spin": "17", "round_id": round_id})
    with page.expect_response(url) as answered:
        page.evaluate(script, [url, body])
    return answered.value.status


# A browser sends Sec-Fetch-Site only to a secure origin, so with the second host, Origin decides.
@pytest.mark.parametrize("host", ["127.0.0.1", INSECURE_HOST])
def test_only_the_servers_own_page_and_a_listed_origin_get_a_round_logged(visit, other_port, tmp_path, host):
    listed = f"http://localhost:{other_port}"
    with running_server("--round-log", tmp_path, "--cors-origins", listed) as server:
        own = f"http://{host}:{server.http_port}"
        url = f"{own}/v1/settle"
        stranger = visit(f"http://{host}:{other_port}")
        assert post_status(stranger, FETCH, url, "stranger") == 403
        assert post_status(stranger, FORM, url, "form=stranger") == 403
        assert post_status(visit(own), FETCH, url, "own") == 200
        friend = visit(listed)
        assert post_status(friend, FETCH, url, "listed") == 200
        assert post_status(friend, FORM, url, "form=listed") == 200

    assert sorted(record["request"]["round_id"] for record in logged(tmp_path)) == [
        "form=listed",
        "listed",
        "own",
    ]


def test_the_api_references_examples_run_against_a_round_log(visit, tmp_path):
    with running_server("--round-log", tmp_path) as server:
        page = visit(f"{server.http_url}/docs")
        for path in "/v1/settle", "/v1/settle-batch", "/v1/spin":
            call = page.locator(".opblock", has=page.locator(f'[data-path="{path}"]'))
            call.locator(".opblock-summary-path").click()
            call.get_by_role("button", name="Try it out").click()
            call.get_by_role("button", name="Execute").click()
            expect(call.locator(".live-responses-table .response .response-col_status")).to_have_text("200")
            # The batch's example shows a refused bet on purpose, but no round may lack its id.
            expect(call.locator(".live-responses-table")).not_to_contain_text("MALFORMED")

    records = logged(tmp_path)
    assert {record["call"] for record in records} == {"SettleSpin", "SettleBatch", "DrawSpin"}
    assert {record["request"]["tags"]["currency"] for record in records} == {"XTS"}
