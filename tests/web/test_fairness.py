"""Provably fair spins, checked here a second time from the published scheme."""

import hashlib
import hmac
import json
from pathlib import Path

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
    expect(table.page.locator("#seed-status")).to_have_text("")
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


def test_with_no_web_crypto_the_table_plays_and_says_that_it_cannot_prove(open_table, server):
    table = open_table(f"http://{INSECURE_HOST}:{server.http_port}")
    assert table.page.evaluate("crypto.subtle") is None
    expect(table.page.locator("#insecure")).to_contain_text("only to pages on HTTPS or localhost")
    expect(table.page.locator("#insecure")).to_be_visible()
    expect(table.button(REVEAL)).to_be_hidden()
    expect(table.page.locator("#pledge")).to_be_hidden()
    table.bet("17")
    with table.page.expect_request("**/v1/spin") as drawn:
        table.spin("")
    assert "seeds" not in drawn.value.post_data_json
    table.page.reload()
    expect(table.page.locator("#history li")).to_have_count(1)

    # A game from a secure page keeps its proofs, for when it is opened on one again.
    file = Path(__file__).with_name("saved-game-1.0.0.json")
    table.open_file(file)
    table.spin("")
    expect(table.page.locator("#insecure")).to_be_visible()
    assert table.saved_game()["revealed"][-1] == json.loads(file.read_text())["revealed"][-1]


def test_opening_a_file_reveals_the_seed_and_keeps_the_later_proofs(table, tmp_path):
    file, summaries = tmp_path / "game.json", table.page.locator("#revealed summary")
    table.change_table("mini")
    table.spin("")
    file.write_text(table.stored())
    for spins in 1, 3:
        for _ in range(spins):
            table.spin("")
        table.button(REVEAL).click()
    table.spin("")
    last_seed = table.saved_game()["seed"]["server_seed"]

    table.open_file(file)
    expect(summaries).to_have_text([f"mini: {count} of {count} verified" for count in (1, 3, 2)])
    expect(table.page.locator("#revealed")).to_contain_text(last_seed)


def test_a_round_with_only_a_boost_staged_has_no_proof(table):
    table.change_table("european", "multiplier")
    table.page.locator("#boosted").select_option("7")
    table.spin("")
    expect(table.page.locator("#nonce")).to_have_text("0")
    expect(table.button(REVEAL)).to_be_disabled()


def test_a_seed_that_was_refused_in_mid_spin_is_never_shown_as_in_use(open_table):
    table = open_table(reduced_motion="no-preference")
    status, field = table.page.locator("#seed-status"), table.page.get_by_label("Your seed")
    in_use = field.input_value()
    table.hold_animations()
    table.start_spin("")
    field.fill("mine")
    field.press("Enter")
    expect(status).to_have_text("The round must be finished first.")
    table.finish_animations()
    expect(status).to_have_text("Press Set to use this seed.")
    expect(field).to_have_value("mine")

    table.start_spin("")
    expect(field).to_have_value(in_use)
    expect(status).to_have_text("")


def test_a_seed_that_is_too_long_is_left_whole_and_the_limit_is_said(table):
    status, field = table.page.locator("#seed-status"), table.page.get_by_label("Your seed")
    too_long = "A seed has at most 128 characters, and this one has 140."
    field.fill("x" * 140)
    expect(status).to_have_text(too_long)
    field.press("Enter")
    table.bet("red")
    expect(status).to_have_text(too_long)
    assert "x" not in table.saved_game()["seed"]["client_seed"]

    field.fill("🎲" * 128)
    field.press("Enter")
    table.spin("")
    table.button(REVEAL).click()
    expect(table.page.locator("#revealed samp")).to_have_text("🎲" * 128)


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
