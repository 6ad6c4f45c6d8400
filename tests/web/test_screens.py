"""The table fits each screen and can be read there, and nothing on it moves during play."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.browser

SCREENS = [(360, 640), (390, 664), (844, 390), (1280, 800), (1366, 650), (1440, 900)]
NEEDED = "#felt, #wheel, #call, #news, .advice, #spin, .dock button, #chips label, .seat"
# Where each visible part lies on the page, and whether all of it is on the first screen.
MEASURE = """parts => parts.filter(part => part.checkVisibility({ visibilityProperty: true })).map(part => {
  const { x, y, width, height } = part.getBoundingClientRect();
  const [left, top] = [x + scrollX, y + scrollY];
  const fits = left >= 0 && top >= 0 && left + width <= innerWidth && top + height <= innerHeight;
  return { name: part.id || part.className, box: [left, top, width, height].map(Math.round), fits };
})"""

FIND_UNREADABLE = Path(__file__).with_name("unreadable.js").read_text()


def expect_readable(table):
    found = {}
    for screen in SCREENS:
        table.resize(*screen)
        found[screen] = table.page.evaluate(FIND_UNREADABLE)
    assert {screen: faults for screen, faults in found.items() if faults} == {}


def layouts(table, selector=NEEDED):
    found = []
    for screen in SCREENS:
        table.resize(*screen)
        found.append(table.page.locator(selector).evaluate_all(MEASURE))
        assert found[-1]
        assert [part["name"] for part in found[-1] if not part["fits"]] == [], screen
    return found


def test_a_crowded_game_fits_every_screen_and_nothing_moves(table):
    table.seat(*(f"Player {number}" for number in range(1, 7)), box=7000)
    table.change_table("en-prison")
    before = layouts(table)
    for seat, position in enumerate(("red", "black", "odd", "even", "0", "0"), 1):
        table.bet(position, seat=seat)
    table.spin("0")
    table.choose(counters=100)
    table.click("17")
    expect(table.page.locator("#remedy")).to_be_visible()
    assert layouts(table) == before


def test_a_phone_shows_each_chip_round_a_number_and_who_shares_a_stack(table):
    table.resize(390, 664)
    for cells in ("17",), ("14", "17"), ("17", "20"), ("17", "18"):
        table.bet(*cells, counters=1)
    covered = table.stacks.evaluate_all(
        """stacks => stacks.filter(stack => {
            const { x, y, width, height } = stack.querySelector(".inlay").getBoundingClientRect();
            const points = [[0.5, 0.2], [0.5, 0.8], [0.2, 0.5], [0.8, 0.5]];
            return points.some(([across, down]) =>
                !stack.contains(document.elementFromPoint(x + across * width, y + down * height)));
        }).map(stack => stack.dataset.position)"""
    )
    assert covered == []

    table.bet("17", counters=10, seat=2)
    expect(table.notice).to_contain_text("Player 1 has 1 and Player 2 has 10 there.")
    expect(table.stacks.last.locator("text")).to_have_text(["11", "10"])


def test_the_largest_wheel_and_racetrack_fit_every_screen(table):
    table.change_table("test.crowded")
    expect(table.page.locator("#pockets path")).to_have_count(1000)
    layouts(table, f"{NEEDED}, .cell")

    table.change_table("test.giant")
    for screen in SCREENS:
        table.resize(*screen)
        if not table.page.locator("#racetrack").is_visible():
            table.button("Racetrack").click()
        expect(table.button("100 and neighbours")).to_be_in_viewport(ratio=0.9)
        assert all(part["fits"] for part in table.page.locator(f"{NEEDED}, #racetrack").evaluate_all(MEASURE))
    table.button("100 and neighbours").click()
    expect(table.notice).to_contain_text("98, 99, 100, 101 and 102")


def test_a_busy_round_can_be_read_on_every_screen(table):
    table.seat("Alexandra", "Christopher", "Wolfeschlegel", "Bo", "Maximiliane", "Bartholomew", box=70_000)
    for seat in range(1, 7):
        table.bet("0", counters=1, seat=seat)
        table.bet("red", counters=25, seat=seat)
    table.spin("0")
    for cells in ("17",), ("14", "17"), ("17", "18"), ("red",):
        table.bet(*cells, counters=25)
    table.bet("5", counters=100)
    expect_readable(table)

    table.spin("no-spin")
    table.bet("red")
    expect(table.page.locator('#felt .stack[data-position="red"]')).to_have_count(3)
    expect_readable(table)


def test_boosts_limits_and_a_money_wheels_prices_can_be_read_on_every_screen(table):
    table.change_table("example.shared-boosts")
    table.button("Tiers").click()
    table.spin("5")
    expect(table.page.locator("#felt .boost")).not_to_have_count(0)
    expect_readable(table)
    for rule_set in "example.money-wheel", "test.letters":
        table.change_table(rule_set)
        expect_readable(table)


def test_a_phone_gives_the_felt_the_room_that_payouts_do_not_need(table):
    table.resize(390, 664)
    assert table.cell("17").bounding_box()["height"] >= 30


def test_a_box_shows_which_way_it_scrolls(table):
    def arrows():
        """Whether there is one that points up, and one that points down."""
        table.resize(390, 664)
        images = news.evaluate("box => getComputedStyle(box).backgroundImage")
        return "from 145deg" in images, "from -35deg" in images

    news = table.page.locator("#news")
    assert arrows() == (False, False)
    for cells in ("17",), ("14", "17"), ("17", "20"), ("17", "18"), ("black",), ("odd",), ("low",):
        table.bet(*cells, counters=1)
    table.spin("17")
    assert arrows() == (False, True)
    table.payouts.last.scroll_into_view_if_needed()
    assert arrows() == (True, False)


def test_every_named_bet_is_whole_and_in_sight_on_every_screen(table):
    table.change_table("example.house")
    for screen in SCREENS:
        table.resize(*screen)
        if not table.page.locator("#racetrack").is_visible():
            table.button("Racetrack").click()
        for button in table.page.locator("#named-bets button").all():
            expect(button).to_be_in_viewport(ratio=0.99)
        assert table.page.evaluate(FIND_UNREADABLE) == [], screen


def test_a_staged_spin_brings_the_wheel_into_sight_and_a_second_tap_places_no_chip(open_table):
    table = open_table(reduced_motion="no-preference", has_touch=True)
    table.hold_animations()
    for screen in SCREENS:
        table.resize(*screen)
        table.force("1")
        expect(table.spin_button).to_be_enabled()
        # The player scrolls back from the staging panel only as far as the button.
        table.spin_button.evaluate("button => button.scrollIntoView({ block: 'center' })")
        table.tap_twice(
            table.spin_button, then=lambda: expect(table.page.locator(".turning")).to_be_visible()
        )
        expect(table.page.locator("#wheel")).to_be_in_viewport(ratio=0.99)
        table.finish_animations()
        expect(table.call).to_have_text("Place your bets")
        expect(table.result).to_have_text("1 red.")
