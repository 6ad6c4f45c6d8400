"""Warnings of things that are legal in a table, but probably not what its author meant."""

from collections import defaultdict
from collections.abc import Iterator

from croupier.cli.printing import listing
from croupier.game.messages.vocabulary import INSIDE_KINDS
from croupier.game.odds.edge import spots_favouring_the_player
from croupier.game.table.compiled import CompiledTable


def warnings_of(table: CompiledTable) -> Iterator[str]:
    yield from player_edges(table)
    if not table.offered:
        yield "No bet is on offer. Check offers and the payout table."
    yield from _unpriced_spots(table)
    yield from _idle_prices(table)
    yield from _idle_named_bets(table)
    yield from _miscoloured_spots(table)
    if table.rule_set.zero_rule != "lose" and table.offered.isdisjoint(table.coverage.sparing):
        yield f"zero_rule is {table.rule_set.zero_rule}, but no green pocket spares a spot that is on offer."


def player_edges(table: CompiledTable) -> Iterator[str]:
    if losing := spots_favouring_the_player(table):
        kinds = ", ".join(dict.fromkeys(spot.kind for spot in losing))
        yield (
            f"{kinds} bets favour the player: {listing([spot.position for spot in losing])}. "
            "A request needs allow_player_edge for this table."
        )


def _unpriced_spots(table: CompiledTable) -> Iterator[str]:
    """Inside spots are derived, and leaving their price out is a usual way not to offer them."""
    unpriced = defaultdict(list)
    for spot in table.felt.spots.values():
        if spot.kind not in INSIDE_KINDS and spot.kind in table.rule_set.offers and spot not in table.offered:
            unpriced[table.why_not_offered(spot)].append(spot.position)
    return (f"No bet is taken on {listing(positions)}: {cause}." for cause, positions in unpriced.items())


def _idle_prices(table: CompiledTable) -> Iterator[str]:
    for spot in table.own_prices:
        if cause := table.why_not_offered(spot):
            yield f"{spot.position} has its own price, but {cause}."


def _idle_named_bets(table: CompiledTable) -> Iterator[str]:
    """A built-in wheel brings its sectors unasked, so those get no warning."""
    plan, idle = table.rule_set.plan, defaultdict(list)
    own = {*plan.named_bets, *(plan.wheel.sectors if table.rule_set.wheel == "own" else ())}
    for bet in table.notation.names.named_bets:
        if bet.position in own and (cause := table.why_not_offered(bet)):
            idle[cause].append(bet.position)
    return (f"No bet is taken on {listing(positions)}: {cause}." for cause, positions in idle.items())


def _miscoloured_spots(table: CompiledTable) -> Iterator[str]:
    """A file that restates the wheel keeps the felt, and with it the old `red` and `black`."""
    wheel = table.felt.wheel
    for color in ("red", "black"):
        if spot := table.felt.outside.get(color):
            painted = {pocket for pocket, own in wheel.colors.items() if own == color}
            if odd := wheel.in_order(painted.symmetric_difference(spot.pockets)):
                yield f"The spot {color} and the wheel's {color} pockets differ in {listing(odd)}."
