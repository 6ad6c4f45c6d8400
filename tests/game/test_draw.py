"""How words become a pocket and boosts."""

import hmac
import math
from collections import Counter
from itertools import islice

import pytest

from croupier import Seeds, Table, load_catalog
from croupier.game.draw import below, draw, seeded_words
from croupier.game.tables import Tables

WORD = 2**32
TABLE = Tables(load_catalog()).find(Table("european", "multiplier-drawn"))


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


def test_the_order_of_the_choices():
    choices = [(28, 37), (2, 5), (3, 37), (59, 100), (3, 36), (60, 100), (34, 35), (99, 100)]
    words = iter([0, *(word_for(*choice) for choice in choices)])
    spin, boosts = draw(TABLE, words)
    assert (spin.text, boosts) == ("28", {"3": "49:1", "4": "99:1", "36": "499:1"})


def test_boosts_come_as_often_as_the_plan_says():
    draws = [draw(TABLE, seeded_words(Seeds("s" * 32, "", nonce))) for nonce in range(20_000)]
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
