"""Aiming at the felt with a mouse, a finger and the keyboard."""

from itertools import combinations

import pytest
from playwright.sync_api import expect

from tests.web.table_page import DESKTOP, PHONE

pytestmark = pytest.mark.browser


def test_a_corner_lights_its_four_numbers_and_shows_the_sheets_odds(table):
    table.page.mouse.move(*table.between("1", "2", "4", "5"))
    expect(table.notice).to_have_text("1-2-4-5 · Corner · pays 8:1 · 17:2 against")
    assert table.lit() == {"1", "2", "4", "5"}


def test_an_illegal_place_says_why_and_takes_no_counter(table):
    table.click("red", "black")
    expect(table.notice).to_have_text("This table has no bet between Red and Black.")
    table.click("0", "00")
    expect(table.notice).to_have_text("This table has no bet between 0 and 00.")
    table.page.locator("#felt").click(position={"x": 5, "y": 5})
    expect(table.notice).to_have_text("There is no bet there. Put the chip on a cell, a line or a corner.")
    table.expect_balances("1,000", "1,000", "1,000", bank="1,000")


def test_the_cursor_shows_round_a_chip_and_is_not_drawn_over_it(table):
    table.bet("17")
    cursor = table.page.locator("#felt .cursor.shown")
    assert cursor.bounding_box()["width"] > table.stacks.bounding_box()["width"]
    expect(table.page.locator("#felt .cursor ~ g .stack")).to_have_count(1)


def test_a_game_is_played_by_keyboard(table):
    keyboard = table.page.keyboard
    table.page.get_by_role("link", name="API").focus()
    keyboard.press("Tab")
    expect(table.notice).to_contain_text("0 · Straight")
    for key in "Shift+ArrowRight", "Enter", "ArrowRight", "Enter", "ArrowUp", "Enter", "Enter", "Backspace":
        keyboard.press(key)
    expect(table.notice).to_have_text("Player 1 takes back 5 counters.")
    expect(table.page.locator("#lying .wager")).to_have_text(
        ["Player 1: 5 on 1", "Player 1: 5 on 1-4", "Player 1: 5 on 1-2-4-5"]
    )

    table.force("4")
    table.spin_button.press("Enter")
    # 17 and 8 times five, less the five on 1.
    table.expect_balances("1,120", "1,000", "1,000", bank="880")
    expect(table.spin_button).to_be_focused()
    expect(table.page.get_by_role("status").filter(has_text="4 black. Player 1 wins 120.")).to_be_visible()


def test_arrows_and_pointers_reach_every_spot_of_every_table_where_the_server_has_it(table, http):
    for rule_set in (entry["name"] for entry in http.get("/v1/catalog").json()["rule_sets"]):
        description = http.get(f"/v1/tables/{rule_set}").json()
        reached = table.page.evaluate(
            """async description => {
                const { Table } = await import("./static/game/table.js");
                const { Places } = await import("./static/game/places.js");
                const places = new Places(new Table(description));
                const seen = new Set([places.first]);
                for (const place of seen) {
                    for (const [x, y] of [[1, 0], [-1, 0], [0, 1], [0, -1]]) {
                        seen.add(places.next(place, { x, y }, { skipLines: false }));
                    }
                }
                const aimed = ({ x, y }) => places.at({ x: x + 9, y: y - 9 }).spot?.position;
                return [...seen].map(({ point, spot }) => [point, spot.position, aimed(point)]);
            }""",
            description,
        )
        points, by_keys, by_pointer = map(list, zip(*reached, strict=True))
        slip = {"table": {"rule_set": rule_set}, "bets": [{"point": point, "stake": 2} for point in points]}
        checks = http.post("/v1/validate", json=slip).json()["checks"]

        assert set(by_keys) == {spot["position"] for spot in description["spots"] if spot["points"]}
        assert by_keys == by_pointer == [check["position"] for check in checks]


def overlap(first, second):
    return all(
        first[start] < second[start] + second[size] and second[start] < first[start] + first[size]
        for start, size in (("x", "width"), ("y", "height"))
    )


