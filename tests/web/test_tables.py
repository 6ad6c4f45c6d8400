"""Other games than the first: their felts, named bets, limits and boosts."""

import json

import pytest
from playwright.sync_api import expect

from tests.web.table_page import DESKTOP, PHONE

pytestmark = pytest.mark.browser


@pytest.mark.parametrize("screen", [DESKTOP, PHONE], ids=["desktop", "phone"])
def test_each_table_is_drawn_and_played_from_its_description(open_table, screen):
    table = open_table(**screen)
    # The rule set, its pockets, the cells that a chip of 10 touches, the result, and the winnings.
    games = [
        ("mini", 13, ["4-5-6-7-8-9"], "8", 10),
        ("no-zero", 36, ["1", "2"], "2", 170),
        ("example.boule", 9, ["5"], "5", 70),
        ("example.house", 37, ["dozen-1"], "12", 20),
        ("test.giant", 128, ["17", "18", "33", "34"], "33", 240),
        ("test.letters", 13, ["A", "B", "G", "H"], "H", 20),
    ]
    for rule_set, pockets, cells, result, winnings in games:
        table.change_table(rule_set)
        expect(table.page.locator("#pockets > g")).to_have_count(pockets)
        assert table.page.evaluate("document.documentElement.scrollWidth") == screen["viewport"]["width"]
        table.bet(*cells, counters=10)
        table.spin(result)
        expect(table.result).to_contain_text(f"Player 1 wins {winnings}.")
        expect(table.page.locator("#hub")).to_have_text(result)
    expect(table.page.locator('.cell[data-position="black"]')).to_have_text("Black <b>letters</b>")


def test_the_rules_dialog_offers_only_the_pairs_that_the_server_takes(table, http):
    def fits(rule_set, payout_table):
        return http.get(f"/v1/tables/{rule_set}", params={"payout_table": payout_table}).is_success

    names = [entry["name"] for entry in http.get("/v1/catalog").json()["payout_tables"]]
    table.button("Rules").click()
    for rule_set in "mini", "example.two-balls", "european", "example.money-wheel", "no-zero":
        table.page.locator("#rule-set").select_option(rule_set)
        fitting = [name for name in names if fits(rule_set, name)]
        assert fitting != names
        expect(table.page.locator("#payout-table option")).to_have_text(fitting)

    table.fail_once("/v1/validate")
    table.page.locator("#rule-set").select_option("french")
    expect(table.page.get_by_role("alert")).to_have_text(
        "Other payout tables could not be listed. The server gave no answer."
    )
    table.button("Change table").click()
    expect(table.page.locator("#table-description strong")).to_contain_text("french")


def test_a_refused_bet_of_several_chips_says_how_many_they_are(table):
    table.change_table("example.house")
    table.button("Nassa").click()
    expect(table.notice).to_have_text(
        "A bet on Nassa is 5 chips of 5. Player 1 would have 25 on the felt, and the most is 15 counters."
    )
    table.change_table("european")
    table.seat("Player 1", box=40)
    table.choose(counters=5)
    table.button("Voisins").click()
    expect(table.notice).to_have_text(
        "A bet on Voisins is 9 chips of 5. That takes 45 counters, and Player 1 has 20 counters."
    )


def test_the_racetrack_shows_and_places_named_bets_and_neighbours(table):
    expect(table.page.locator("#racetrack")).to_be_hidden()
    table.change_table("french")
    table.choose(counters=1)
    voisins = {"0-2-3", "4-7", "12-15", "18-21", "19-22", "25-26-28-29", "32-35"}
    table.button("Voisins").hover()
    assert table.positions(".outline") == voisins
    table.button("Voisins").click()
    expect(table.stacks).to_have_count(7)
    assert table.positions(".stack") == voisins

    # By keyboard, and across the wheel's start.
    table.page.locator("#reach").select_option("1")
    table.button("0 and neighbours").press("ArrowLeft")
    assert table.lit() == {"3", "26", "0"}
    table.page.keyboard.press("Enter")
    expect(table.notice).to_have_text("Player 1 puts 3 counters on 26 and its 2 neighbours: 3, 26 and 0.")

    table.spin("no-spin")
    table.page.reload()
    expect(table.stacks).to_have_count(10)
    table.spin("0")
    # Two counters at 11:1 and one at 35:1, less the other nine.
    table.expect_balances("1,048", "1,000", "1,000", bank="952")


def test_a_named_bets_label_is_in_the_middle_of_its_button(table):
    table.change_table("european")
    above, below = table.button("Tiers").evaluate(
        """button => {
            const label = new Range();
            label.selectNode(button.firstChild);
            const [inner, outer] = [label, button].map(part => part.getBoundingClientRect());
            return [inner.top - outer.top, outer.bottom - inner.bottom];
        }"""
    )
    assert above == pytest.approx(below, abs=2)


def test_a_table_with_no_bets_on_lines_does_not_suggest_them(table):
    expect(table.notice).to_have_text("Put a chip on a cell, a line or a corner.")
    table.change_table("example.boule")
    expect(table.notice).to_have_text("Put a chip on a cell.")
    table.click("4", "5")
    expect(table.notice).to_have_text("There is no bet there. Put the chip on a cell.")


