"""The game outlasts the page, and is shared by its tabs."""

import json
from pathlib import Path
from unittest.mock import ANY

import pytest
from playwright.sync_api import expect

from tests.web.table_page import TablePage

pytestmark = pytest.mark.browser

# As a release wrote it. Never write it again: later releases must open this very text.
FORMAT_1 = Path(__file__).with_name("saved-game-format-1.json").read_text()
# As the page of commit fb261af wrote it, with prisoners at two depths and a revealed seed that drew boosts.
VERSION_1_0 = Path(__file__).with_name("saved-game-1.0.0.json").read_text()
OVERTAKEN = "Another tab moved at the same moment, so your last move here was not played."


def second_tab(table):
    tab = TablePage(table.page.context.new_page())
    tab.page.goto(table.page.url)
    expect(tab.call).to_have_text("Place your bets")
    return tab


def test_a_reload_or_a_visit_to_the_api_keeps_everything(table):
    table.bet("red", counters=10)
    table.bet("0", counters=1, seat=2)
    table.spin("0")
    table.bet("16", "dozen-2", seat=3)
    felt = table.page.locator("#felt .stack").evaluate_all(
        "stacks => stacks.map(stack => stack.parentNode.outerHTML)"
    )

    def expect_the_same_game():
        table.expect_balances("990", "1,035", "995", bank="965", felt="15")
        expect(table.result).to_have_text("0 green. Player 1 has 10 imprisoned. Player 2 wins 35.")
        expect(table.page.locator("#hub")).to_have_text("0")
        assert table.stacks.evaluate_all("stacks => stacks.map(stack => stack.parentNode.outerHTML)") == felt

    table.page.reload()
    expect_the_same_game()
    table.page.get_by_role("link", name="API").click()
    table.page.wait_for_url("**/docs")
    table.page.go_back()
    expect_the_same_game()


def test_a_reload_while_the_wheel_turns_cannot_change_the_result(open_table):
    table = open_table(reduced_motion="no-preference")
    table.bet("black")
    table.hold_animations()
    table.start_spin("1")
    table.page.reload()
    expect(table.result).to_have_text("1 red. It has not been paid yet.")
    table.button("Pay the result").click()
    table.expect_balances("995", "1,000", "1,000", bank="1,005")


def test_a_game_in_format_1_opens_and_plays_on(table):
    table.load(FORMAT_1)
    table.expect_balances("985", "1,030", bank="965", felt="20")
    expect(table.page.locator("#lying .wager")).to_have_text(
        ["North: 10 on Red", "North: 5 on 17-20", "South: 5 on 0 and its 4 neighbours"]
    )
    expect(table.page.locator("#revealed summary")).to_have_text("european: 1 of 1 verified")
    table.spin("32")
    table.expect_balances("995", "1,066", bank="939")


def test_a_game_of_version_1_0_opens_with_its_prisoners_and_seeds(table):
    table.load(VERSION_1_0)
    table.expect_balances("1,990", "1,975", "2,010", bank="1,985", felt="40")
    saved, opened = json.loads(VERSION_1_0), table.saved_game()
    assert opened == saved | {"seed": saved["seed"] | {"payout_table": "standard"}, "round_id": ANY}
    expect(table.page.locator("#settled")).to_contain_text("won on 0-2-3 at 11:1")
    expect(table.page.get_by_label("Your seed")).to_have_value("mine")

    table.surrender("North's 10 on Red, for 2½ back")
    table.spin("17")
    table.expect_balances("1,992½", "2,000", "2,100", bank="1,907½")
    table.spin("")
    table.button("Reveal the seed and check them").click()
    expect(table.page.locator("#revealed summary")).to_have_text(
        ["multiple-prison: 2 of 2 verified", "european: 2 of 2 verified"]
    )


def test_a_round_that_closed_days_ago_takes_late_chips_and_is_settled(table):
    table.change_table("american")
    table.bet("red", counters=10)
    table.spin("no-spin")
    table.bet("red", seat=2)
    game = table.saved_game()
    table.load(json.dumps(game | {"closed_at_ms": game["closed_at_ms"] - 3 * 24 * 3_600_000}))
    table.bet("red", seat=3)
    expect(table.notice).to_contain_text("too late")
    table.spin("1")
    table.expect_balances("1,010", "995", "995", bank="1,000")


def test_a_game_that_cannot_be_read_is_reported_and_kept(table):
    game = json.loads(FORMAT_1)
    damages = {
        FORMAT_1[:200]: "It is damaged.",
        "null": "It is damaged.",
        json.dumps(game | {"history": 7}): "It is damaged.",
        json.dumps(game | {"ledger": game["ledger"] | {"bank": 1}}): "Its counters do not add up.",
        json.dumps(game | {"format": 2}): "A later release saved it, in format 2.",
    }
    for text, cause in damages.items():
        table.load(text)
        expect(table.page.get_by_role("alert")).to_contain_text(f"The saved game cannot be opened. {cause}")
        assert table.stored() == text

    with table.page.expect_download() as download:
        table.page.get_by_role("link", name="Download it").click()
    assert download.value.path().read_text() == text
    table.button("Discard it and start anew").click()
    table.expect_balances("1,000", "1,000", "1,000", bank="1,000")


def test_a_game_whose_table_is_gone_opens_with_its_stakes_returned(table):
    game = json.loads(FORMAT_1)
    table.load(json.dumps(game | {"table": game["table"] | {"rule_set": "test.gone"}}))
    expect(table.result).to_contain_text("The server no longer has test.gone")
    table.expect_balances("1,000", "1,035", bank="965")


