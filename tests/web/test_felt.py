"""Aiming at the felt with a mouse, a finger and the keyboard."""

import pytest
from playwright.sync_api import expect

from tests.web.table_page import PHONE

pytestmark = pytest.mark.browser


def test_a_corner_lights_its_four_numbers_and_shows_the_sheets_odds(table):
    table.page.mouse.move(*table.between("1", "2", "4", "5"))
    expect(table.notice).to_have_text("1-2-4-5 · Corner · pays 8:1 · 17:2 against")
    assert table.lit() == {"1", "2", "4", "5"}


def test_an_illegal_place_says_why_and_takes_no_counter(table):
    table.click("red", "black")
    expect(table.notice).to_contain_text("touches red and black")
    table.click("0", "00")
    expect(table.notice).to_contain_text("0-00 is not offered")
    table.expect_balances("1,000", "1,000", "1,000", bank="1,000")


def test_a_game_is_played_by_keyboard(table):
    keyboard = table.page.keyboard
    table.page.get_by_role("link", name="API").focus()
    keyboard.press("Tab")
    expect(table.notice).to_contain_text("0 · Straight")
    for key in "Shift+ArrowRight", "Enter", "ArrowRight", "Enter", "ArrowUp", "Enter", "Enter", "Backspace":
        keyboard.press(key)
    expect(table.notice).to_have_text("5 counters taken back.")
    expect(table.page.locator("#lying .wager")).to_have_text(
        ["Player 1: 5 on 1", "Player 1: 5 on 1-4", "Player 1: 5 on 1-2-4-5"]
    )

    table.force("4")
    table.spin_button.press("Enter")
    # 17 and 8 times five, less the five on 1.
    table.expect_balances("1,120", "1,000", "1,000", bank="880")
    expect(table.spin_button).to_be_focused()
    expect(table.page.get_by_role("status").filter(has_text="4 black. Player 1 is paid 135.")).to_be_visible()


def test_the_arrow_keys_reach_every_spot_and_each_preview_is_what_the_server_takes(table, http):
    spots_offered = {"milton-bradley-1939": 156, "american": 161, "french": 161, "triple-zero": 165}
    for rule_set, count in spots_offered.items():
        reached = table.page.evaluate(
            """async description => {
                const { Table } = await import("./static/game/table.js");
                const { Places } = await import("./static/game/places.js");
                const places = new Places(new Table(description));
                const seen = new Map([["start", places.at(description.spots[0].points[0])]]);
                for (const place of seen.values()) {
                    for (const [x, y] of [[1, 0], [-1, 0], [0, 1], [0, -1]]) {
                        const next = places.next(place, { x, y }, { skipLines: false });
                        seen.set(JSON.stringify(next.point), next);
                    }
                }
                return [...seen.values()].map(({ point, spot }) => [point, spot?.position ?? null]);
            }""",
            http.get(f"/v1/tables/{rule_set}").json(),
        )
        previews = [position for _, position in reached]
        slip = {
            "table": {"rule_set": rule_set},
            "bets": [{"point": point, "stake": 2} for point, _ in reached],
        }
        checks = http.post("/v1/validate", json=slip).json()["checks"]

        assert len(set(previews) - {None}) == count
        assert previews == [None if "violation" in check else check["position"] for check in checks]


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
