"""The server's requests from protobuf, and its answers to protobuf.

Rounds are copied by hand, which is several times faster than the general mapping. A test keeps the two equal.
"""

import math
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

import msgspec
from google.protobuf.message import DecodeError, Message

from croupier.api.answers import Result, RoundResult, SettleBatchResponse, SettleSpinResponse
from croupier.api.errors import RefusalError, refusal, too_many_rounds
from croupier.api.proto_guards import check_fields_are_known, check_value_count
from croupier.api.proto_mapping import MessageT, StructT, enum_numbers, enum_word, fill, to_struct
from croupier.api.requests import (
    Bet,
    CarriedBet,
    Point,
    SettleSpinRequest,
    Table,
    ValidateBetsRequest,
    Window,
)
from croupier.api.sizes import MAX_ROUNDS
from croupier.v1 import settlement_pb2 as pb

_KINDS = enum_numbers(pb.Kind.DESCRIPTOR)
_OUTCOMES = enum_numbers(pb.Outcome.DESCRIPTOR)
_COLORS = enum_numbers(pb.Color.DESCRIPTOR)
_MAX_CACHED_TABLE_BYTES = 2048


def decode(data: bytes, shape: type[StructT]) -> StructT:
    return to_struct(_parse_strictly(data, getattr(pb, shape.__name__)), shape)


def decode_validation(data: bytes) -> ValidateBetsRequest:
    message = _parse_strictly(data, pb.ValidateBetsRequest)
    return ValidateBetsRequest(_read_table(message.table), *_read_slip(message))


def decode_round(data: bytes) -> SettleSpinRequest:
    return _read_round(_parse_strictly(data, pb.SettleSpinRequest))


def decode_batch(data: bytes) -> list[SettleSpinRequest | RefusalError]:
    batch, is_known = _parse(data, pb.SettleBatchRequest)
    if len(batch.rounds) > MAX_ROUNDS:
        raise too_many_rounds()
    rounds = [_read_round_or_refusal(message, is_known) for message in batch.rounds]
    if not is_known:
        batch.ClearField("rounds")
        check_fields_are_known(batch)
    return rounds


def decode_streamed_round(data: bytes) -> SettleSpinRequest | RefusalError:
    try:
        envelope, is_known = _parse(data, pb.SettleStreamRequest)
        request = _read_round_or_refusal(envelope.round, is_known)
        if not is_known:
            envelope.ClearField("round")
            check_fields_are_known(envelope)
    except RefusalError as error:
        return RefusalError(error.violations)
    return request


def _parse(data: bytes, shape: type[MessageT]) -> tuple[MessageT, bool]:
    """The message, and whether it is already certain that it has no unknown field."""
    try:
        check_value_count(data, shape.DESCRIPTOR)
        message = shape.FromString(data)
    except DecodeError:
        cause = f"The bytes are not a {shape.__name__}, or a string in them is not UTF-8."
        raise refusal("", "MALFORMED", cause) from None
    # Most encoders write what this one would, so the known fields alone give the same bytes again.
    message.DiscardUnknownFields()
    return (message, True) if message.SerializeToString() == data else (shape.FromString(data), False)


def _parse_strictly(data: bytes, shape: type[MessageT]) -> MessageT:
    message, is_known = _parse(data, shape)
    if not is_known:
        check_fields_are_known(message)
    return message


def _read_round_or_refusal(message: pb.SettleSpinRequest, is_known: bool) -> SettleSpinRequest | RefusalError:
    try:
        if not is_known:
            check_fields_are_known(message)
        return _read_round(message)
    except RefusalError as error:
        return RefusalError(error.violations)


def _read_round(message: pb.SettleSpinRequest) -> SettleSpinRequest:
    bets, carried, window = _read_slip(message)
    boosts, on_invalid = message.boosts, message.on_invalid
    return SettleSpinRequest(
        _read_table(message.table),
        message.spin,
        bets,
        carried,
        message.round_id,
        window,
        dict(boosts) if boosts else None,
        enum_word(pb.OnInvalid.DESCRIPTOR, on_invalid, "on_invalid") if on_invalid else None,
    )


