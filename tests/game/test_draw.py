"""How words become a pocket and boosts."""

import hmac
import math
from collections import Counter
from itertools import islice

import pytest

from croupier import Seeds, Table, load_catalog
from croupier.game.table.cache import TableCache
from croupier.game.table.draw import below, draw_spin_and_boosts, seeded_words, words_of_each_draw
from tests.support.plain_draw import seeded_draw
from tests.support.sheets import EVERY_GAME, table_named

WORD = 2**32


@pytest.fixture(scope="module")
def table():
    return TableCache(load_catalog()).find(Table("european", "multiplier-drawn"))


def word_for(choice, bound):
    """One in the middle of the choice's share."""
    return (2 * choice + 1) * WORD // (2 * bound)


def test_on_37_pockets_seven_words_are_discarded_and_that_leaves_equal_shares():
    # Only the first word of a pocket's share can leave a remainder below 37.
    firsts = [-(-pocket * WORD // 37) for pocket in range(38)]
    shares, discarded = set(), 0
    for pocket in range(37):
        words = iter([firsts[pocket], firsts[pocket] + 1])
        assert below(37, words) == pocket
        is_discarded = next(words, None) is None
        shares.add(firsts[pocket + 1] - firsts[pocket] - is_discarded)
        discarded += is_discarded
    assert (discarded, shares) == (7, {WORD // 37})


@pytest.mark.parametrize(("remainder", "is_kept"), [(0, False), (6, False), (7, True)])
def test_a_discarded_word_gives_way_to_the_next(remainder, is_kept):
    word = remainder * pow(37, -1, WORD) % WORD
    assert below(37, iter([word, word, WORD - 1])) == (word * 37 // WORD if is_kept else 36)


@pytest.mark.parametrize("client_seed", ["", "Zoë: 100%d", "🎲" * 128])
def test_the_words_are_those_of_the_standard_librarys_hmac(client_seed):
    for length in range(32, 65):
        key = bytes(range(127 - length, 127))
        for nonce in 0, 2**53 - 1:
            words = seeded_words(Seeds(key.decode(), client_seed, nonce))
            blocks = (hmac.digest(key, f"{client_seed}:{nonce}:{n}".encode(), "sha256") for n in range(11))
            assert b"".join(word.to_bytes(4, "big") for word in islice(words, 88)) == b"".join(blocks)


@pytest.mark.parametrize(
    ("server_seed", "client_seed", "pockets"),
    [
        ("18e93f4a7b5b58d2569765766d1b6c3296bbd8430d6f20249044d72f14720159", "bb62964774", {1: "28"}),
        ("f7b51b19a4563681f2c1e00ef747884a", "94ffb08138facf8cffa9c376d703aaed", {0: "33", 1: "6", 2: "22"}),
    ],
)
def test_the_model_draws_the_pockets_of_public_verifiers(server_seed, client_seed, pockets):
    for nonce, pocket in pockets.items():
        assert seeded_draw(EVERY_GAME["european"], server_seed, client_seed, nonce) == (pocket, {})


@pytest.mark.parametrize("name", EVERY_GAME)
def test_every_preset_and_example_draws_as_the_model_does(engine, name):
    for nonce in range(20):
        seeds = {"server_seed": "s" * 32, "client_seed": name, "nonce": nonce}
        drawn = engine.call("DrawSpin", {"table": table_named(name), "seeds": seeds})
        assert (drawn["spin"], drawn["boosts"]) == seeded_draw(EVERY_GAME[name], **seeds)


@pytest.mark.parametrize("first", [0, 5])
def test_a_run_of_seeded_draws_counts_up_from_its_first_nonce(first):
    run = islice(words_of_each_draw(Seeds("s" * 32, "ann", first)), 3)
    blocks = [hmac.digest(b"s" * 32, b"ann:%d:0" % (first + step), "sha256") for step in range(3)]
    assert [next(words).to_bytes(4, "big") for words in run] == [block[:4] for block in blocks]


def test_a_run_without_seeds_never_repeats_its_words():
    run = islice(words_of_each_draw(None), 20)
    assert len({tuple(islice(words, 4)) for words in run}) == 20


def test_the_order_of_the_choices(table):
    choices = [(28, 37), (2, 5), (3, 37), (59, 100), (3, 36), (60, 100), (34, 35), (99, 100)]
    words = iter([0, *(word_for(*choice) for choice in choices)])
    spin, boosts = draw_spin_and_boosts(table, words)
    assert (spin.text, boosts) == ("28", {"3": "49:1", "4": "99:1", "36": "499:1"})


def test_boosts_come_as_often_as_the_plan_says(table):
    draws = [draw_spin_and_boosts(table, seeded_words(Seeds("s" * 32, "", nonce))) for nonce in range(20_000)]
    odds = {"49:1": 60, "99:1": 22, "199:1": 9, "299:1": 4, "399:1": 3, "499:1": 2}
    pockets = dict.fromkeys(map(str, range(37)), 1)
    for seen, weights in [
        (Counter(spin.text for spin, _ in draws), pockets),
        (Counter(len(boosts) for _, boosts in draws), dict.fromkeys(range(1, 6), 1)),
        (Counter(pocket for _, boosts in draws for pocket in boosts), pockets),
        (Counter(price for _, boosts in draws for price in boosts.values()), odds),
        (Counter(spin.text in boosts for spin, boosts in draws), {True: 3, False: 34}),
    ]:
        assert seen.keys() == weights.keys()
        for value, weight in weights.items():
            expected = seen.total() * weight / sum(weights.values())
            assert abs(seen[value] - expected) < 4 * math.sqrt(expected), value
