"""A seeded draw at a `Game`, worked out a second time from the steps in docs/reference/draws.md."""

import hmac
from itertools import count

from tests.support.plain_table import odds_in, odds_text


def seeded_draw(game, server_seed, client_seed, nonce):
    """The spin and the boosts."""
    blocks = (
        hmac.digest(server_seed.encode(), f"{client_seed}:{nonce}:{n}".encode(), "sha256") for n in count()
    )
    words = (int.from_bytes(block[at : at + 4], "big") for block in blocks for at in range(0, 32, 4))

    def choose(weights):
        n = sum(weights.values())
        choice = next(u * n // 2**32 for u in words if u * n % 2**32 >= 2**32 % n)
        for entry, weight in weights.items():
            if (choice := choice - weight) < 0:
                return entry
        raise AssertionError

    segments = {pocket: game.layout.clockwise.count(pocket) for pocket in game.pockets}
    spin, boosts = "+".join(choose(segments) for _ in range(game.balls)), {}
    if game.boost_plan:
        counts, odds = game.boost_plan["counts"], game.boost_plan["odds"]
        for _ in range(choose({int(each): counts[each] for each in sorted(counts, key=int)})):
            pocket = choose({each: 1 for each in game.pockets if each not in boosts})
            boosts[pocket] = odds_text(
                choose({odds_in(each): odds[each] for each in sorted(odds, key=odds_in)})
            )
    return spin, boosts
