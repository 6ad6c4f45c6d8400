"""Picks the transport and the codec for a URL. gRPC is an optional extra, so only a gRPC URL imports it."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from croupier_client.codec import Codec, JsonCodec
from croupier_client.rest import AsyncRestTransport, RestTransport
from croupier_client.target import Target

if TYPE_CHECKING:
    from croupier_client.rpc import AsyncGrpcTransport, GrpcTransport


def blocking_transport(target: Target) -> "RestTransport | GrpcTransport":
    if not target.is_grpc:
        return RestTransport(target)
    with _grpc_extra():
        from croupier_client.rpc import GrpcTransport
    return GrpcTransport(target)


def async_transport(target: Target) -> "AsyncRestTransport | AsyncGrpcTransport":
    if not target.is_grpc:
        return AsyncRestTransport(target)
    with _grpc_extra():
        from croupier_client.rpc import AsyncGrpcTransport
    return AsyncGrpcTransport(target)


def codec_for(target: Target) -> Codec:
    if not target.is_grpc:
        return JsonCodec()
    with _grpc_extra():
        from croupier_client.rpc_codec import ProtobufCodec
    return ProtobufCodec()


@contextmanager
def _grpc_extra() -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            f"A gRPC URL needs the extra croupier-client[grpc], and {error.name} is not installed. "
            "Install the extra, or use an http:// URL.",
            name=error.name,
        ) from error
