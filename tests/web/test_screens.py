"""The table fits each screen, and nothing on it moves during play."""

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.browser

SCREENS = [(390, 844), (844, 390), (1366, 650), (1440, 900)]
NEEDED = "#felt, #wheel, #result, #payouts, .advice, #spin, .dock button, #chips label, .seat"
# Where each visible part lies on the page, and whether all of it is on the first screen.
MEASURE = """parts => parts.filter(part => part.checkVisibility({ visibilityProperty: true })).map(part => {
  const { x, y, width, height } = part.getBoundingClientRect();
  const [left, top] = [x + scrollX, y + scrollY];
  const fits = left >= 0 && top >= 0 && left + width <= innerWidth && top + height <= innerHeight;
  return { name: part.id || part.className, box: [left, top, width, height].map(Math.round), fits };
})"""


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
    table.resize(390, 844)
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
