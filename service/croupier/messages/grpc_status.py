"""A refusal as a gRPC status with details, and back."""

from bisect import bisect_right
from collections.abc import Sequence
from typing import Any
from urllib.parse import quote

from google.rpc import code_pb2, error_details_pb2, status_pb2

from croupier.messages.errors import MAX_VIOLATIONS, Violation

# Stock nginx turns trailers past 4 KB into UNAVAILABLE. A status grows by up to half in transit, and shares
# that room with a request id.
_MAX_STATUS_BYTES = 2400
# These two leave room for the first violation, whatever text it echoes.
_MAX_SUMMARY_BYTES = 150
_MAX_DESCRIPTION_BYTES = 1000


def status_of(violations: Sequence[Violation]) -> Any:
    """The first violations, as many as fit, and a count of the rest."""
    more = range(2, len(violations) + 1)
    fitting = bisect_right(more, _MAX_STATUS_BYTES, key=lambda count: _size(_listing(violations, count)))
    return _listing(violations, 1 + fitting)


def violations_in(serialized_status: bytes) -> list[Violation]:
    bad_request = error_details_pb2.BadRequest()
    for detail in status_pb2.Status.FromString(serialized_status).details:
        detail.Unpack(bad_request)
    return [Violation(each.field, each.reason, each.description) for each in bad_request.field_violations]


def _listing(violations: Sequence[Violation], count: int) -> Any:
    first = violations[0]
    status = status_pb2.Status(code=code_pb2.INVALID_ARGUMENT, message=_cut(str(first), _MAX_SUMMARY_BYTES))
    info = error_details_pb2.ErrorInfo(reason=first.reason, domain="croupier")
    if left_out := len(violations) - count:
        info.metadata["violations_left_out"] = str(left_out)
        # The search for violations stops at that many, so the request may have more.
        or_more = " or more" if len(violations) == MAX_VIOLATIONS else ""
        status.message += f" (Violations left out of the details: {left_out}{or_more}.)"
    bad_request = error_details_pb2.BadRequest()
    for each in violations[:count]:
        description = _cut(each.message, _MAX_DESCRIPTION_BYTES)
        bad_request.field_violations.add(field=each.field, reason=each.reason, description=description)
    status.details.add().Pack(info)
    status.details.add().Pack(bad_request)
    return status


def _size(status: Any) -> int:
    """The message counts twice, since it is also sent, percent-encoded, as `grpc-message`."""
    return int(status.ByteSize()) + len(quote(status.message, safe=" "))


def _cut(text: str, most_bytes: int) -> str:
    data = text.encode()
    return text if len(data) <= most_bytes else f"{data[:most_bytes].decode(errors='ignore')}..."
