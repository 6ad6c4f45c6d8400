"""The table's dealings with the server: failures, races, keys and the curl panel."""

import json
import os
import subprocess

import pytest
from playwright.sync_api import expect

from tests.support.server import running_server
from tests.web.table_page import TablePage

pytestmark = pytest.mark.browser

KEY = "key-for-the-table"


def run_curl_panel(table, **environment):
    command = table.page.locator("#curl").text_content()
    variables = {"PATH": os.environ["PATH"], **environment}
    output = subprocess.check_output(["sh", "-c", command], env=variables, stderr=subprocess.PIPE, timeout=60)
    return json.loads(output)


def requests_to(table, path):
    seen = []
    table.page.on("request", lambda request: request.url.endswith(path) and seen.append(request.post_data))
    return seen


def test_a_failed_bet_draw_or_change_of_table_moves_no_counter(table):
    table.bet("red")
    table.fail_once("/v1/validate")
    table.click("black")
    expect(table.notice).to_have_text("The server gave no answer. The chip is not on Black.")

    table.bet("odd")
    table.fail_once("/v1/spin")
    table.spin_button.click()
    expect(table.notice).to_have_text("The server gave no answer.")
    expect(table.call).to_have_text("Place your bets")

    table.fail_once("/v1/settle")
    table.button("Rules").click()
    table.page.locator("#rule-set").select_option("french")
    table.button("Change table").click()
    expect(table.page.get_by_role("alert")).to_have_text("The server gave no answer.")
    expect(table.page.locator("#table-description strong")).to_have_text("milton-bradley-1939")
    table.expect_balances("990", "1,000", "1,000", bank="1,000", felt="10")


def test_a_failed_settlement_is_sent_again_with_the_same_spin(table):
    draws, settlements = requests_to(table, "/v1/spin"), requests_to(table, "/v1/settle")
    table.bet("dozen-1")
    table.fail_once("/v1/settle")
    table.spin_button.click()
    expect(table.call).to_have_text("The result stands")
    expect(table.button("Undo")).to_be_disabled()
    expect(table.button("Rules")).to_be_disabled()
    table.click("black")
    expect(table.notice).to_have_text("The last result must be paid first.")
    table.expect_balances("995", "1,000", "1,000", bank="1,000", felt="5")

    table.button("Pay the result").click()
    expect(table.call).to_have_text("Place your bets")
    first, second = settlements
    assert (len(draws), second) == (1, first)
    if 1 <= int(json.loads(first)["spin"]) <= 12:
        table.expect_balances("1,010", "1,000", "1,000", bank="990")
    else:
        table.expect_balances("995", "1,000", "1,000", bank="1,005")


@pytest.mark.parametrize("change", [{"spin": "2"}, {"round_id": "other"}, {"results": []}])
def test_an_answer_to_another_request_moves_no_counter(table, change):
    table.bet("red")
    table.answer_once("/v1/validate", json={})
    table.click("black")
    expect(table.notice).to_have_text(
        "The server's answer does not match the request. The chip is not on Black."
    )

    table.page.route("**/v1/settle", lambda route: route.fulfill(json=route.fetch().json() | change), times=1)
    table.force("1")
    table.spin_button.click()
    expect(table.call).to_have_text("The result stands")
    table.expect_balances("995", "1,000", "1,000", bank="1,000", felt="5")

    table.button("Pay the result").click()
    table.expect_balances("1,005", "1,000", "1,000", bank="995")


def test_a_gateways_own_json_error_is_put_in_words(table):
    errors = {
        429: {"detail": {"code": 7}},
        403: {"detail": [{"msg": "no"}]},
        400: {"violations": [{"message": {"en": "no"}}]},
    }
    for status, error in errors.items():
        table.answer_once("/v1/validate", status=status, json=error)
        table.click("red")
        expect(table.notice).to_have_text(
            f"Something else came in place of the server's answer ({status}). The chip is not on Red."
        )


def test_a_round_that_the_server_will_never_settle_is_called_off(table):
    def spoil(route):
        route.continue_(post_data=json.dumps(route.request.post_data_json | {"spin": "37"}))

    table.bet("red")
    table.page.route("**/v1/settle", spoil, times=1)
    table.spin("1")
    expect(table.result).to_have_text(
        "The server cannot settle this round. The result, 1, is cancelled: nothing wins or loses. "
        "Every stake has been returned."
    )
    table.expect_balances("1,000", "1,000", "1,000", bank="1,000")


