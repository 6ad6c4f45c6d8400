"""The service's methods, from a request's bytes to its answer's."""

from collections.abc import Callable

from croupier.api import calls
from croupier.api import proto_codec as codec
from croupier.api.requests import DescribeTableRequest, DrawSpinRequest, ListCatalogRequest
from croupier.engine import Engine

Method = Callable[[bytes], bytes]


def unary_methods(engine: Engine) -> dict[str, Method]:
    def list_catalog(data: bytes) -> bytes:
        codec.decode(data, ListCatalogRequest)
        return codec.encode(engine.list_catalog())

    return {
        calls.SETTLE_SPIN.name: lambda data: codec.encode_settlement(
            engine.settle_spin(codec.decode_round(data))
        ),
        calls.SETTLE_BATCH.name: lambda data: codec.encode_batch(
            engine.settle_batch(codec.decode_batch(data))
        ),
        calls.VALIDATE_BETS.name: lambda data: codec.encode(
            engine.validate_bets(codec.decode_validation(data))
        ),
        calls.DESCRIBE_TABLE.name: lambda data: codec.encode(
            engine.describe_table(codec.decode(data, DescribeTableRequest))
        ),
        calls.DRAW_SPIN.name: lambda data: codec.encode(
            engine.draw_spin(codec.decode(data, DrawSpinRequest))
        ),
        calls.LIST_CATALOG.name: list_catalog,
    }


def stream_method(engine: Engine) -> Method:
    return lambda data: codec.encode_streamed_result(
        engine.settle_streamed(codec.decode_streamed_round(data))
    )