@pytest.mark.parametrize("screen", [DESKTOP, PHONE], ids=["desktop", "phone"])
def test_chips_keep_to_their_number_and_payouts_cover_nothing(open_table, screen):
    table = open_table(**screen)
    table.seat(*(f"Player {number}" for number in range(1, 7)), box=7000)
    for seat in range(1, 7):
        table.bet("17", counters=1, seat=seat)
    table.spin("no-spin")
    table.bet("17", counters=1)
    rims = [rim.bounding_box() for rim in table.page.locator(".stack .face").all()]
    others = [table.cell(number).bounding_box() for number in ("14", "16", "18", "20")]
    assert len(rims) == 7
    assert not any(overlap(rim, cell) for rim in rims for cell in others)

    table.spin("0")
    for cells in ("17",), ("17", "20"), ("17", "18"), ("17", "18", "20", "21"):
        table.bet(*cells, counters=1)
    table.spin("17")
    paid = [
        "17 pays 36 at 35:1",
        "17-20 pays 18 at 17:1",
        "17-18 pays 18 at 17:1",
        "17-18-20-21 pays 9 at 8:1",
    ]
    expect(table.payouts).to_have_text([f"Player 1: {tag}" for tag in paid])
    assert not any(
        overlap(*pair) for pair in combinations([tag.bounding_box() for tag in table.payouts.all()], 2)
    )
    assert not overlap(*(table.page.locator(part).bounding_box() for part in ("#payouts", "#felt")))


def test_a_phone_cuts_no_text_off(open_table):
    table = open_table(**PHONE | {"viewport": {"width": 320, "height": 700}})
    table.seat(*(f"{'W' * 23}{number}" for number in range(1, 5)), box=5_000_000)
    for seat in range(1, 5):
        table.bet("red", seat=seat)
    table.spin("0")
    expect(table.prisoners).to_have_count(1)
    clipped = table.page.locator("header *, .table :not(svg, svg *), .footnotes *, .card").evaluate_all(
        """elements => elements.filter(element => {
            const { overflowX, overflowY } = getComputedStyle(element);
            const { scrollWidth, clientWidth, scrollHeight, clientHeight } = element;
            const isTooWide = overflowX !== "visible" && scrollWidth > clientWidth + 1;
            // Long news may scroll downward in its own room.
            const isTooHigh = overflowY === "hidden" && scrollHeight > clientHeight + 1;
            return isTooWide || isTooHigh || element.getBoundingClientRect().right > 320;
        }).map(element => element.outerHTML)"""
    )
    assert clipped == []


@pytest.mark.parametrize("width", [320, 390])
def test_a_phone_fits_the_table_and_a_tap_reaches_a_line(open_table, width):
    table = open_table(**PHONE | {"viewport": {"width": width, "height": 700}})
    assert table.page.evaluate("document.documentElement.scrollWidth") == width
    assert table.cell("1").bounding_box()["y"] < table.cell("34").bounding_box()["y"]

    table.page.touchscreen.tap(*table.between("17", "20"))
    expect(table.notice).to_have_text("Player 1 puts 5 counters on 17-20, which pays 17:1.")
    assert table.lit() == {"17", "20"}
    expect(table.spin_button).to_be_in_viewport(ratio=1)
    table.spin("20")
    table.expect_balances("1,085", "1,000", "1,000", bank="915")


def test_the_aim_keeps_to_its_row(table):
    table.page.locator("#felt").focus()
    table.cell("dozen-1").hover(force=True)
    stops = ["1-2", "2", "2-3", "3", "3", "2-3", "2", "1-2", "1", "1"]
    for key, dozens in zip(["Right"] * 5 + ["Left"] * 5, stops, strict=True):
        table.page.keyboard.press(f"Arrow{key}")
        assert len(table.lit() & {str(number) for number in range(37)}) == 12 * len(dozens.split("-"))
        assert str(12 * int(dozens[-1])) in table.lit()
