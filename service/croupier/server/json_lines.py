"""The JSON lines that are printed whatever the log level: one for each call, and the round log's checkpoints.

They bypass the other logs' machinery, which would take longer than a call.
"""

import json
from datetime import UTC, datetime

import msgspec

from croupier.record.lines import Checkpoint
from croupier.server.standard_error import standard_error
from croupier.server.visit import Visit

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
    standard_error.offer(line + b"\n")


def log_checkpoint(checkpoint: Checkpoint) -> None:
    """A later checkpoint of the same file proves all that an earlier one does, so it may replace it."""
    entry = msgspec.structs.asdict(checkpoint) | {"level": "info", "timestamp": datetime.now(UTC)}
    standard_error.insist(checkpoint.file, _encode(entry) + b"\n")
