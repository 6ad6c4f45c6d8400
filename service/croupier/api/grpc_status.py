"""A refusal as a gRPC status with details, and back."""

from collections.abc import Sequence
from typing import Any

from google.rpc import code_pb2, error_details_pb2, status_pb2

from croupier.game.errors import Violation, clipped

# Clients drop trailers past 8 KB at random, and the details grow by a third in transit.
_MAX_STATUS_BYTES = 4000
_MAX_SUMMARY_LENGTH = 200
_MAX_DESCRIPTION_LENGTH = 2000


def status_of(violations: Sequence[Violation]) -> Any:
    """As many of the violations as fit."""
    first = violations[0]
    status = status_pb2.Status(
        code=code_pb2.INVALID_ARGUMENT, message=clipped(str(first), _MAX_SUMMARY_LENGTH)
    )
    status.details.add().Pack(error_details_pb2.ErrorInfo(reason=first.reason, domain="croupier"))
    slot, bad_request = status.details.add(), error_details_pb2.BadRequest()
    for violation in violations:
        bad_request.field_violations.add(
            field=violation.field,
            reason=violation.reason,
            description=clipped(violation.message, _MAX_DESCRIPTION_LENGTH),
        )
        slot.Pack(bad_request)
        if status.ByteSize() > _MAX_STATUS_BYTES:
            del bad_request.field_violations[-1]
            slot.Pack(bad_request)
            break
    return status


def violations_in(serialized_status: bytes) -> list[Violation]:
    bad_request = error_details_pb2.BadRequest()
    for detail in status_pb2.Status.FromString(serialized_status).details:
        detail.Unpack(bad_request)
    return [Violation(each.field, each.reason, each.description) for each in bad_request.field_violations]
