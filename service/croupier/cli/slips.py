"""What is legal in a table, but probably not what its author meant."""

from collections import defaultdict
from collections.abc import Iterator

from croupier.cli.printing import listing
from croupier.game.messages.vocabulary import INSIDE_KINDS
from croupier.game.table.terms import Terms


def slips_in(terms: Terms) -> Iterator[str]:
    yield from player_edges(terms)
    if not terms.offered:
        yield "No bet is on offer. Check offers and the payout table."
    yield from _unpriced_spots(terms)
    yield from _idle_prices(terms)
    yield from _idle_named_bets(terms)
    yield from _miscoloured_spots(terms)
    if terms.rules.zero_rule != "lose" and terms.offered.isdisjoint(terms.sparing):
        yield f"zero_rule is {terms.rules.zero_rule}, but no green pocket spares a spot that is on offer."


def player_edges(terms: Terms) -> Iterator[str]:
    if losing := [spot for spot in terms.spots() if terms.edge(spot) < 0]:
        kinds = ", ".join(dict.fromkeys(spot.kind for spot in losing))
        yield (
            f"{kinds} bets favour the player: {listing([spot.position for spot in losing])}. "
            "A request needs allow_player_edge for this table."
        )


def _unpriced_spots(terms: Terms) -> Iterator[str]:
    """Inside spots are derived, and leaving their price out is a usual way not to offer them."""
    unpriced = defaultdict(list)
    for spot in terms.felt.spots.values():
        if spot.kind not in INSIDE_KINDS and spot.kind in terms.rules.offers and spot not in terms.offered:
            unpriced[terms.why_not_offered(spot)].append(spot.position)
    return (f"No bet is taken on {listing(positions)}: {cause}." for cause, positions in unpriced.items())


def _idle_prices(terms: Terms) -> Iterator[str]:
    for spot in terms.own_prices:
        if cause := terms.why_not_offered(spot):
            yield f"{spot.position} has its own price, but {cause}."


def _idle_named_bets(terms: Terms) -> Iterator[str]:
    """A built-in wheel brings its sectors unasked, so those are no slip."""
    plan, idle = terms.rules.plan, defaultdict(list)
    own = {*plan.named_bets, *(plan.wheel.sectors if terms.rules.wheel == "own" else ())}
    for bet in terms.notation.names.named_bets:
        if bet.position in own and (cause := terms.why_not_offered(bet)):
            idle[cause].append(bet.position)
    return (f"No bet is taken on {listing(positions)}: {cause}." for cause, positions in idle.items())


def _miscoloured_spots(terms: Terms) -> Iterator[str]:
    """A file that restates the wheel keeps the felt, and with it the old `red` and `black`."""
    for color in ("red", "black"):
        if spot := terms.felt.outside.get(color):
            painted = {pocket for pocket, own in terms.wheel.colors.items() if own == color}
            if odd := terms.wheel.in_order(painted.symmetric_difference(spot.pockets)):
                yield f"The spot {color} and the wheel's {color} pockets differ in {listing(odd)}."
