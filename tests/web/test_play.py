"""Whole games. The amounts are worked out from the two rule sheets."""

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.browser


def test_every_way_of_placing_counters_on_the_1939_sheet_is_paid(table):
    table.seat("Player 1", box=2000)
    for cells in ("17",), ("17", "20"), ("13", "14", "16", "17"), ("column-2",), ("dozen-2",), ("black",):
        table.bet(*cells, counters=1)
    table.bet("16", "dozen-2", counters=1)
    table.bet("16", "19", "dozen-2", counters=1)
    table.bet("column-1", "column-2", counters=1)
    table.bet("even", counters=1)
    table.expect_balances("990", bank="1,000", felt="10")

    table.spin("17")

    # 35 + 17 + 8 + 2 + 2 + 1 + 11 + 5 + ½, less the counter on Even.
    table.expect_balances("1,080½", bank="919½")
    expect(table.result).to_have_text("17 black. Player 1 wins 80½.")
    expect(table.page.locator("#hub")).to_have_text("17")
    expect(table.stacks).to_have_count(0)


def test_a_zero_imprisons_red_and_takes_black_and_the_next_red_frees_it(table):
    table.bet("red", counters=10)
    table.bet("black", counters=10, seat=2)
    table.bet("0", counters=1, seat=3)
    table.spin("0")
    table.expect_balances("990", "990", "1,035", bank="975", felt="10")
    expect(table.prisoners).to_have_attribute("data-position", "red")
    expect(table.button("Clear")).to_be_disabled()

    table.spin("1")
    table.expect_balances("1,000", "990", "1,035", bank="975")
    expect(table.stacks).to_have_count(0)


def test_a_prisoner_is_surrendered_for_half_and_other_bets_stay(table):
    table.bet("even")
    table.bet("low", seat=2)
    table.spin("00")
    table.bet("7", seat=3)
    table.surrender("Player 1's 5 on Even, for 2½ back")
    expect(table.notice).to_have_text("Player 1 surrenders 5 on Even, and gets 2½ back.")
    table.page.reload()
    expect(table.result).to_have_text(
        "00 green. Player 1 loses 2½ (5 surrendered). Player 2 has 5 imprisoned."
    )
    table.expect_balances("997½", "995", "995", bank="1,002½", felt="10")
    expect(table.prisoners).to_have_attribute("data-position", "low")


def test_a_winners_surrender_is_told_too(table):
    table.bet("red")
    table.bet("0", counters=1)
    table.spin("0")
    table.surrender("Player 1's 5 on Red, for 2½ back")
    expect(table.result).to_have_text("0 green. Player 1 wins 32½ (5 surrendered).")
    expect(table.page.locator("#settled .status")).to_have_text(
        ["won at 35:1, paid 36", "surrendered, paid 2½"]
    )


def test_a_pointer_on_a_line_keeps_the_betting_closed_until_the_next_spin(table):
    table.bet("odd", counters=10)
    table.spin("no-spin")
    expect(table.result).to_have_text("On the line. Player 1 has 10 standing.")
    expect(table.spin_button).to_have_text("Spin again")
    expect(table.notice).to_have_text("The banker must spin again.")
    table.bet("3", seat=2)
    expect(table.button("Undo")).to_be_disabled()

    table.spin("3")
    table.expect_balances("1,010", "1,000", "1,000", bank="990")
    expect(table.call).to_have_text("Place your bets")


@pytest.mark.parametrize(
    ("rule_set", "fate", "news", "balance", "bank"),
    [
        ("american", "forfeited", "loses 100 (100 forfeited as late)", "900", "1,083"),
        ("atlantic-city", "returned", "has a late 100 returned", "1,000", "983"),
    ],
)
def test_a_chip_placed_while_the_wheel_turns_is_shown_as_late(
    open_table, rule_set, fate, news, balance, bank
):
    table = open_table(reduced_motion="no-preference")
    table.change_table(rule_set)
    table.bet("0", "00", counters=1)
    table.hold_animations()
    table.start_spin("00")
    expect(table.call).to_have_text("No more bets")
    expect(table.notice).to_have_text(
        "A chip put down now would be forfeited." if fate == "forfeited" else ""
    )
    expect(table.button("Rules")).to_be_disabled()
    # More than the bank could cover, if it could win.
    table.bet("00", counters=100, seat=2)
    expect(table.notice).to_contain_text(f"too late. It will be {fate}.")
    expect(table.page.locator("#felt .stack.late")).to_have_text("100LATE")
    expect(table.page.locator("#lying .status")).to_have_text(["pays 17:1", "late"])
    table.finish_animations()

    table.expect_balances("1,017", balance, "1,000", bank=bank)
    expect(table.result).to_have_text(f"00 green. Player 1 wins 17. Player 2 {news}.")
    expect(table.payouts).to_have_text([f"Player 2: 00 late 100 {fate}", "Player 1: 0-00 pays 18 at 17:1"])
    expect(table.page.locator("#payouts .won")).to_have_count(1)


