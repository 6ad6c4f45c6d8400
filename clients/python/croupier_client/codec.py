"""Encodes requests and decodes answers. An answer may have fields and values that a newer server added."""

import json
from abc import ABC, abstractmethod
from typing import Any

import msgspec
from msgspec import inspect

from croupier.messages.calls import AnswerT
from croupier.messages.errors import refusal
from croupier.messages.requests import CarriedBet
from croupier.messages.shapes import type_of
from croupier.messages.sizes import MAX_REQUEST_BYTES, request_too_large
from croupier_client.errors import UnexpectedAnswerError


class Codec(ABC):
    def encode_request(self, request: msgspec.Struct) -> bytes:
        try:
            data = self.encode(request)
        except (AttributeError, KeyError, OverflowError, TypeError, ValueError) as error:
            cause = f"A field has the wrong type or an impossible value: {error}"
        else:
            if len(data) > MAX_REQUEST_BYTES:
                # gRPC reports an oversized request with the same code as overload, which invites a retry.
                raise request_too_large()
            return data
        # The encoder's error is not chained, because it holds the whole value, which may be a server seed.
        raise refusal("", "MALFORMED", cause)

    @abstractmethod
    def encode(self, message: msgspec.Struct) -> bytes: ...

    @abstractmethod
    def decode(self, data: bytes, shape: type[AnswerT]) -> AnswerT: ...


class JsonCodec(Codec):
    def encode(self, message: msgspec.Struct) -> bytes:
        data = msgspec.json.encode(message)
        if b"null" not in data and b'"newer_fields"' not in data:
            return data
        # msgspec writes NaN and infinity as null, which would turn a limit into no limit. json refuses them.
        plain = _with_newer_fields(msgspec.to_builtins(message))
        return json.dumps(plain, allow_nan=False, ensure_ascii=False, separators=(",", ":")).encode()

    def decode(self, data: bytes, shape: type[AnswerT]) -> AnswerT:
        try:
            try:
                return msgspec.json.decode(data, type=shape)
            except msgspec.ValidationError:
                answer: AnswerT = _from_a_newer_server(msgspec.json.decode(data), type_of(shape))
                return answer
        except (TypeError, ValueError, RecursionError) as error:
            raise not_an_answer(shape, error) from None


def not_an_answer(shape: type, error: Exception) -> UnexpectedAnswerError:
    return UnexpectedAnswerError(f"The answer is not a {shape.__name__}: {error}")


def _with_newer_fields(request: dict[str, Any]) -> dict[str, Any]:
    """Changes a request's plain data so that each carried bet is as the server gave it."""
    for round_ in (request, *request.get("rounds", ())):
        if carried := round_.get("carried"):
            round_["carried"] = [(bet.pop("newer_fields", None) or {}) | bet for bet in carried]
    return request


def _from_a_newer_server(value: Any, expected: inspect.Type) -> Any:
    """Decode by type, but accept any text for an enum, and allow unknown fields."""
    match expected, value:
        case inspect.UnionType(types=(only, _)), _:
            return None if value is None else _from_a_newer_server(value, only)
        case inspect.StructType(cls=shape, fields=fields), dict():
            known = {
                f.name: _from_a_newer_server(value.pop(f.name), f.type) for f in fields if f.name in value
            }
            return shape(**known, newer_fields=value) if shape is CarriedBet and value else shape(**known)
        case inspect.ListType(item_type=item_type), list():
            return [_from_a_newer_server(item, item_type) for item in value]
        case inspect.DictType(value_type=value_type), dict():
            return {key: _from_a_newer_server(item, value_type) for key, item in value.items()}
        case (inspect.LiteralType() | inspect.StrType(), str()) | (inspect.BoolType(), bool()):
            return value
        case (inspect.IntType(), int()) | (inspect.FloatType(), int() | float()) if not isinstance(
            value, bool
        ):
            return value
    raise TypeError(f"{value!r:.60} has the wrong type")
