"""Money wheels, two balls and shared boosts. The amounts are worked out from the example files' prices."""

import hmac
import math
from collections import Counter

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.browser

BIG_SIX = {"1": 24, "2": 15, "5": 7, "10": 4, "20": 2, "joker": 1, "logo": 1}


def choices(seed, nonce, bound):
    """The first choices below `bound` of a seeded draw, by the published scheme."""
    block = hmac.digest(seed["server_seed"].encode(), f"{seed['client_seed']}:{nonce}:0".encode(), "sha256")
    return [int.from_bytes(block[at : at + 4]) * bound >> 32 for at in (0, 4)]


def centre(locator):
    box = locator.bounding_box()
    return complex(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)


def pocket_towards(table, part):
    """The pocket of the segment that is seen in the direction of a pointer or a ball."""
    hub = centre(table.page.locator("#wheel"))
    direction = centre(part) - hub
    point = (
        hub
        + direction
        / abs(direction)
        * 0.33
        * table.page.locator("#wheel > circle").first.bounding_box()["width"]
    )
    return table.page.evaluate(
        "([x, y]) => document.elementFromPoint(x, y).closest('[data-pocket]').dataset.pocket",
        [point.real, point.imag],
    )


def reveal(table):
    table.button("Reveal the seed and check them").click()
    return table.page.locator("#revealed summary").first


def test_a_money_wheel_shows_its_segments_and_chances_and_stops_on_the_drawn_pocket(table):
    table.change_table("example.money-wheel")
    fills = table.page.locator("#pockets path").evaluate_all(
        "all => all.map(one => getComputedStyle(one).fill)"
    )
    assert sorted(Counter(fills).values()) == sorted(BIG_SIX.values())
    assert Counter(fills)["rgb(242, 194, 48)"] == 24
    assert Counter(table.page.locator("#pocket-labels text").all_text_contents()) == BIG_SIX
    # Dark on yellow, and light on black.
    expect(table.page.locator('#pocket-labels [data-pocket="1"] text').first).to_have_css(
        "fill", "rgb(20, 15, 10)"
    )
    expect(table.page.locator('#pocket-labels [data-pocket="joker"] text')).to_have_css(
        "fill", "rgb(255, 255, 255)"
    )
    expect(table.page.locator('.cell[data-position="2"] .caption')).to_have_text(
        ["2 pays 2:1", "chance 15 in 54"]
    )
    expect(table.page.locator("#forced option")).to_have_count(2 + len(BIG_SIX))

    table.bet("logo")
    table.spin("logo")
    expect(table.result).to_have_text("logo. Player 1 wins 200.")
    seed = table.saved_game()["seed"]
    for nonce in range(2):
        table.spin("")
        drawn = list(Counter(BIG_SIX).elements())[choices(seed, nonce, 54)[0]]
        expect(table.page.locator("#hub")).to_have_text(drawn)
        table.page.locator("#wheel").scroll_into_view_if_needed()
        assert pocket_towards(table, table.page.locator(".pointer")) == drawn
    expect(reveal(table)).to_have_text("example.money-wheel: 2 of 2 verified")


def test_two_balls_land_are_marked_and_have_two_prices(table):
    table.change_table("example.two-balls")
    for position, price in {
        "17": "17:1 with one ball, 34:1 with both",
        "red": "3:1 if both balls land on it",
        "any-pair": "35:1 if both balls share a pocket",
    }.items():
        table.bet(position, counters=1)
        expect(table.notice).to_contain_text(f"which pays {price}.")
        expect(table.page.locator("#prices")).to_contain_text(price)
    table.bet("17", "20", counters=1)
    table.button("Orphelins").click()
    table.spin("20+17")

    # 17 + 16 - 2, and the orphans win 8 + 16 and lose 3.
    expect(table.result).to_have_text("20 black and 17 black. Player 1 wins 52.")
    expect(table.payouts).to_have_text(
        [
            "Player 1: 17 pays 18 at 17:1",
            "Player 1: 17-20 pays 17 at 16:1 with both balls",
            "Player 1: Orphelins pays 26 on 14-17 at 8:1 and on 17-20 at 16:1 with both balls",
        ]
    )
    assert table.positions(".winner") == {"17", "20"}
    table.page.reload()
    balls = table.page.locator(".ball")
    expect(balls).to_have_count(2)
    table.page.locator("#wheel").scroll_into_view_if_needed()
    assert [pocket_towards(table, ball) for ball in balls.all()] == ["20", "17"]

    table.spin("5+5")
    first, second = balls.all()
    assert abs(centre(first) - centre(second)) >= math.floor(first.bounding_box()["width"]) - 1
    table.spin("+9")
    expect(table.page.locator("#hub text").last).to_have_text("9")

    seed = table.saved_game()["seed"]
    table.spin("")
    expect(table.page.locator("#hub text")).to_have_text([str(pocket) for pocket in choices(seed, 0, 37)])
    expect(reveal(table)).to_have_text("example.two-balls: 1 of 1 verified")


def test_a_win_names_the_boost_that_it_shared(table):
    table.seat("Player 1", box=20_000)
    table.change_table("example.shared-boosts")
    expect(table.page.locator("#boost-note")).to_have_text(
        "Each spin boosts 1 to 5 of the numbers. A chip on one alone then pays 49:1 to 499:1. "
        "Splits, streets, trios, corners and lines that cover a boosted number get a share of its boost."
    )
    for cells in ("5",), ("4", "dozen-1"), ("red",):
        table.bet(*cells, counters=1)
    table.button("Tiers").click()

    def boost_five(route):
        route.fulfill(json=route.fetch().json() | {"boosts": {"5": "499:1"}})

    table.page.route("**/v1/spin", boost_five, times=1)
    table.spin("5")
    expect(table.payouts).to_have_text(
        [
            "Player 1: 5 pays 500 at 499:1, boosted",
            "Player 1: 4-5-6 pays 166.66 at 497:3, sharing the 499:1 boost on 5",
            "Player 1: Red pays 2 at 1:1",
            "Player 1: Tiers pays 250 on 5-8 at 249:1, sharing the 499:1 boost on 5",
        ]
    )

    # The staged spin took its boosts from an unseeded draw, so only this one has a proof.
    table.spin("")
    expect(reveal(table)).to_have_text("example.shared-boosts: 1 of 1 verified")
    expect(table.page.locator("#revealed td").nth(2)).to_contain_text("Boosted: ")
