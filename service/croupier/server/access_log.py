"""A JSON line for each call, on standard error. The other logs' machinery would take longer than the call."""

import contextlib
import json
import os
from datetime import UTC, datetime

import msgspec

from croupier.server.visit import Visit

_STANDARD_ERROR = 2
_encode = msgspec.json.Encoder().encode


def log_access(visit: Visit, call: str, status: int | str, seconds: float, trace_id: str | None) -> None:
    entry = {
        "event": "call",
        "level": "info",
        "timestamp": datetime.now(UTC),
        "request_id": visit.request_id,
        "door": "grpc" if isinstance(status, str) else "rest",
        "call": call,
        "status": status,
        "duration_ms": round(seconds * 1e6) / 1000,
        "rule_set": visit.rule_set,
        "round_id": visit.round_id,
        "bets": visit.bets,
    }
    if visit.rounds:
        entry["rounds"] = visit.rounds
    if trace_id:
        entry["trace_id"] = trace_id
    line = _encode(entry)
    if not line.isascii():  # Some characters would end the line for a reader, or drive a terminal.
        line = json.dumps(json.loads(line), separators=(",", ":")).encode()
    # One short write, so that workers' lines do not mix. A log that nobody reads must cost no answer.
    with contextlib.suppress(OSError):
        os.write(_STANDARD_ERROR, line + b"\n")
