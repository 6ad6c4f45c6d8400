"""The table plays each move that a player meant, and no other."""

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.browser


def expect_one_round(table, result):
    """The bet is played after any round that a stray press began, since moves take turns."""
    table.bet("7", seat=2)
    expect(table.page.locator("#history li")).to_have_text([result])


@pytest.mark.parametrize("label", ["Spin", "Pay the result"])
@pytest.mark.parametrize("means", ["touch", "Enter"])
def test_two_presses_play_one_round_and_leave_the_prisoner(open_table, label, means):
    table = open_table(has_touch=True)
    table.bet("red", counters=25)
    table.force("0")
    if label == "Pay the result":
        table.fail_once("/v1/settle")
        table.spin_button.click()
        expect(table.spin_button).to_have_text(label)
        table.page.reload()
    expect(table.spin_button).to_be_enabled()
    table.spin_button.focus()

    def wait_half_a_second():
        expect(table.call).to_have_text("Place your bets")
        expect(table.page.locator("#history li").last).to_have_text("0")
        table.page.clock.run_for(500)

    # The page's clock stands still, so that a busy machine cannot lengthen the time between the presses.
    table.stop_clock()
    if means == "touch":
        table.tap_twice(table.spin_button, then=wait_half_a_second)
    else:
        for _ in range(2):
            table.page.keyboard.press("Enter")
            wait_half_a_second()
    expect_one_round(table, "0")
    expect(table.prisoners).to_have_count(1)
    expect(table.spin_button).to_be_enabled()


def test_a_double_click_spins_once(table):
    table.force("5")
    table.double_click(table.spin_button, then=lambda: expect(table.result).to_have_text("5 red."))
    expect_one_round(table, "5")


def test_two_taps_on_try_again_only_retry(table):
    table.resize(390, 844)
    table.bet("red")
    table.force("1")
    table.fail_once("/v1/validate")
    table.spin_button.click()
    expect(table.button("Try again")).to_be_visible()
    table.tap_twice(table.button("Try again"), then=lambda: expect(table.result).to_contain_text("1 red."))
    table.bet("odd", seat=2)
    table.expect_balances("1,005", "995", "1,000", bank="995", felt="5")


def test_a_second_tap_on_try_again_does_not_refill_the_bank(open_table):
    table = open_table(has_touch=True)
    table.choose(counters=100)
    table.fail_once("/v1/validate")
    table.click("17")
    point = table.middle_of(table.button("Try again"))
    table.stop_clock()
    table.page.touchscreen.tap(*point)
    refill = table.button("Add 3,000 counters to the bank")
    expect(refill).to_be_visible()
    table.page.clock.run_for(500)
    refill.dispatch_event("click")
    table.bet("red")
    table.expect_balances("995", "1,000", "1,000", bank="1,000", felt="5")


@pytest.mark.parametrize("pointer", ["on the felt", "off the felt"])
def test_keys_place_no_chip_for_a_player_who_aims_with_the_mouse(table, pointer):
    table.bet("red")
    if pointer == "off the felt":
        table.page.mouse.move(5, 5)
    for key in "Enter", "Enter", "Space", "Space":
        table.page.keyboard.press(key)
    table.page.wait_for_function("() => scrollY > 0")
    expect(table.notice).to_have_text("Aim with the arrow keys, and then press Enter.")
    table.page.keyboard.press("Backspace")
    table.expect_balances("1,000", "1,000", "1,000", bank="1,000")


def test_the_keys_keep_their_aim_through_a_tab_away_and_a_change_of_size(table):
    table.page.locator("#felt").press("Shift+ArrowRight")
    for key in "Tab", "Shift+Tab", "Enter":
        table.page.keyboard.press(key)
    table.expect_balances("995", "1,000", "1,000", bank="1,000", felt="5")
    table.resize(1280, 800)
    table.page.keyboard.press("Space")
    expect(table.page.locator("#lying .wager")).to_have_text(["Player 1: 10 on 1"])


def test_undo_takes_back_a_chip_that_is_still_on_its_way(table):
    arrived = table.hold("/v1/validate")
    table.click("red")
    slow = arrived()
    table.page.mouse.click(*table.middle_of(table.button("Undo")))
    slow.continue_()
    expect(table.notice).to_have_text("Player 1 takes back 5 counters.")
    table.expect_balances("1,000", "1,000", "1,000", bank="1,000")
    expect(table.button("Undo")).to_be_disabled()


def test_undo_leaves_an_earlier_chip_when_the_one_on_its_way_is_refused(table):
    table.bet("red")
    table.choose(counters=100)
    arrived = table.hold("/v1/validate")
    table.click("17")
    slow = arrived()
    table.button("Undo").click()
    slow.continue_()
    expect(table.notice).to_have_text("Player 1 takes back 100 counters.")
    table.expect_balances("995", "1,000", "1,000", bank="1,000", felt="5")
