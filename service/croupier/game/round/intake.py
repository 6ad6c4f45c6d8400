"""Takes in a round's bets, and refuses the faults that leave no safe settlement."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from heapq import merge
from math import isfinite
from operator import itemgetter
from typing import cast

from msgspec import Struct

from croupier.game.errors import Violation, member, quoted, refuse_any, too_long, violation
from croupier.game.felt.notation import Notation
from croupier.game.felt.places import Place
from croupier.game.messages.requests import Bet, CarriedBet, Window
from croupier.game.messages.sizes import MAX_NAME_LENGTH, MAX_POSITION_LENGTH

Found = Iterable[tuple[int, Violation]]
"""The violations of one rule, each with its bet's index."""

_NO_STAKE = "A bet needs a stake: a whole number of minor units, 1 or more."
_NO_TIME = "With a window, every new bet needs placed_at_ms."
_NEWER = "This server does not know the field. A newer one may have carried the bet."


class Intake(Struct):
    places: list[Place]
    stakes: dict[str, int]
    """Each player's total, in order of first appearance."""
    free_indexes: list[int]


def take_in_bets(notation: Notation, bets: Sequence[Bet], window: Window | None) -> Intake:
    """The rules are checked one after another, since most can then skip most bets."""
    # A bet is usual if it is a paid stake on a position that was read before. That position was checked then.
    known = notation.known
    places = [
        known.get(bet.position) if bet.point is None and bet.stake > 0 and not bet.free else None
        for bet in bets
    ]
    unusual = [] if all(places) else [index for index, place in enumerate(places) if place is None]
    ids, stakes = {bet.id or "" for bet in bets}, _stakes_by_player(bets)

    new_positions = [bets[index].position or "" for index in unusual] if unusual else []
    found = _text_violations("bets", bets, ids, stakes, new_positions)
    if unusual:
        found += _stake_violations("bets", bets, unusual), _point_violations(bets, unusual)
    if window is not None:
        found.append(_missing_times(bets))
    if len(ids) < len(bets) and any(ids):
        found.append(_repeated_ids(bets))
    if found:
        _refuse_in_order(found)

    free_indexes = []
    for index in unusual:
        point, position = bets[index].point, bets[index].position or ""
        places[index] = notation.read_point(point.x, point.y) if point else notation.read_position(position)
        if bets[index].free:
            free_indexes.append(index)
    return Intake(cast("list[Place]", places), stakes, free_indexes)


def take_in_carried(notation: Notation, carried: Sequence[CarriedBet]) -> Intake:
    stakes = _stakes_by_player(carried)
    ids, positions = [bet.id or "" for bet in carried], [bet.position for bet in carried]
    newer = (
        (index, violation(member(f"carried[{index}]", min(bet.newer_fields)), "MALFORMED", _NEWER))
        for index, bet in enumerate(carried)
        if bet.newer_fields
    )
    found = _text_violations("carried", carried, ids, stakes, positions)
    _refuse_in_order([*found, _stake_violations("carried", carried, range(len(carried))), newer])
    return Intake(list(map(notation.read_position, positions)), stakes, [])


def _refuse_in_order(found: list[Found]) -> None:
    refuse_any(each for _, each in merge(*found, key=itemgetter(0)))


def _stakes_by_player(bets: Sequence[Bet | CarriedBet]) -> dict[str, int]:
    stakes: dict[str, int] = {}
    for bet in bets:
        player = bet.player or ""
        stakes[player] = stakes.get(player, 0) + bet.stake
    return stakes


def _text_violations(
    name: str,
    bets: Sequence[Bet | CarriedBet],
    ids: Collection[str],
    players: Collection[str],
    positions: Collection[str],
) -> list[Found]:
    found: list[Found] = []
    for field, texts, most in (
        ("id", ids, MAX_NAME_LENGTH),
        ("player", players, MAX_NAME_LENGTH),
        ("position", positions, MAX_POSITION_LENGTH),
    ):
        if texts and max(map(len, texts)) > most:
            found.append(_long_texts(name, bets, field, most))
    return found


def _stake_violations(name: str, bets: Sequence[Bet | CarriedBet], indexes: Iterable[int]) -> Found:
    for index in indexes:
        if bets[index].stake < 1:
            yield index, violation(f"{name}[{index}].stake", "INVALID_STAKE", _NO_STAKE)


def _long_texts(name: str, bets: Sequence[Bet | CarriedBet], field: str, most: int) -> Found:
    for index, bet in enumerate(bets):
        if len(text := getattr(bet, field) or "") > most:
            yield index, too_long(f"{name}[{index}].{field}", text, most)


def _point_violations(bets: Sequence[Bet], indexes: Iterable[int]) -> Iterator[tuple[int, Violation]]:
    for index in indexes:
        point = bets[index].point
        if (point is None) == (bets[index].position is None):
            message = f"A bet needs a position or a point, and this has {'both' if point else 'neither'}."
            yield index, violation(f"bets[{index}]", "MALFORMED", message)
        elif point and not (isfinite(point.x) and isfinite(point.y)):
            message = "A point needs a finite x and a finite y."
            yield index, violation(f"bets[{index}].point", "MALFORMED", message)


def _missing_times(bets: Sequence[Bet]) -> Found:
    for index, bet in enumerate(bets):
        if bet.placed_at_ms is None:
            yield index, violation(f"bets[{index}].placed_at_ms", "MALFORMED", _NO_TIME)


def _repeated_ids(bets: Sequence[Bet]) -> Found:
    first: dict[tuple[str, str], int] = {}
    for index, bet in enumerate(bets):
        if bet.id and first.setdefault((bet.player or "", bet.id), index) != index:
            message = f"This player already has a bet with the id {quoted(bet.id)}."
            yield index, violation(f"bets[{index}].id", "DUPLICATE_BET_ID", message)