def _read_slip(
    message: pb.SettleSpinRequest | pb.ValidateBetsRequest,
) -> tuple[list[Bet], list[CarriedBet], Window | None]:
    window = to_struct(message.window, Window) if message.HasField("window") else None
    bets = [
        Bet(
            bet.id,
            bet.player,
            bet.position or ("" if bet.HasField("position") else None),
            bet.stake,
            _read_point(bet.point) if bet.HasField("point") else None,
            # Without a window the time has no effect, and reading it would slow every bet.
            bet.placed_at_ms if window is not None and bet.HasField("placed_at_ms") else None,
        )
        for bet in message.bets[:]
    ]
    carried = [
        CarriedBet(
            bet.id,
            bet.player,
            bet.position,
            bet.stake,
            bet.prison_depth if bet.HasField("prison_depth") else None,
            bet.surrender,
        )
        for bet in message.carried[:]
    ]
    return bets, carried, window


def _read_point(point: pb.Point) -> Point:
    return Point(point.x if point.HasField("x") else math.nan, point.y if point.HasField("y") else math.nan)


def _read_table(table: pb.Table) -> Table:
    data = table.SerializeToString()
    return _cached_table(data) if len(data) <= _MAX_CACHED_TABLE_BYTES else to_struct(table, Table, "table")


@lru_cache(maxsize=256)
def _cached_table(data: bytes) -> Table:
    return to_struct(pb.Table.FromString(data), Table, "table")


def encode(answer: msgspec.Struct) -> bytes:
    message: Message = getattr(pb, type(answer).__name__)()
    return fill(message, answer).SerializeToString(deterministic=True)


def encode_settlement(answer: SettleSpinResponse) -> bytes:
    message = pb.SettleSpinResponse()
    _write_settlement(message, answer)
    return message.SerializeToString()


def encode_batch(answer: SettleBatchResponse) -> bytes:
    message = pb.SettleBatchResponse()
    for result in answer.results:
        _write_round_result(message.results.add(), result)
    return message.SerializeToString()


def encode_streamed_result(result: RoundResult) -> bytes:
    message = pb.SettleStreamResponse()
    _write_round_result(message, result)
    return message.SerializeToString()


def _write_round_result(message: pb.RoundResult | pb.SettleStreamResponse, result: RoundResult) -> None:
    if result.settlement is None:
        fill(message, result)
    else:
        _write_settlement(message.settlement, result.settlement)


def _write_settlement(message: Any, answer: SettleSpinResponse) -> None:
    message.round_id = answer.round_id
    message.rule_set = answer.rule_set
    message.payout_table = answer.payout_table
    message.rules_digest = answer.rules_digest
    message.spin = answer.spin
    if answer.color:
        message.color = _COLORS[answer.color]
    _write_results(message.results, answer.results)
    if answer.carried_results:
        _write_results(message.carried_results, answer.carried_results)
    add_player = message.players.add
    for totals in answer.players:
        player = add_player()
        player.player = totals.player
        _write_totals(player, totals)
    _write_totals(message.totals, answer.totals)
    for bet in answer.carried:
        message.carried.add(
            id=bet.id,
            player=bet.player,
            position=bet.position,
            stake=bet.stake,
            prison_depth=bet.prison_depth,
        )


def _write_totals(message: Any, totals: Any) -> None:
    message.stake = totals.stake
    message.payout = totals.payout
    if totals.carried_in or totals.held:
        message.carried_in = totals.carried_in
        message.held = totals.held


def _write_results(messages: Any, results: Iterable[Result]) -> None:
    # Assigning fields and skipping zeros is much faster than passing keywords to add().
    add = messages.add
    for result in results:
        message = add()
        message.id = result.id
        message.player = result.player
        message.position = result.position
        message.stake = result.stake
        message.outcome = _OUTCOMES[result.outcome]
        if result.kind:
            message.kind = _KINDS[result.kind]
        if result.payout:
            message.payout = result.payout
        if result.held:
            message.held = result.held
        if result.pays:
            message.pays = result.pays
        if result.chips:
            for chip in result.chips:
                message.chips.add(position=chip.position, stake=chip.stake, payout=chip.payout)
        if result.violation is not None:
            fill(message.violation, result.violation)