def test_the_result_gives_each_players_net(table):
    table.bet("red")
    table.bet("black", counters=25)
    table.bet("red", seat=2)
    table.bet("black", seat=2)
    table.bet("odd", seat=3)
    table.spin("1")
    expect(table.result).to_have_text("1 red. Player 1 loses 20. Player 2 breaks even. Player 3 wins 5.")


def test_surrender_is_offered_once_for_a_spot_and_two_taps_give_up_nothing(table):
    for position, seat in ("red", 1), ("red", 1), ("odd", 2):
        table.bet(position, seat=seat)
    table.spin("0")
    table.resize(390, 844)
    table.page.evaluate("scrollTo(0, 0)")
    table.tap_twice(table.button("Surrender"))
    offers = ["Player 1's 10 on Red, for 5 back", "Player 2's 5 on Odd, for 2½ back"]
    expect(table.page.locator("#prisoners label")).to_have_text(offers)
    table.button("Yes, surrender").press("Enter")
    expect(table.page.get_by_role("alert")).to_have_text("Tick a prisoner first.")

    table.page.get_by_label(offers[0]).check()
    # The second tap lands on the felt, once the form has gone.
    table.tap_twice(table.button("Yes, surrender"), then=lambda: expect(table.prisoners).to_have_count(1))
    expect(table.notice).to_have_text("Player 1 surrenders 10 on Red, and gets 5 back.")
    table.bet("7", seat=2)
    table.expect_balances("995", "990", "1,000", bank="1,005", felt="10")


def test_the_wheel_stops_with_the_drawn_pocket_under_the_pointer(table):
    table.bet("red")
    with table.page.expect_response("**/v1/spin") as drawn:
        table.spin_button.click()
    draw = drawn.value.json()

    expect(table.result).to_contain_text(f"{draw['spin']} {draw['color']}.")
    heights = table.page.locator("#pocket-labels text").evaluate_all(
        """labels => labels.map(label => {
            const { top, bottom } = label.getBoundingClientRect();
            return [(top + bottom) / 2, label.textContent];
        })"""
    )
    _, topmost = min(heights)
    assert topmost == draw["spin"]
    assert table.counters_in_sight() == 4000


def test_undo_and_clear_take_back_only_the_chosen_players_chips(table):
    table.bet("1", counters=1)
    table.bet("2", counters=5, seat=2)
    table.bet("3", counters=10)
    table.choose(seat=2)
    table.button("Undo").dblclick()
    table.page.locator("#felt").press("Backspace")
    expect(table.notice).to_have_text("Player 2 has no chip to take back.")
    table.expect_balances("989", "1,000", "1,000", bank="1,000", felt="11")

    table.bet("2", counters=5, seat=2)
    table.choose(seat=1)
    table.button("Undo").click()
    table.expect_balances("999", "995", "1,000", bank="1,000", felt="6")
    table.button("Clear").click()
    table.expect_balances("1,000", "995", "1,000", bank="1,000", felt="5")


def test_choosing_the_same_table_changes_nothing(table):
    table.bet("red")
    table.spin("0")
    table.bet("7")
    before = table.stored()
    table.change_table("milton-bradley-1939")
    assert table.stored() == before
    expect(table.prisoners).to_have_count(1)


def test_players_are_renamed_added_and_removed_in_mid_game(table):
    for seat in 1, 2, 3:
        table.bet("red", counters=10, seat=seat)
    table.spin("0")
    table.button("Players").click()
    rows = table.page.locator("#names li")
    # So that the second row takes the place of the first, as it does on a short screen.
    table.page.locator("#players-dialog").evaluate("dialog => { dialog.style.marginTop = 0 }")
    table.double_click(table.button("Remove seat 1"), then=lambda: expect(rows).to_have_count(2))
    table.page.get_by_label("Name at seat 2").fill("Player 3")
    table.page.get_by_label("Name at seat 3").fill("Player 2")
    table.button("Add a player").click()
    farewell = "Player 1 leaves with 995 counters, 5 of them back from the felt."
    expect(table.page.locator("#leavers")).to_have_text(farewell)
    table.page.keyboard.press("Enter")
    expect(table.notice).to_have_text(farewell)

    expect(table.page.locator("#seats .name")).to_have_text(["Player 3", "Player 2", "Player 1"])
    # The banker keeps half of the leaver's prisoner, and the newcomer does not inherit it.
    table.expect_balances("990", "990", "1,000", bank="1,005", felt="20")
    table.spin("1")
    table.page.reload()
    table.expect_balances("1,000", "1,000", "1,000", bank="1,005")


