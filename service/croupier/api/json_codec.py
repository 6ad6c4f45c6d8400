"""Messages to and from JSON."""

import re
from codecs import BOM_UTF8
from typing import TypeVar

import msgspec

from croupier.api.errors import RefusalError, too_many_rounds, too_many_values, violation
from croupier.api.mismatch import explain_mismatch
from croupier.api.requests import SettleSpinRequest
from croupier.api.sizes import MAX_BETS, MAX_ROUNDS

RequestT = TypeVar("RequestT")

# A bet has at most 7 values, and the rest of a round fewer than 150.
_MAX_VALUES = 7 * MAX_BETS + 150 * MAX_ROUNDS
_STRING = re.compile(rb'"[^"]*"')

encode = msgspec.json.Encoder().encode


class NotJsonError(RefusalError):
    """The body cannot be read at all, as opposed to being JSON of the wrong shape."""


class _Batch(msgspec.Struct, forbid_unknown_fields=True):
    # Left undecoded, so that a malformed round refuses only itself.
    rounds: list[msgspec.Raw]


def decode(body: bytes, shape: type[RequestT]) -> RequestT:
    if len(body) > _MAX_VALUES and _holds_too_many_values(body):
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


def _decode(text: bytes | msgspec.Raw, shape: type[RequestT]) -> RequestT:
    try:
        try:
            return msgspec.json.decode(text, type=shape)
        except msgspec.ValidationError as error:
            # Decoding stops at the first mismatch, so the rest may not be JSON at all.
            msgspec.json.decode(text, type=msgspec.Raw)
            field, message = explain_mismatch(error, shape, text)
            raise RefusalError([violation(field, "MALFORMED", message)]) from None
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        cause = str(error)
    except RecursionError:
        cause = "it is nested too deeply"
    raise NotJsonError([violation("", "MALFORMED", f"The request must be JSON in UTF-8 ({cause}).")])


def _holds_too_many_values(body: bytes) -> bool:
    """Count without decoding: 16 MiB of `{},` would become hundreds of megabytes of bets."""
    commas = body.count(b",")
    if commas <= _MAX_VALUES:
        return False
    unescaped = body.replace(b"\\\\", b"").replace(b'\\"', b"")
    return commas - sum(string[0].count(b",") for string in _STRING.finditer(unescaped)) > _MAX_VALUES
