"""Requests from JSON, and any message to JSON."""

import json
import re
from codecs import BOM_UTF8
from math import isfinite
from typing import Any, TypeVar

import msgspec

from croupier.messages.errors import RefusedError, or_refusal, violation
from croupier.messages.requests import Bet, Point, SettleBatchRequest, SettleSpinRequest
from croupier.messages.shapes import OUT_OF_RANGE, Strict, read_as
from croupier.messages.sizes import (
    MAX_BETS,
    MAX_ENTRIES_IN_A_ROUND,
    MAX_ROUNDS,
    MAX_VALUES_IN_A_ROUND,
    too_many_rounds,
    too_many_values,
)

RequestT = TypeVar("RequestT")

# A bet is one object, and its point another.
_MAX_CONTAINERS = 2 * MAX_BETS + MAX_VALUES_IN_A_ROUND * MAX_ROUNDS
_COMMAS_OF_BETS = (len(Bet.__struct_fields__) + len(Point.__struct_fields__)) * MAX_BETS
_LARGE_BATCH_BYTES = 2 * 2**20
_STRING = re.compile(rb'"[^"]*"')

encode = msgspec.json.Encoder().encode


class NotJsonError(RefusedError):
    """The body cannot be read at all, as opposed to being JSON of the wrong shape."""


class _UnreadBatch(Strict, frozen=True):
    rounds: list[msgspec.Raw]


def decode(body: bytes, shape: type[RequestT]) -> RequestT:
    rounds = MAX_ROUNDS if shape is SettleBatchRequest else 1
    if len(body) > _MAX_CONTAINERS and _holds_too_many_values(body, rounds):
        raise too_many_values()
    text = body.removeprefix(BOM_UTF8)
    try:
        try:
            return _decode_typed(text, shape)
        except msgspec.ValidationError:
            request: RequestT = _decode_with_care(text, shape)
            return request
    except msgspec.DecodeError as error:
        cause = str(error) if text.strip() else "the body is empty"
        if "\\ud" in str(text[-32:]).lower():  # msgspec reports a lone surrogate near the end as truncation.
            cause = cause.replace("was truncated", "ends early, or has half of a surrogate pair")
    except UnicodeError as error:
        cause = str(error)
    except RecursionError:
        cause = "it is nested too deeply"
    raise NotJsonError([violation("", "MALFORMED", f"The request must be JSON in UTF-8 ({cause}).")])


def _decode_typed(text: bytes, shape: type[RequestT]) -> RequestT:
    """A large batch is decoded a round at a time, since a call of msgspec blocks every other thread."""
    if shape is SettleBatchRequest and len(text) > _LARGE_BATCH_BYTES:
        rounds = msgspec.json.decode(text, type=_UnreadBatch).rounds
        batch: Any = SettleBatchRequest(
            [msgspec.json.decode(each, type=SettleSpinRequest) for each in rounds]
        )
        return batch  # type: ignore[no-any-return]
    return msgspec.json.decode(text, type=shape)


def _decode_with_care(text: bytes, shape: Any) -> Any:
    """The slow path after a type error. It checks that the whole body is JSON, then finds the wrong field."""
    msgspec.json.decode(text, type=msgspec.Raw)
    document = json.loads(text.decode(), parse_int=_whole_number, parse_float=_fraction)
    rounds = document.get("rounds") if shape is SettleBatchRequest and isinstance(document, dict) else None
    if not isinstance(rounds, list):
        return read_as(document, shape)
    # A malformed round refuses only itself.
    read_as(document | {"rounds": []}, shape)
    if len(rounds) > MAX_ROUNDS:
        raise too_many_rounds()
    return SettleBatchRequest([or_refusal(read_as, each, SettleSpinRequest) for each in rounds])


def _whole_number(text: str) -> object:
    try:
        return int(text)
    except ValueError:
        return OUT_OF_RANGE


def _fraction(text: str) -> object:
    return number if isfinite(number := float(text)) else OUT_OF_RANGE


def _holds_too_many_values(body: bytes, rounds: int) -> bool:
    """Count without decoding: 16 MiB of `{},` would become hundreds of megabytes of bets."""
    most_commas = _COMMAS_OF_BETS + rounds * MAX_ENTRIES_IN_A_ROUND

    def has_too_many(text: bytes) -> bool:
        return text.count(b"{") + text.count(b"[") > _MAX_CONTAINERS or text.count(b",") > most_commas

    if not has_too_many(body):
        return False
    outside_strings, start, unescaped = bytearray(), 0, body.replace(b"\\\\", b"").replace(b'\\"', b"")
    for string in _STRING.finditer(unescaped):
        outside_strings += unescaped[start : string.start()]
        start = string.end()
    return has_too_many(bytes(outside_strings + unescaped[start:]))