def test_an_operators_rail_is_marked_and_a_spot_with_no_cell_has_a_button(table):
    table.change_table("test.letters")
    first, last = table.cell("G").bounding_box(), table.cell("L").bounding_box()
    rail = table.page.locator("#felt g:has(> .rail)").bounding_box()
    assert rail["y"] + rail["height"] / 2 == pytest.approx(first["y"] + first["height"], abs=2)
    assert rail["height"] < 10
    assert rail["x"] <= first["x"] < last["x"] < rail["x"] + rail["width"]
    expect(table.page.locator("#rail-note")).to_be_visible()

    table.button("Vowels").click()
    assert table.lit() == {"A", "E", "I"}
    expect(table.page.locator("#lying .wager")).to_have_text(["Player 1: 10 on Vowels"])
    expect(table.button("Vowels").locator(".staked")).to_have_text("10")
    table.spin("E")
    table.expect_balances("1,030", "1,000", "1,000", bank="970")


def test_a_bet_with_no_cell_marks_its_numbers_until_it_is_taken_back(table):
    table.change_table("example.house")
    table.button("Snake").click()
    expect(table.page.locator("#felt .mark.seat-1")).to_have_count(12)
    assert table.positions(".mark") == set(map(str, [1, 5, 9, 12, 14, 16, 19, 23, 27, 30, 32, 34]))
    table.button("Undo").click()
    expect(table.page.locator("#felt .mark")).to_have_count(0)


def test_limits_are_shown_and_explained_as_they_bite(table):
    table.change_table("test.letters")
    expect(table.page.locator("#limits dd")).to_have_text(["4", "50", "80", "2", "100"])
    expect(table.page.locator("#chips .chip")).to_have_text(["2", "10", "20", "50"])

    short = "Player 1 has 2 on A, and needs 4 counters there."
    table.bet("A", counters=2)
    expect(table.notice).to_contain_text(short)
    table.spin_button.click()
    expect(table.notice).to_have_text(short)
    expect(table.call).to_have_text("Place your bets")

    table.bet("A", counters=10)
    expect(table.notice).to_contain_text("A player wins at most 100 counters in a round.")
    table.bet("black", counters=50)
    table.click("black")
    expect(table.notice).to_have_text(
        "Player 1 would have 100 on Black <b>letters</b>, and the most is 50 counters."
    )
    table.click("red")
    expect(table.notice).to_have_text("Player 1 would have 112 on the felt, and the most is 80 counters.")

    table.spin("A")
    # Twelve at 11:1 would win 132, and Black loses 50.
    expect(table.result).to_have_text(
        "A red. Player 1 wins 50. A player wins at most 100 counters in a round."
    )


@pytest.mark.parametrize("motion", ["reduce", "no-preference"])
def test_drawn_boosts_light_up_before_the_ball_lands_and_are_settled(open_table, motion):
    table = open_table(reduced_motion=motion)
    table.change_table("european", "multiplier-drawn")
    table.bet("7", counters=1)
    table.hold_animations()
    with table.page.expect_response("**/v1/spin") as drawn:
        table.spin_button.click()
    boosts = drawn.value.json()["boosts"]

    expect(table.notice).to_contain_text("Boosted: ")
    expect(table.call).to_have_text("No more bets")
    expect(table.page.locator("#hub")).to_have_text("")
    assert table.positions(".boosted") == set(boosts) != set()
    assert sorted(table.page.locator("#felt .boost").all_text_contents()) == sorted(boosts.values())
    with table.page.expect_request("**/v1/settle") as settling:
        table.finish_animations()
    assert settling.value.post_data_json["boosts"] == boosts


def test_boosts_are_explained_and_the_chips_fit_the_bank_and_the_limits(table):
    table.button("Rules").click()
    table.page.locator("#rule-set").select_option("european")
    table.page.locator("#payout-table").select_option("multiplier-drawn")
    expect(table.page.locator("#payout-table-note")).to_have_text(
        "A single number pays 29:1. A spin may boost some numbers, which then pay more: up to 500:1."
    )
    table.button("Change table").press("Enter")
    expect(table.notice).to_contain_text("The chip is now 1 counter.")
    table.click("17")
    expect(table.notice).to_contain_text("puts 1 counter on 17")

    table.change_table("example.house")
    expect(table.page.locator("#chips .chip")).to_have_text(["1", "5", "10"])


def test_the_usual_chip_is_taken_on_every_spot_whatever_the_limits(table, http):
    tables = [{"rule_set": name} for name in ("example.shared-boosts", "example.two-balls", "test.crowded")]
    awkward = [{"min": 700, "max": 700}, {"max": 30}, {"step": 300, "inside_min": 2000}, {"total_max": 250}]
    tables += [{"rule_set": "mini", "limits": limits} for limits in awkward]
    for names in tables:
        description = http.post("/v1/describe", json={"table": names}).json()
        chips = table.page.evaluate(
            """async description => {
                const { Table } = await import("./static/game/table.js");
                const { chipSet } = await import("./static/game/chip-set.js");
                return chipSet({ table: new Table(JSON.parse(description)), ledger: { share: 100000 } });
            }""",
            json.dumps(description),
        )
        for stake in chips["values"]:
            positions = [spot["position"] for spot in description["spots"]]
            bets = [{"player": position, "position": position, "stake": stake} for position in positions]
            slip = {"table": names, "bets": bets, "open": stake != chips["usual"]}
            checks = http.post("/v1/validate", json=slip).json()["checks"]
            taken = ["violation" not in check and check["max_payout"] - stake <= 100_000 for check in checks]
            assert all(taken) if stake == chips["usual"] else any(taken), (names, stake)
