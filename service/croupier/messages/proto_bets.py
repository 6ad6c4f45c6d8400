"""The protobuf messages of which a call has one for each bet or player.

They are converted by hand, which is several times as fast as the codec's loop over a message's fields.
"""

from base64 import b64decode, b64encode
from collections.abc import Callable
from typing import Any, Final

from google.protobuf.descriptor_pb2 import FieldDescriptorProto as Field
from google.protobuf.descriptor_pb2 import FileDescriptorProto
from google.protobuf.descriptor_pool import DescriptorPool
from google.protobuf.message_factory import GetMessageClass

from croupier.messages.answers import Check, Chip, Exposure, PlayerTotals, Result
from croupier.messages.errors import Violation
from croupier.messages.requests import Bet, CarriedBet, Point
from croupier.v1 import settlement_pb2 as pb

# A carried bet keeps the bytes of any unknown fields under this key of `newer_fields`, in base 64.
_UNKNOWN_BYTES = "#protobuf"
_FEWEST_FOR_COLUMNS = 10


class _Words(dict[int, Any]):
    def __missing__(self, number: int) -> str:
        return f"unknown_{number}"


def enum_words(enum: Any) -> dict[int, Any]:
    """The API's word for each number: `won` for OUTCOME_WON, and `unknown_77` for a newer server's 77."""
    prefix = enum.values_by_number[0].name.removesuffix("UNSPECIFIED")
    return _Words(
        {each.number: each.name.removeprefix(prefix).lower() for each in enum.values if each.number}
    )


def enum_numbers(enum: Any) -> dict[str, Any]:
    return {word: number for number, word in enum_words(enum).items()}


_KINDS, _KIND_NUMBERS = enum_words(pb.Kind.DESCRIPTOR), enum_numbers(pb.Kind.DESCRIPTOR)
_OUTCOMES, _OUTCOME_NUMBERS = enum_words(pb.Outcome.DESCRIPTOR), enum_numbers(pb.Outcome.DESCRIPTOR)


def _class_with_bet_columns(request: Any) -> Any:
    """Reads a request's list of bets as one message of lists, since protobuf merges a field that recurs."""
    file = FileDescriptorProto(name="columns.proto", syntax="proto3")
    columns = file.message_type.add(name="Columns")
    for each in pb.Bet.DESCRIPTOR.fields:
        kind: Any = Field.TYPE_BYTES if each.message_type else each.type
        columns.field.add(name=each.name, number=each.number, type=kind, label=Field.LABEL_REPEATED)
    number = request.DESCRIPTOR.fields_by_name["bets"].number
    file.message_type.add(name="Request").field.add(
        name="bets", number=number, type=Field.TYPE_MESSAGE, type_name=".Columns"
    )
    messages = DescriptorPool().AddSerializedFile(file.SerializeToString()).message_types_by_name
    return GetMessageClass(messages["Request"])


_WITH_COLUMNS = {
    each: _class_with_bet_columns(each) for each in (pb.SettleSpinRequest, pb.ValidateBetsRequest)
}


def read_bets(request: Any) -> list[Bet]:
    """Many plain bets are read a column at a time, which makes a call of 1,000 about 13% faster."""
    if (count := len(request.bets)) >= _FEWEST_FOR_COLUMNS:
        columns = _WITH_COLUMNS[type(request)].FromString(request.SerializeToString()).bets
        ids, players = columns.id[:] or [""] * count, columns.player[:] or [""] * count
        # A full column lines up with the bets, because the library writes no field of a message twice.
        is_full = len(ids) == len(players) == len(columns.position) == len(columns.stake) == count
        if is_full and not (columns.point or columns.placed_at_ms or columns.free):
            return list(map(Bet, ids, players, columns.position[:], columns.stake[:]))
    has = pb.Bet.HasField
    return [
        Bet(
            proto.id,
            proto.player,
            proto.position or ("" if has(proto, "position") else None),
            proto.stake,
            _read_point(proto.point) if has(proto, "point") else None,
            proto.placed_at_ms if has(proto, "placed_at_ms") else None,
            proto.free,
        )
        for proto in request.bets[:]
    ]


def _read_point(proto: pb.Point) -> Point:
    return Point(**{field.name: value for field, value in proto.ListFields()})


def _write_bets(bets: list[Bet], add: Callable[[], pb.Bet]) -> None:
    for bet in bets:
        proto = add()
        proto.id, proto.player, proto.stake = bet.id or "", bet.player or "", bet.stake
        if bet.position is not None:
            proto.position = bet.position
        if bet.point is not None:
            proto.point.x, proto.point.y = bet.point.x, bet.point.y
        if bet.placed_at_ms is not None:
            proto.placed_at_ms = bet.placed_at_ms
        if bet.free:
            proto.free = True


