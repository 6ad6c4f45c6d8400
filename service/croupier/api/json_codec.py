"""Messages to and from JSON."""

import re
from codecs import BOM_UTF8
from contextlib import suppress
from typing import TypeVar

import msgspec

from croupier.api.errors import RefusalError, refusal, too_many_rounds, too_many_values, violation
from croupier.api.mismatch import Json, explain_mismatch
from croupier.api.requests import SettleSpinRequest
from croupier.api.sizes import MAX_BETS, MAX_ROUNDS

RequestT = TypeVar("RequestT")

# A bet has at most 9 commas and opening brackets, and the rest of a round fewer than 150.
_MAX_MARKS = 9 * MAX_BETS + 150 * MAX_ROUNDS
_STRING = re.compile(rb'"[^"]*"')

encode = msgspec.json.Encoder().encode


class NotJsonError(RefusalError):
    """The body cannot be read at all, as opposed to being JSON of the wrong shape."""


class _Batch(msgspec.Struct, forbid_unknown_fields=True):
    # Left undecoded, so that a malformed round refuses only itself.
    rounds: list[msgspec.Raw]


def decode(body: bytes, shape: type[RequestT]) -> RequestT:
    if len(body) > _MAX_MARKS and _holds_too_many_values(body):
        raise too_many_values()
    return _decode(body.removeprefix(BOM_UTF8), shape)


def decode_batch(body: bytes) -> list[SettleSpinRequest | RefusalError]:
    rounds = decode(body, _Batch).rounds
    if len(rounds) > MAX_ROUNDS:
        raise too_many_rounds()
    return [_decode_round(text) for text in rounds]


def _decode_round(text: msgspec.Raw) -> SettleSpinRequest | RefusalError:
    try:
        return _decode(text, SettleSpinRequest)
    except NotJsonError:
        raise
    except RefusalError as error:
        return RefusalError(error.violations)


def _decode(text: Json, shape: type[RequestT]) -> RequestT:
    try:
        try:
            return msgspec.json.decode(text, type=shape)
        except msgspec.ValidationError:
            return _decode_with_care(text, shape)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        # msgspec reports a lone surrogate near the end of a string as truncation.
        cause = str(error).replace("was truncated", "ends early, or has half of a surrogate pair")
    except RecursionError:
        cause = "it is nested too deeply"
    raise NotJsonError([violation("", "MALFORMED", f"The request must be JSON in UTF-8 ({cause}).")])


def _decode_with_care(text: Json, shape: type[RequestT]) -> RequestT:
    """Typed decoding stops at a mismatch. The rest may not be JSON, or a repeated key may mend it."""
    msgspec.json.decode(text, type=msgspec.Raw)
    with suppress(msgspec.ValidationError):  # A number is out of range, which is reported below.
        text = encode(msgspec.json.decode(text))
    try:
        return msgspec.json.decode(text, type=shape)
    except msgspec.ValidationError as error:
        field, message = explain_mismatch(error, shape, text)
        raise refusal(field, "MALFORMED", message) from None


def _holds_too_many_values(body: bytes) -> bool:
    """Count without decoding: 16 MiB of `{},` would become hundreds of megabytes of bets."""
    marks = _count_marks(body)
    if marks <= _MAX_MARKS:
        return False
    unescaped = body.replace(b"\\\\", b"").replace(b'\\"', b"")
    return marks - sum(_count_marks(string[0]) for string in _STRING.finditer(unescaped)) > _MAX_MARKS


def _count_marks(text: bytes) -> int:
    """Every value but the outermost follows one of these."""
    return len(text) - len(text.translate(None, b",[{"))
