"""Under a boost plan, the page sends only boosts that the plan can draw."""

import json
from pathlib import Path

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.browser

# As the page of commit ef15ed8 wrote it. 17 has come up, unpaid, with a sixth boost staged on it at 500:1.
# North has 1 on 17, and South has 5 on red and a prisoner of 5 on black.
STAGED_BOOST = Path(__file__).with_name("saved-game-staged-boost.json").read_text()
CHANGED = (
    "It has not been paid yet. This table cannot draw the staged boosts, and uses the nearest that it can."
)
FIVE = dict.fromkeys(["1", "2", "3", "4", "36"], "49:1")


def stage(table, *, drawn, boosted, result):
    """Spins with the server's draw fixed at 36 and `drawn`, and returns the boosts that were settled."""

    def fix(route):
        route.fulfill(json=route.fetch().json() | {"spin": "36", "boosts": drawn})

    table.page.route("**/v1/spin", fix, times=1)
    table.page.locator("#boosted").select_option(boosted)
    with table.page.expect_response("**/v1/settle") as settled:
        table.spin(result)
    assert settled.value.ok, settled.value.text()
    return settled.value.request.post_data_json["boosts"]


def test_a_staged_boost_has_the_plans_longest_odds_and_leaves_no_more_than_it_draws(table):
    table.seat("Player 1", box=4000)
    table.change_table("european", "multiplier-drawn")
    expect(table.page.locator('#boosted [value="7"]')).to_have_text("7 at 499:1")
    table.bet("7", counters=1)
    assert stage(table, drawn={"1": "99:1"}, boosted="7", result="7") == {"1": "99:1", "7": "499:1"}
    table.expect_balances("2,499", bank="1,501")

    assert stage(table, drawn=FIVE, boosted="2", result="7") == FIVE | {"2": "499:1"}
    boosts = stage(table, drawn=FIVE, boosted="7", result="")
    assert (len(boosts), boosts["7"], boosts["36"]) == (5, "499:1", "49:1")
    assert table.saved_game()["seed"]["spins"] == []


def test_a_plan_with_gaps_gets_a_number_of_boosts_that_it_lists(table):
    table.change_table("european", "test.uneven")
    assert stage(table, drawn={}, boosted="", result="7") == {}
    boosts = stage(table, drawn={}, boosted="7", result="0")
    assert (len(boosts), boosts["7"], "0" in boosts) == (3, "99:1", False)
    assert stage(table, drawn={}, boosted="7", result="no-spin") == {}


@pytest.mark.parametrize(
    ("spin", "news", "north", "south", "bank"),
    [
        ("17", f"17 black. {CHANGED} So 17 gets 499:1 in place of 500:1.", "2,499", "1,995", "1,506"),
        ("1", f"1 red. {CHANGED} That changes no payout.", "1,999", "2,000", "2,001"),
    ],
)
def test_a_saved_boost_that_the_plan_cannot_draw_is_explained_and_the_result_stands(
    table, spin, news, north, south, bank
):
    table.load(STAGED_BOOST.replace('"spin":"17"', f'"spin":"{spin}"'))
    expect(table.result).to_have_text(news)
    table.expect_balances("1,999", "1,990", bank="2,000", felt="11")
    assert table.saved_game()["draw"]["boosts"] == json.loads(STAGED_BOOST)["draw"]["boosts"]

    table.button("Pay the result").click()
    table.expect_balances(north, south, bank=bank)
    table.bet("red", counters=1)
