"""Takes in a round's bets and labels, and refuses the whole request where no settlement would be safe."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from heapq import merge
from math import inf, isfinite
from operator import itemgetter
from typing import cast

from msgspec import Struct

from croupier.game.felt.notation import Notation
from croupier.game.felt.places import Place
from croupier.messages.errors import (
    RefusedError,
    Violation,
    field_path,
    quoted,
    refusal,
    refuse_any,
    violation,
)
from croupier.messages.requests import (
    Bet,
    CarriedBet,
    DrawSpinRequest,
    SettleSpinRequest,
    ValidateBetsRequest,
    Window,
)
from croupier.messages.sizes import MAX_NAME_LENGTH, MAX_POSITION_LENGTH, MAX_REVISION, MAX_TAGS, too_long

Found = Iterable[tuple[int, Violation]]
"""The violations of one rule, each with its bet's index."""

_NO_STAKE = "A bet needs a stake: a whole number of minor units, 1 or more."
_NO_TIME = "With a window, every new bet needs placed_at_ms."
_NEWER = "This server does not know the field. A newer one may have carried the bet."

TAG_KEY = re.compile(r"[a-z0-9_]{1,32}")

_YEAR_2000_MS = 946_684_800_000
_DAY_MS = 24 * 60 * 60 * 1000


class Intake(Struct):
    places: list[Place]
    paid_stakes: dict[str, int]
    """Each player's total without free chips, in order of first appearance."""
    free_indexes: list[int]


def take_in_bets(notation: Notation, bets: Sequence[Bet], window: Window | None) -> Intake:
    """Finds each bet's place, or refuses the request. Each check runs only on the bets that need it."""
    # A usual bet has a stake, is not free, and names a position seen before, so it needs fewer checks.
    known = notation.known
    places = [
        known.get(bet.position) if bet.point is None and bet.stake > 0 and not bet.free else None
        for bet in bets
    ]
    unusual = [] if all(places) else [index for index, place in enumerate(places) if place is None]
    ids, stakes = {bet.id or "" for bet in bets}, _paid_stakes(bets)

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
    stakes: dict[str, int] = {}
    for bet in carried:
        stakes[bet.player or ""] = stakes.get(bet.player or "", 0) + bet.stake
    ids, positions = [bet.id or "" for bet in carried], [bet.position for bet in carried]
    newer = (
        (index, violation(field_path(f"carried[{index}]", min(bet.newer_fields)), "MALFORMED", _NEWER))
        for index, bet in enumerate(carried)
        if bet.newer_fields
    )
    found = _text_violations("carried", carried, ids, stakes, positions)
    _refuse_in_order([*found, _stake_violations("carried", carried, range(len(carried))), newer])
    return Intake(list(map(notation.read_position, positions)), stakes, [])


def _refuse_in_order(found: list[Found]) -> None:
    refuse_any(each for _, each in merge(*found, key=itemgetter(0)))


def _paid_stakes(bets: Sequence[Bet]) -> dict[str, int]:
    stakes: dict[str, int] = {}
    for bet in bets:
        player = bet.player or ""
        stakes[player] = stakes.get(player, 0) + (0 if bet.free else bet.stake)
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


def check_labels(request: SettleSpinRequest | DrawSpinRequest) -> None:
    if request.round_id and len(request.round_id) > MAX_NAME_LENGTH:
        raise RefusedError([too_long("round_id", request.round_id)])
    if request.tags:
        _check_tags(request.tags)


def check_revision(request: SettleSpinRequest) -> None:
    if not 0 <= (request.revision or 0) <= MAX_REVISION:
        raise refusal("revision", "MALFORMED", f"A revision is a whole number from 0 to {MAX_REVISION:,}.")
    if request.revision and not request.round_id:
        raise refusal(
            "revision", "MALFORMED", "A correction needs the round_id of the round that it corrects."
        )


def _check_tags(tags: dict[str, str]) -> None:
    if len(tags) > MAX_TAGS:
        message = f"A round has at most {MAX_TAGS} tags, and this has {len(tags):,}."
        raise refusal("tags", "MALFORMED", message)
    # The keys are sorted, because a protobuf map has no order and both doors must answer alike.
    for key in sorted(tags):
        if not TAG_KEY.fullmatch(key):
            raise refusal(field_path("tags", key), "MALFORMED", "A tag's key is 1 to 32 of a-z, 0-9 and _.")
        if not 1 <= len(tags[key]) <= MAX_NAME_LENGTH:
            message = f"A tag's value is 1 to {MAX_NAME_LENGTH} characters."
            raise refusal(field_path("tags", key), "MALFORMED", message)


def check_times(request: SettleSpinRequest | ValidateBetsRequest) -> None:
    """Refuses a time that is probably in the wrong unit, since it decides whether its bet is paid."""
    if request.window is not None:
        refuse_any(_far_outside(request.window, [bet.placed_at_ms or 0 for bet in request.bets or ()]))


def _far_outside(window: Window, times: list[int]) -> Iterator[Violation]:
    opened, closed = window.opened_at_ms, window.closed_at_ms
    earliest = -inf if opened is None else opened - _DAY_MS
    latest = inf if closed is None else closed + _DAY_MS
    message = "This time is over 24 hours from the window. Is one of the times in seconds, not milliseconds?"
    for index, time in enumerate(times):
        # A window with one bound has no far side, so there the mistake shows only as a factor of 1,000.
        if (
            not earliest <= time <= latest
            or (opened is None and closed is not None and _is_in_seconds(time, closed))
            or (closed is None and opened is not None and _is_in_seconds(opened, time))
        ):
            yield violation(f"bets[{index}].placed_at_ms", "MALFORMED", message)


def _is_in_seconds(time: int, other_ms: int) -> bool:
    """A caller may count from any moment, so only a time that looks like a date is judged."""
    return other_ms >= _YEAR_2000_MS and abs(time * 1000 - other_ms) <= _DAY_MS
