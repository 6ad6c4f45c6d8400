"""Chooses a spin and its boosts from a stream of random words. Players verify this, so it never changes."""

import hmac
import os
import re
import struct
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from hashlib import sha256
from itertools import accumulate, count, repeat

from croupier.game.table.compiled import CompiledTable
from croupier.game.table.spin import Spin
from croupier.messages.errors import refusal
from croupier.messages.requests import Seeds
from croupier.messages.sizes import MAX_EXACT_NUMBER, MAX_NAME_LENGTH

Words = Iterator[int]
"""An endless stream of uniform 32-bit numbers."""

_WORD = 2**32
# Never allow more: HMAC replaces a longer key with its SHA-256, which is the published commitment.
_SERVER_SEED = re.compile(r"[!-~]{32,64}")


def draw_spin_and_boosts(table: CompiledTable, words: Words) -> tuple[Spin, dict[str, str]]:
    """The spin, and the odds of each boosted pocket."""
    spin, boosts = draw_spin(table, words), {}
    if plan := table.payouts.boost_plan:
        unboosted = list(table.felt.wheel.pockets)
        for _ in range(plan.counts[_by_weight((each.weight for each in plan.counts), words)].count):
            pocket = unboosted.pop(below(len(unboosted), words))
            boosts[pocket] = plan.odds[_by_weight((each.weight for each in plan.odds), words)].odds
    return spin, boosts


def draw_spin(table: CompiledTable, words: Words) -> Spin:
    """The first step of a draw, so boosts never change it."""
    segments = table.felt.wheel.by_weight
    return Spin.of([segments[below(len(segments), words)] for _ in range(table.spins.balls)])


def below(bound: int, words: Words) -> int:
    while True:
        choice, remainder = divmod(next(words) * bound, _WORD)
        if remainder >= _WORD % bound:  # The few other words would favour some choices.
            return choice


def _by_weight(weights: Iterable[int], words: Words) -> int:
    shares_end_at = list(accumulate(weights))
    return bisect_right(shares_end_at, below(shares_end_at[-1], words))


def words_in(blocks: Iterable[bytes]) -> Words:
    """Each block has 32 bytes."""
    for block in blocks:
        yield from struct.unpack(">8I", block)


def seeded_words(seeds: Seeds) -> Words:
    key, start = seeds.server_seed.encode(), f"{seeds.client_seed or ''}:{seeds.nonce}"
    return words_in(hmac.digest(key, f"{start}:{block}".encode(), "sha256") for block in count())


def commitment_to(seeds: Seeds) -> str:
    return sha256(seeds.server_seed.encode()).hexdigest()


def check_seeds(seeds: Seeds) -> None:
    """No message may echo the server seed."""
    if not _SERVER_SEED.fullmatch(seeds.server_seed):
        raise refusal("seeds.server_seed", "MALFORMED", "A server seed is 32 to 64 visible ASCII characters.")
    if len(seeds.client_seed or "") > MAX_NAME_LENGTH:
        message = f"A client seed is at most {MAX_NAME_LENGTH} characters."
        raise refusal("seeds.client_seed", "MALFORMED", message)
    if seeds.nonce is None or not 0 <= seeds.nonce <= MAX_EXACT_NUMBER:
        raise refusal("seeds.nonce", "MALFORMED", "A nonce is required, from 0 to 2^53 - 1.")


def system_words() -> Words:
    """Words from the operating system's generator."""
    return words_in(map(os.urandom, repeat(32)))


def words_of_each_draw(first: Seeds | None) -> Iterator[Words]:
    """The words that DrawSpin reads in a run of calls: with no seeds, or with these and a rising nonce."""
    if first is None:
        return repeat(system_words())
    nonces = count(first.nonce or 0)
    return (seeded_words(Seeds(first.server_seed, first.client_seed, nonce)) for nonce in nonces)