def _read_carried(proto: pb.CarriedBet) -> CarriedBet:
    data = proto.SerializeToString()
    proto.DiscardUnknownFields()
    unknown = data[proto.ByteSize() :]  # The library writes unknown fields after the known ones.
    return CarriedBet(
        proto.id,
        proto.player,
        proto.position,
        proto.stake,
        proto.prison_depth if proto.HasField("prison_depth") else None,
        proto.surrender,
        {_UNKNOWN_BYTES: b64encode(unknown).decode()} if unknown else None,
    )


def _write_carried(bets: list[CarriedBet], add: Callable[[], pb.CarriedBet]) -> None:
    for bet in bets:
        proto = add()
        proto.id, proto.player, proto.position = bet.id or "", bet.player or "", bet.position
        proto.stake, proto.surrender = bet.stake, bool(bet.surrender)
        if bet.prison_depth is not None:
            proto.prison_depth = bet.prison_depth
        for name, value in (bet.newer_fields or {}).items():
            if name != _UNKNOWN_BYTES:
                raise ValueError(
                    f"The carried bet's field {name!r} came over REST, so it must go back that way."
                )
            proto.MergeFromString(b64decode(value, validate=True))


def _read_result(proto: pb.Result) -> Result:
    has = proto.HasField
    return Result(
        proto.id,
        proto.player,
        proto.position,
        proto.stake,
        _OUTCOMES[proto.outcome],
        proto.payout,
        proto.held,
        _KINDS[proto.kind] if proto.kind else None,
        proto.pays if has("pays") else None,
        [Chip(chip.position, chip.stake, chip.payout) for chip in proto.chips] if proto.chips else None,
        _read_violation(proto.violation) if has("violation") else None,
        proto.free,
        proto.capped,
    )


def _write_results(results: list[Result], add: Callable[[], pb.Result]) -> None:
    for result in results:
        proto = add()
        proto.id, proto.player, proto.position = result.id, result.player, result.position
        proto.stake, proto.outcome = result.stake, _OUTCOME_NUMBERS[result.outcome]
        if result.kind:
            proto.kind = _KIND_NUMBERS[result.kind]
        if result.payout or result.held or result.capped or result.free:
            proto.payout, proto.held = result.payout, result.held
            proto.capped, proto.free = result.capped, result.free
        if result.pays is not None:
            proto.pays = result.pays
        for chip in result.chips or ():
            proto.chips.add(position=chip.position, stake=chip.stake, payout=chip.payout)
        if result.violation:
            _write_violation(result.violation, proto.violation)


def _read_check(proto: pb.Check) -> Check:
    violation = _read_violation(proto.violation) if proto.HasField("violation") else None
    return Check(
        proto.id, proto.position, proto.max_payout, _KINDS[proto.kind] if proto.kind else None, violation
    )


def _write_checks(checks: list[Check], add: Callable[[], pb.Check]) -> None:
    for check in checks:
        proto = add()
        proto.id, proto.position, proto.max_payout = check.id, check.position, check.max_payout
        if check.kind:
            proto.kind = _KIND_NUMBERS[check.kind]
        if check.violation:
            _write_violation(check.violation, proto.violation)


def _read_violation(proto: pb.Violation) -> Violation:
    return Violation(proto.field, proto.reason, proto.message)


def _write_violation(violation: Violation, proto: pb.Violation) -> None:
    proto.field, proto.reason, proto.message = violation.field, violation.reason, violation.message


def _read_player(proto: pb.PlayerTotals) -> PlayerTotals:
    return PlayerTotals(
        proto.player, proto.stake, proto.carried_in, proto.payout, proto.held, proto.free_stake, proto.capped
    )


def _write_players(players: list[PlayerTotals], add: Callable[[], pb.PlayerTotals]) -> None:
    for totals in players:
        proto = add()
        proto.player, proto.stake, proto.payout = totals.player, totals.stake, totals.payout
        if totals.carried_in or totals.held or totals.free_stake or totals.capped:
            proto.carried_in, proto.held = totals.carried_in, totals.held
            proto.free_stake, proto.capped = totals.free_stake, totals.capped


def _write_exposure(exposures: list[Exposure], add: Callable[[], pb.Exposure]) -> None:
    for exposure in exposures:
        proto = add()
        proto.pocket, proto.payout = exposure.pocket, exposure.payout


READERS: Final[dict[type, Callable[[Any], Any]]] = {
    CarriedBet: _read_carried,
    Result: _read_result,
    Check: _read_check,
    PlayerTotals: _read_player,
    Exposure: lambda proto: Exposure(proto.pocket, proto.payout),
}
LIST_WRITERS: Final[dict[type, Callable[[list[Any], Callable[[], Any]], None]]] = {
    Bet: _write_bets,
    CarriedBet: _write_carried,
    Result: _write_results,
    Check: _write_checks,
    PlayerTotals: _write_players,
    Exposure: _write_exposure,
}
"""Each takes a list of structs, and the function that adds a message to the protobuf list."""
