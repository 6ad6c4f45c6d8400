"""A table's odds sheet: the chances, prices and edges of its bets."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from fractions import Fraction
from math import lcm

from msgspec import Struct
from msgspec.structs import replace

from croupier.analysis.simulation import exact_return
from croupier.game.felt.places import Announced, FeltSpot
from croupier.game.table.compiled import CompiledTable
from croupier.game.table.describe import describe
from croupier.game.table.edge import Edges, chance_of_a_win, deviation
from croupier.game.table.payouts import fraction_text
from croupier.game.table.rules import TableLimits, above_max_win
from croupier.messages.answers import BoostPlan, ResolvedRules, Spot
from croupier.messages.requests import Bet, Limits


class LargestBet(Struct, omit_defaults=True):
    """The largest stake that the limits allow on one bet, and the most that it can win."""

    stake: int
    win: int
    """At the highest boost, after max_win, and without the stake."""
    return_to_player: str | None = None
    """The return on that stake, if max_win lowers it."""


class Row(Struct, omit_defaults=True):
    """The spots of one kind that share a size, a price and an edge; or one spot that has its own price."""

    kind: str
    positions: list[str]
    probability: str
    odds_against: str
    pays: str
    house_edge: str
    return_to_player: str
    standard_deviation: float
    """Of the return on a stake of 1."""
    own_price: bool = False
    return_without_boosts: str | None = None
    pays_both: str | None = None
    needs_both: bool = False
    largest: LargestBet | None = None
    """None if the limits allow no stake here."""


class AnnouncedRow(Struct, omit_defaults=True):
    """One named bet, or those of one family that share an edge."""

    name: str
    positions: list[str]
    house_edge: str
    return_to_player: str
    largest: LargestBet | None = None
    """Of the bet in this row that can win most."""


class Sheet(Struct, omit_defaults=True):
    rule_set: str
    payout_table: str
    rules_digest: str
    rules: ResolvedRules
    kinds: list[Row]
    pockets: int
    spots: int
    named_bets: list[str]
    max_total_stake: int
    announced: list[AnnouncedRow]
    limits: Limits | None = None
    max_boost: str | None = None
    boost_plan: BoostPlan | None = None
    boosted_kinds: list[str] | None = None
    balls: int | None = None
    segments: int | None = None


def sheet_of(table: CompiledTable) -> Sheet:
    described = describe(table)
    return Sheet(
        rule_set=described.rule_set,
        payout_table=described.payout_table,
        rules_digest=described.rules_digest,
        rules=described.rules,
        kinds=_rows_of(table, described.spots),
        pockets=len(table.felt.wheel.pockets),
        spots=len(described.spots),
        named_bets=[bet.position for bet in described.named_bets],
        max_total_stake=described.max_total_stake,
        announced=_announced_rows_of(table),
        limits=described.limits,
        max_boost=described.max_boost,
        boost_plan=described.boost_plan,
        boosted_kinds=described.boosted_kinds,
        balls=described.balls,
        segments=len(described.wheel) if table.felt.wheel.has_repeats else None,
    )


def _rows_of(table: CompiledTable, spots: list[Spot]) -> list[Row]:
    alike: defaultdict[object, list[Spot]] = defaultdict(list)
    for each in spots:
        figures = each.kind, len(each.pockets), each.odds_against, each.pays, each.house_edge
        alike[each.position if table.felt.spots[each.position] in table.own_prices else figures].append(each)
    edges = Edges(table)
    unboosted = Edges(CompiledTable(table.rule_set, replace(table.payouts, boost_plan=None), table.coverage))
    rows, total = [], table.spins.total_weight
    for first, *others in alike.values():
        wager = table.wagers[spot := table.felt.spots[first.position]]
        is_boosted = table.payouts.boost_plan and wager.takes_boosts
        rows.append(
            Row(
                kind=first.kind,
                positions=[each.position for each in (first, *others)],
                probability=f"{chance_of_a_win(wager) * total}/{total}",
                odds_against=first.odds_against,
                pays=first.pays,
                house_edge=first.house_edge,
                return_to_player=fraction_text(1 - edges.of(spot)),
                standard_deviation=deviation(wager),
                own_price=spot in table.own_prices,
                return_without_boosts=fraction_text(1 - unboosted.of(spot)) if is_boosted else None,
                pays_both=first.pays_both,
                needs_both=first.needs_both,
                largest=_largest_bet(table, [spot]),
            )
        )
    return rows


def _announced_rows_of(table: CompiledTable) -> list[AnnouncedRow]:
    names, edges = table.notation.names, Edges(table)
    named = [(bet.position, bet) for bet in names.named_bets]
    alike: defaultdict[tuple[str, Fraction], list[Announced]] = defaultdict(list)
    for name, bet in named + [(bet.position.partition("-")[0], bet) for bet in names.families]:
        if not table.why_not_offered(bet):
            alike[name, edges.of(bet)].append(bet)
    return [
        AnnouncedRow(
            name,
            [bet.position for bet in bets],
            fraction_text(edge),
            fraction_text(1 - edge),
            _largest_bet(table, bets),
        )
        for (name, edge), bets in alike.items()
    ]


def _largest_bet(table: CompiledTable, places: Sequence[FeltSpot | Announced]) -> LargestBet | None:
    stakes = {place: stake for place in places if (stake := _largest_stake(table, place))}
    wins = {place: _uncapped_win(table, place, stake) for place, stake in stakes.items()}
    if not wins:
        return None
    place = max(wins, key=wins.__getitem__)
    stake, withheld = stakes[place], above_max_win(wins[place], table.max_win)
    largest = LargestBet(stake, wins[place] - withheld)
    if withheld:
        bets = [Bet(position=place.position, stake=stake)]
        capped = exact_return(table, bets, table.max_win)
        largest.return_to_player = fraction_text(capped) if capped < exact_return(table, bets, None) else None
    return largest


def _largest_stake(table: CompiledTable, place: FeltSpot | Announced) -> int:
    """0 if no stake fits the limits."""
    limits, chips = table.limits or TableLimits(Limits(), ""), place.shares(place.chip_count)
    most = min(table.max_total_stake, limits.stated.total_max or table.max_total_stake)
    for spot, count in chips:
        if bound := limits.maxima[spot.kind]:
            most = min(most, bound // count * place.chip_count)
    step = lcm(table.stake_step(place), (limits.stated.step or 1) * place.chip_count)
    stake = most // step * step
    return (
        stake if all(share >= (limits.minima[spot.kind] or 0) for spot, share in place.shares(stake)) else 0
    )


def _uncapped_win(table: CompiledTable, place: FeltSpot | Announced, stake: int) -> int:
    by_spin = Counter[int]()
    for spot, share in place.shares(stake):
        for group, fate in table.wagers[spot].prospects_at_max_boost:
            by_spin.update(dict.fromkeys(group.indexes, fate.winnings(share)))
    return max(by_spin.values(), default=0)
