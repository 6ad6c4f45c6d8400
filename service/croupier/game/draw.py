"""Chooses a pocket and boosts from a stream of random words. Players verify this, so it never changes."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from hashlib import sha256
from itertools import accumulate, count
from struct import Struct

from croupier.game.errors import refusal
from croupier.game.messages.requests import Seeds
from croupier.game.messages.sizes import MAX_EXACT_NUMBER, MAX_NAME_LENGTH
from croupier.game.table.terms import Terms

Words = Iterator[int]
"""An endless stream of uniform 32-bit numbers."""

words_in = Struct(">8I").unpack
"""The eight words of a block of 32 bytes."""

_WORD = 2**32
_KEY_BYTES = 64
_INNER_PAD, _OUTER_PAD = (bytes(byte ^ pad for byte in range(256)) for pad in (0x36, 0x5C))
# Never allow more: HMAC replaces a longer key with its SHA-256, which is the published commitment.
_SERVER_SEED = re.compile(r"[!-~]{32,64}")


def draw(terms: Terms, words: Words) -> tuple[str, dict[str, str]]:
    """The pocket, and the odds of each boosted one."""
    pockets, plan = terms.wheel.pockets, terms.payouts.boost_plan
    spin, boosts = draw_pocket(terms, words), {}
    if plan:
        unboosted, odds_weights = list(pockets), [each.weight for each in plan.odds]
        for _ in range(plan.counts[_by_weight([each.weight for each in plan.counts], words)].count):
            pocket = unboosted.pop(below(len(unboosted), words))
            boosts[pocket] = plan.odds[_by_weight(odds_weights, words)].odds
    return spin, boosts


def draw_pocket(terms: Terms, words: Words) -> str:
    """The first step of a draw, so boosts never change it."""
    pockets = terms.wheel.pockets
    return pockets[below(len(pockets), words)]


def below(bound: int, words: Words) -> int:
    while True:
        choice, remainder = divmod(next(words) * bound, _WORD)
        if remainder >= _WORD % bound:  # The few other words would favour some choices.
            return choice


def _by_weight(weights: Sequence[int], words: Words) -> int:
    return bisect_right(list(accumulate(weights)), below(sum(weights), words))


def seeded_words(seeds: Seeds) -> Words:
    return next(seeded_series(seeds))


def seeded_series(first: Seeds) -> Iterator[Words]:
    """The words of a draw with these checked seeds, then of one with the next nonce, and so on."""
    # HMAC as RFC 2104 defines it, keyed once. The hmac module's wrappers make a long series 30% slower.
    key = first.server_seed.encode().ljust(_KEY_BYTES, b"\0")
    new_inner = sha256(key.translate(_INNER_PAD) + f"{first.client_seed or ''}:".encode()).copy
    new_outer = sha256(key.translate(_OUTER_PAD)).copy

    def words(nonce: int) -> Words:
        block = 0
        while True:  # With `count` and `yield from`, it is 7% slower.
            inner, outer = new_inner(), new_outer()
            inner.update(b"%d:%d" % (nonce, block))
            outer.update(inner.digest())
            for word in words_in(outer.digest()):  # noqa: UP028
                yield word
            block += 1

    return map(words, count(first.nonce or 0))


def commitment_to(seeds: Seeds) -> str:
    return sha256(seeds.server_seed.encode()).hexdigest()


def check_seeds(seeds: Seeds) -> None:
    """No message may echo the server seed."""
    if not _SERVER_SEED.fullmatch(seeds.server_seed):
        raise refusal("seeds.server_seed", "MALFORMED", "A server seed is 32 to 64 visible ASCII characters.")
    if len(seeds.client_seed or "") > MAX_NAME_LENGTH:
        raise refusal(
            "seeds.client_seed", "MALFORMED", f"A client seed is at most {MAX_NAME_LENGTH} characters."
        )
    if seeds.nonce is None or not 0 <= seeds.nonce <= MAX_EXACT_NUMBER:
        raise refusal("seeds.nonce", "MALFORMED", "A nonce is required, from 0 to 2^53 - 1.")
