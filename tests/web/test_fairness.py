"""Provably fair spins, checked here a second time from the published scheme."""

import hashlib
import hmac
import json

import pytest
from playwright.sync_api import expect

from tests.web.table_page import INSECURE_HOST

pytestmark = pytest.mark.browser

REVEAL = "Reveal the seed and check them"


def single_zero_pocket(server_seed, client_seed, nonce):
    block = hmac.digest(server_seed.encode(), f"{client_seed}:{nonce}:0".encode(), "sha256")
    return str(int.from_bytes(block[:4]) * 37 >> 32)


def test_spins_follow_from_the_commitment_and_the_players_seed(table):
    table.change_table("european")
    commitment = table.page.locator("#commitment").text_content()
    table.page.get_by_label("Your seed").fill("<i>é</i>")
    table.button("Set").click()
    table.spin("")
    table.spin("5")
    table.spin("")
    third, _, first = table.page.locator("#history li").all_text_contents()
    server_seed = table.saved_game()["seed"]["server_seed"]
    assert server_seed not in table.page.content()

    table.bet("red")
    table.button(REVEAL).click()
    expect(table.page.locator("#seed-status")).to_contain_text("Spin first, or take them back.")
    table.button("Undo").click()
    table.button(REVEAL).click()

    expect(table.page.locator("#revealed code")).to_have_text(
        ["european", "standard", server_seed, commitment]
    )
    expect(table.page.locator("#revealed td")).to_have_text(
        ["0", "<i>é</i>", first, "✓ verified", "1", "<i>é</i>", third, "✓ verified"]
    )
    assert hashlib.sha256(server_seed.encode()).hexdigest() == commitment
    assert [first, third] == [single_zero_pocket(server_seed, "<i>é</i>", nonce) for nonce in (0, 1)]
    expect(table.page.locator("#commitment")).not_to_have_text(commitment)


def test_a_server_that_does_not_draw_from_the_seeds_is_caught(table):
    def cheat(route):
        draw = route.fetch().json()
        route.fulfill(body=json.dumps(draw | {"spin": "1" if draw["spin"] == "0" else "0"}))

    table.spin("")
    table.page.route("**/v1/spin", cheat, times=1)
    table.spin("")
    # Leaving the table reveals its seed, and the check does not need the table.
    table.change_table("mini")
    expect(table.page.locator("#revealed summary")).to_have_text("milton-bradley-1939: 1 of 2 verified")
    expect(table.page.locator("#revealed tr.problem")).to_contain_text("differs")


def test_an_insecure_origin_plays_and_says_that_it_cannot_prove(open_table, server):
    table = open_table(f"http://{INSECURE_HOST}:{server.http_port}")
    expect(table.page.locator("#insecure")).to_contain_text("only to pages on HTTPS or localhost")
    expect(table.page.locator("#insecure")).to_be_visible()
    expect(table.button(REVEAL)).to_be_hidden()
    table.bet("17")
    table.spin("")
    table.page.reload()
    expect(table.page.locator("#history li")).to_have_count(1)


def test_the_panel_keeps_up_with_the_seed_and_a_copied_proof_holds(table, http):
    status, field = table.page.locator("#seed-status"), table.page.get_by_label("Your seed")
    table.change_table("european", "multiplier-drawn")
    field.fill("")
    table.button("Set").click()
    expect(status).to_have_text("Your seed is now empty.")
    field.fill(" two  spaces")
    expect(status).to_have_text("Press Set to use this seed.")
    field.press("Enter")
    expect(status).to_have_text("Your seed is set.")
    table.spin("")
    table.change_table("mini")
    expect(status).to_have_text("There is a new commitment, and with it a new seed of yours.")

    expect(table.page.locator("#revealed")).to_contain_text("payout table multiplier-drawn")
    assert table.page.locator("#revealed samp").inner_text() == " two  spaces"
    table.button("Copy the proof").click()
    expect(table.button("Copied")).to_be_visible()
    proof = json.loads(table.page.evaluate("navigator.clipboard.readText()"))
    (spin,) = proof["spins"]
    request = {
        "table": {name: proof[name] for name in ("rule_set", "payout_table")},
        "seeds": {
            "server_seed": proof["server_seed"],
            "client_seed": spin["client_seed"],
            "nonce": spin["nonce"],
        },
    }
    drawn = http.post("/v1/spin", json=request).json()
    assert (drawn["spin"], drawn["boosts"]) == (spin["spin"], spin["boosts"])
