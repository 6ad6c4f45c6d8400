"""What a worker keeps of its calls: the access log, traces and the round log. Each is off by default."""

import errno
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, Final

from croupier.api import calls
from croupier.game.table.catalog import Catalog
from croupier.record.writer import Exchange, RoundLog, UnloggedError
from croupier.server import metrics
from croupier.server.access_log import log_access
from croupier.server.errors import StartupError
from croupier.server.logs import log
from croupier.server.settings import Settings
from croupier.server.visit import Visit

if TYPE_CHECKING:
    from croupier.server.tracing import Tracing

UNLOGGED: Final = "The round log cannot be written, so nothing is settled or drawn. Retry shortly."
FAILED: Final = "The server failed. Its log has the cause."

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def _one(request: Any, answer: Any) -> list[Exchange]:
    return [(request, answer)]


def _of_stream(request: Any, result: Any) -> list[Exchange]:
    return [(request.round, result.settlement)] if result.settlement else []


def _of_batch(request: Any, answer: Any) -> list[Exchange]:
    pairs = zip(request.rounds, answer.results, strict=True)
    return [(round_, result.settlement) for round_, result in pairs if result.settlement]


_EXCHANGES_IN: dict[str, Callable[[Any, Any], list[Exchange]]] = {
    calls.SETTLE_SPIN.name: _one,
    calls.DRAW_SPIN.name: _one,
    calls.SETTLE_STREAM.name: _of_stream,
    calls.SETTLE_BATCH.name: _of_batch,
}


class Evidence:
    def __init__(self, settings: Settings, catalog: Catalog) -> None:
        self._has_access_log = settings.access_log
        self._tracing = _start_tracing(settings)
        self._round_log = (
            _open_round_log(settings.round_log, settings.round_log_file_mib, catalog)
            if settings.round_log
            else None
        )
        self.is_on = bool(self._has_access_log or self._tracing or self._round_log)

    def can_keep_rounds(self) -> bool:
        return not (self._round_log and self._round_log.fault)

    def keep_rounds(self, visit: Visit, call: str, request: object, answer: object) -> None:
        """Raises UnloggedError, and the answer must then stay in."""
        if self._round_log and call in _EXCHANGES_IN and (exchanges := _EXCHANGES_IN[call](request, answer)):
            try:
                self._round_log.append(call, visit.request_id, exchanges)
            except UnloggedError:
                metrics.count_unlogged()
                raise

    def end_http(self, visit: Visit, call: str, method: str, route: str, status: int, seconds: float) -> None:
        trace_id = self._tracing.add_http(visit, method, route, status, seconds) if self._tracing else None
        if self._has_access_log:
            log_access(visit, call, status, seconds, trace_id)

    def end_grpc(self, visit: Visit, call: str, code: str, seconds: float) -> None:
        trace_id = self._tracing.add_grpc(visit, call, code, seconds) if self._tracing else None
        if self._has_access_log:
            log_access(visit, call, code, seconds, trace_id)

    def tend(self) -> None:
        if self._round_log:
            self._round_log.tend()

    def stop(self) -> None:
        if self._tracing:
            self._tracing.stop()


def log_fault(visit: Visit | None) -> None:
    log.exception("a call failed", request_id=visit.request_id if visit else None)


def _start_tracing(settings: Settings) -> "Tracing | None":
    if settings.otlp_protocol is None:
        return None
    from croupier.server.tracing import Tracing

    return Tracing(settings.otlp_protocol, "https" if settings.tls else "http")


def _open_round_log(directory: Path, file_mib: int, catalog: Catalog) -> RoundLog:
    """On a full disk a worker starts unready, and waits for room. Any other fault is a wrong setting."""
    has_started = False

    def on_change(fault: OSError | None) -> None:
        if fault and not has_started and fault.errno not in _NO_ROOM:
            raise StartupError(f"--round-log {directory}: {fault.strerror}.")
        metrics.set_round_log_failing(fault is not None)
        if fault:
            log.error("the round log cannot be written", directory=str(directory), cause=fault.strerror)
        else:
            log.info("the round log is written again", directory=str(directory))

    try:
        directory.mkdir(0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise StartupError(f"--round-log {directory}: {error.strerror}.") from None
    round_log = RoundLog(directory, file_mib * 2**20, catalog, on_change)
    round_log.tend()
    has_started = True
    return round_log