def test_stakes_are_returned_when_the_server_restarts_with_other_rules(open_table, tmp_path):
    rules = tmp_path / "own.toml"
    rules.write_text('[rule_set]\nname = "test.own"\nextends = "en-prison"\n')
    with running_server("--rules-dir", tmp_path) as server:
        table = open_table(server.http_url, reduced_motion="no-preference")
        table.hold_animations()
        table.change_table("test.own")
        table.bet("red", counters=10)
        table.start_spin("1")

    rules.write_text(rules.read_text() + 'zero_rule = "half"\n')
    with running_server("--rules-dir", tmp_path, "--http-port", server.http_port):
        table.finish_animations()
        expect(table.result).to_have_text(
            "The server has changed the rules of test.own. "
            "The result, 1, is cancelled: nothing wins or loses. Every stake has been returned."
        )
        table.expect_balances("1,000", "1,000", "1,000", bank="1,000")
        table.bet("red", counters=10)
        table.start_spin("3")

    with running_server("--http-port", server.http_port):
        table.finish_animations()
        expect(table.result).to_have_text(
            "The server no longer has test.own, so play moves to milton-bradley-1939. "
            "The result, 3, is cancelled: nothing wins or loses. Every stake has been returned."
        )
        table.expect_balances("1,000", "1,000", "1,000", bank="1,000")
        table.bet("00")


def test_a_server_that_hangs_is_waited_for_and_then_tried_again(open_table):
    table = open_table()
    table.page.clock.install()
    arrived, requests = table.hold("/v1/validate"), requests_to(table, "/v1/validate")
    table.click("red")
    table.click("black")
    arrived()
    expect(table.page.locator(".wait.floating")).to_be_in_viewport()

    table.page.clock.fast_forward(10_000)
    expect(table.notice).to_have_text("The server gave no answer in 10 seconds. The chip is not on Black.")
    expect(table.page.locator(".wait.floating")).to_have_text("")
    assert len(requests) == 1
    table.button("Try again").click()
    table.expect_balances("995", "1,000", "1,000", bank="1,000", felt="5")


@pytest.mark.parametrize("path", ["/v1/describe", "/v1/settle"])
def test_cancel_drops_a_change_of_table_that_waits_for_the_server(table, path):
    table.bet("red")
    table.spin("0")
    arrived = table.hold(path)
    table.button("Rules").click()
    table.page.locator("#rule-set").select_option("french")
    table.button("Change table").click()
    route = arrived()
    if path == "/v1/describe":
        table.button("Cancel").click()
    else:
        table.page.keyboard.press("Escape")
    route.continue_()

    table.bet("00")
    table.expect_balances("990", "1,000", "1,000", bank="1,000", felt="10")
    expect(table.page.locator("#table-description strong")).to_have_text("milton-bradley-1939")


def test_clicks_that_outrun_the_server_take_turns_and_never_overdraw(table):
    table.seat("Player 1", box=24)
    table.choose(counters=5)
    arrived = table.hold("/v1/validate")
    table.force("1")
    for _ in range(4):
        table.click("red")
    table.spin_button.click()
    expect(table.call).to_have_text("No more bets")
    arrived().continue_()
    # Twelve counters allow two chips of five.
    table.expect_balances("22", bank="2")


def test_a_name_stays_text_and_the_curl_command_runs(open_table):
    table = open_table(permissions=["clipboard-read", "clipboard-write"])
    name = "<i>'$(echo x)`id`\"\\ é"
    table.seat(name, box=200)
    table.bet("red")
    table.spin("0")
    expect(table.page.locator("#seats .name")).to_have_text(name)
    expect(table.result).to_have_text(f"0 green. {name} has 5 imprisoned.")
    expect(table.page.locator("i")).to_have_count(0)

    answer = run_curl_panel(table)
    assert answer["carried"][0]["position"] == "red"
    assert answer == json.loads(table.page.locator("#answer").text_content())
    table.button("Copy as curl").click()
    expect(table.button("Copied")).to_be_visible()
    assert table.page.evaluate("navigator.clipboard.readText()") == table.page.locator("#curl").text_content()


def test_a_key_is_asked_for_until_it_is_right_and_is_never_shown(visit):
    with running_server("--api-keys", KEY) as server:
        table = TablePage(visit(server.http_url))
        field = table.page.locator("#key")
        expect(field).to_be_visible()
        field.press("Escape")
        expect(table.page.get_by_role("alert")).to_contain_text("needs an API key")
        table.button("Try again").click()
        field.fill("wrong")
        field.press("Enter")
        expect(table.page.get_by_role("alert")).to_have_text("The server did not accept that key.")
        field.fill(KEY)
        field.press("Enter")
        expect(table.call).to_be_visible()

        table.bet("red")
        assert KEY not in table.page.content()
        assert run_curl_panel(table, CROUPIER_API_KEY=KEY)["valid"]
        expect(table.page.locator("#key-note")).to_be_visible()
        with pytest.raises(subprocess.CalledProcessError) as failure:
            run_curl_panel(table)
        assert b"CROUPIER_API_KEY: set it to an API key of this server" in failure.value.stderr