def test_bets_are_settled_under_their_own_rules_before_the_table_changes(table):
    table.bet("red", counters=10)
    table.spin("0")
    table.bet("00", seat=2)
    with table.page.expect_request("**/v1/settle") as leaving:
        table.change_table("european")

    assert leaving.value.post_data_json["table"]["rule_set"] == "milton-bradley-1939"
    table.expect_balances("995", "1,000", "1,000", bank="1,005")
    expect(table.page.locator("#pockets > g")).to_have_count(37)
    expect(table.cell("00")).to_have_count(0)


def test_a_payout_table_sets_the_price_and_allows_a_boost(table):
    table.change_table("european", "multiplier")
    table.bet("7", counters=1)
    table.page.locator("#boosted").select_option("7")
    table.spin("7")
    table.bet("7", counters=1, seat=2)
    table.spin("7")
    table.expect_balances("1,500", "1,029", "1,000", bank="471")


def test_counters_are_divided_equally_and_each_player_has_a_colour(table):
    table.bet("red")
    table.seat(*(f"Player {number}" for number in range(1, 7)), box=100)
    table.expect_balances(*["14"] * 6, bank="14")
    for seat in range(1, 7):
        table.bet("black" if seat % 2 else "red", counters=1, seat=seat)
    faces = table.page.locator(".stack .face")
    assert len(set(faces.evaluate_all("faces => faces.map(face => getComputedStyle(face).stroke)"))) == 6


def test_a_name_is_refused_with_a_reason_if_it_is_taken_or_too_long(table):
    table.name_new_players("Player 1", " Player 1", "Banker", "the banker", "x" * 25, "Bankersson")
    reasons = table.page.locator("#names input").evaluate_all("all => all.map(one => one.validationMessage)")
    assert reasons == [
        "",
        "Give each player a name of their own.",
        *["That name is the banker's."] * 2,
        "A name has at most 24 characters.",
        "",
    ]
    table.button("Cancel").click()
    table.expect_balances("1,000", "1,000", "1,000", bank="1,000")


def test_a_bet_that_the_banker_could_not_pay_is_refused(table):
    table.bet("17", counters=25)
    table.bet("17", counters=1)
    table.page.get_by_role("radio", name="5", exact=True).check()
    table.click("17")
    expect(table.notice).to_contain_text("17 would cost 1,085 counters, and the bank holds 1,000")
    table.expect_balances("974", "1,000", "1,000", bank="1,000", felt="26")

    table.cell("36").hover(force=True)
    table.button("Add 1,000 counters to the bank").click()
    table.bet("17")
    table.expect_balances("969", "1,000", "1,000", bank="2,000", felt="31")


def test_the_wheel_waits_if_a_chip_that_covered_the_bank_was_taken_back(table):
    table.seat("Player 1", "Player 2", box=90)
    table.bet("black", seat=2)
    table.bet("1", counters=1)
    table.choose(seat=2)
    table.button("Undo").click()
    table.force("1")
    table.spin_button.click()
    expect(table.notice).to_contain_text("1 would cost 35 counters, and the bank holds 30")
    table.expect_balances("29", "30", bank="30", felt="1")


def test_the_banker_cannot_count_on_counters_that_would_be_imprisoned(table):
    table.seat("Player 1", box=60)
    table.bet("red", counters=5)
    table.page.get_by_role("radio", name="1", exact=True).check()
    table.click("0")
    expect(table.notice).to_contain_text("0 would cost 35 counters, and the bank holds 30")
    # On 00 the banker collects red, which makes up the 35.
    table.bet("00", counters=1)
    table.spin("00")
    table.expect_balances("60", bank="0")


def test_a_broken_bank_is_announced_and_can_be_refilled(table):
    table.seat("Player 1", box=20)
    table.bet("red", counters=10)
    table.spin("1")
    expect(table.call).to_have_text("The bank is broken")
    table.button("Refill the bank").click()
    expect(table.call).to_have_text("Place your bets")
    table.expect_balances("20", bank="10")


def test_players_run_out_one_by_one_and_the_banker_wins(table):
    table.seat("Player 1", "Player 2", box=30)
    table.bet("red", counters=10)
    table.click("black")
    expect(table.notice).to_have_text("That takes 10 counters, and Player 1 has 0 counters.")
    table.spin("2")
    expect(table.notice).to_have_text("Player 1 is out of counters. Choose another player.")
    expect(table.page.get_by_role("radio", name="Player 1")).to_be_checked()

    table.bet("red", counters=10, seat=2)
    table.spin("2")
    expect(table.call).to_have_text("The banker wins")
    table.expect_balances("0", "0", bank="30")
    table.button("New game").click()
    table.button("Start anew").click()
    table.expect_balances("10", "10", bank="10")