def test_two_tabs_show_one_game_and_pay_a_result_once(table):
    other = second_tab(table)
    table.bet("red")
    other.expect_balances("995", "1,000", "1,000", bank="1,000", felt="5")
    other.bet("odd", seat=2)
    table.expect_balances("995", "995", "1,000", bank="1,000", felt="10")

    arrived = table.hold("/v1/settle")
    table.force("1")
    table.spin_button.click()
    slow = arrived()
    other.button("Pay the result").click()
    expect(other.call).to_have_text("Place your bets")
    other.bet("7", seat=3)
    table.page.wait_for_function("() => localStorage['croupier-game:/'].includes('chip-3')")
    slow.continue_()

    expect(table.spin_button).to_be_enabled()
    for tab in table, other:
        tab.expect_balances("1,005", "1,005", "995", bank="990", felt="5")


def test_a_wheel_stops_when_another_tab_pays_its_result(open_table):
    table = open_table(reduced_motion="no-preference")
    table.bet("red")
    table.hold_animations()
    table.start_spin("1")
    other = TablePage(table.page.context.new_page())
    other.page.goto(table.page.url)
    other.button("Pay the result").click()

    expect(table.call).to_have_text("Place your bets")
    expect(table.page.locator("#hub")).to_have_text("1")
    table.bet("odd")
    for tab in table, other:
        expect(tab.result).to_have_text("1 red. Player 1 wins 5.")
        tab.expect_balances("1,000", "1,000", "1,000", bank="995", felt="5")


def test_a_form_left_open_cannot_undo_another_tabs_move(table):
    other = second_tab(table)
    closed = "The game moved on in another tab, so the form was closed."
    table.button("Players").click()
    other.button("Players").click()
    other.button("Add a player").click()
    other.button("Save").click()
    expect(table.page.locator("#players-dialog")).to_be_hidden()
    expect(table.notice).to_have_text(closed)
    table.expect_balances("1,000", "1,000", "1,000", "1,000", bank="1,000")

    table.button("Rules").click()
    other.change_table("en-prison")
    expect(table.page.locator("#rules-dialog")).to_be_hidden()
    expect(table.page.locator("#table-description strong")).to_contain_text("en-prison")


def test_a_browser_that_will_not_save_says_so_and_plays_on(table):
    table.page.evaluate("() => { Storage.prototype.setItem = () => { throw new Error('full') } }")
    table.bet("red")
    expect(table.page.locator("#unsaved")).to_be_visible()
    table.spin("1")
    table.expect_balances("1,005", "1,000", "1,000", bank="995")


def test_a_move_that_another_tab_overtakes_is_reported(table):
    other = second_tab(table)
    arrived = table.hold("/v1/validate")
    table.click("red")
    slow = arrived()
    other.bet("odd", seat=2)
    table.page.wait_for_function("() => localStorage['croupier-game:/'].includes('odd')")
    slow.continue_()
    table.expect_balances("1,000", "995", "1,000", bank="1,000", felt="5")
    expect(table.notice).to_have_text(OVERTAKEN)
    other.button("Undo").click()
    other.bet("even", seat=2)
    expect(table.page.locator("#lying")).to_contain_text("Even")
    expect(table.notice).to_have_text(OVERTAKEN)

    # A tab that has not yet heard of a move writes over it.
    unaware = table.saved_game()
    table.bet("black")
    other.expect_balances("995", "995", "1,000", bank="1,000", felt="10")
    overwriting = json.dumps(unaware | {"moves": [7, *unaware["moves"]]})
    other.page.evaluate("text => { localStorage['croupier-game:/'] = text }", overwriting)
    expect(table.notice).to_have_text(OVERTAKEN)


def test_the_chosen_player_and_chip_outlast_a_reload_and_a_change_is_said(table):
    table.choose(counters=25, seat=3)
    table.page.reload()
    table.click("red")
    expect(table.notice).to_contain_text("Player 3 puts 25 counters")

    table.button("Players").click()
    table.button("Remove seat 3").click()
    table.button("Save").press("Enter")
    expect(table.page.locator("#players-dialog")).to_be_hidden()
    table.cell("17").hover(force=True)
    expect(table.notice).to_have_text(
        "Player 3 leaves with 1,000 counters, 25 of them back from the felt. Player 1 places the next chip."
    )


def test_a_new_game_is_asked_about_and_the_old_one_can_be_saved_and_opened(table, tmp_path):
    table.bet("red")
    table.spin("0")
    before = table.saved_game()
    table.name_new_players("Ann")
    expect(table.page.locator("#standings")).to_have_text(
        "This ends the present game, in which Player 1 has 995 (plus 5 on the felt), Player 2 has 1,000, "
        "Player 3 has 1,000 and the banker has 1,000."
    )
    with table.page.expect_download() as download:
        table.page.get_by_role("link", name="Save it to a file first").click()
    assert table.saved_game() == before
    table.button("Start anew").click()
    table.expect_balances("1,000", bank="1,000")

    (tmp_path / "notes.json").write_text("{}")
    table.name_new_players("Ann")
    table.page.locator("#game-file").set_input_files(tmp_path / "notes.json")
    table.button("Open the file").press("Enter")
    expect(table.page.get_by_role("alert")).to_have_text("That file cannot be opened. It is damaged.")
    table.page.locator("#game-file").set_input_files(download.value.path())
    table.button("Open the file").press("Enter")
    table.expect_balances("995", "1,000", "1,000", bank="1,000", felt="5")
    assert table.saved_game()["seed"]["server_seed"] != before["seed"]["server_seed"]
