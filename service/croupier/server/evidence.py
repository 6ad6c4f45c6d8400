"""The evidence of a worker's calls: the access log, traces and the round log. Each is off by default."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, Final

from croupier.api import calls
from croupier.game.table.catalog import Catalog
from croupier.record.lines import Checkpoint
from croupier.record.writer import Receipt, RoundLog
from croupier.record.writing.file_series import LogSettings
from croupier.record.writing.links import Entry, Exchange
from croupier.server import metrics
from croupier.server.errors import StartupError
from croupier.server.json_lines import log_access, log_checkpoint
from croupier.server.logs import log
from croupier.server.settings import Settings
from croupier.server.visit import Visit

if TYPE_CHECKING:
    from croupier.server.tracing import Tracing

UNLOGGED: Final = "The round log cannot be written, so nothing is settled or drawn. Retry shortly."
FAILED: Final = "The server failed. Its log has the cause."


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
        self._catalog, self._has_access_log = catalog, settings.access_log
        self._tracing = _start_tracing(settings)
        self._round_log = _start_round_log(settings, catalog)
        self.has_round_log = self._round_log is not None
        self.is_on = bool(self._has_access_log or self._tracing or self._round_log)

    def can_keep_rounds(self) -> bool:
        return not (self._round_log and self._round_log.fault)

    def keep_rounds(
        self, visit: Visit, call: str, request: object, answer: object, on_logged: Callable[[], None]
    ) -> Receipt | None:
        """None if there is nothing to log, and so nothing to wait for."""
        if self._round_log and call in _EXCHANGES_IN and (exchanges := _EXCHANGES_IN[call](request, answer)):
            entries = [
                Entry.of(call, visit.request_id, asked, told, self._catalog) for asked, told in exchanges
            ]
            return self._round_log.append(entries, on_logged)
        return None

    def end_http(
        self, visit: Visit, call: str, method: str, route: str, path: str, status: int, seconds: float
    ) -> None:
        tracing = self._tracing
        trace_id = tracing.add_http(visit, method, route, path, status, seconds) if tracing else None
        if self._has_access_log:
            log_access(visit, call, status, seconds, trace_id)

    def end_grpc(self, visit: Visit, call: str, code: str, seconds: float) -> None:
        trace_id = self._tracing.add_grpc(visit, call, code, seconds) if self._tracing else None
        if self._has_access_log:
            log_access(visit, call, code, seconds, trace_id)

    def watch_round_log(self) -> None:
        if self._round_log:
            self._round_log.watch()

    def stop(self) -> None:
        if self._round_log:
            self._round_log.stop()
        if self._tracing:
            self._tracing.stop()


class _RoundLogListener:
    def __init__(self, directory: Path) -> None:
        self._directory = str(directory)

    def on_fault(self, fault: OSError | None) -> None:
        metrics.set_round_log_failing(fault is not None)
        if fault:
            log.error("the round log cannot be written", directory=self._directory, cause=fault.strerror)
        else:
            log.info("the round log is written again", directory=self._directory)

    def on_disturbed(self, file: Path, rescued: Path | None) -> None:
        event = "an open file of the round log was moved, changed or deleted"
        log.warning(event, file=str(file), rescued=rescued and str(rescued))

    def on_checkpoint(self, checkpoint: Checkpoint) -> None:
        log_checkpoint(checkpoint)


def log_fault(visit: Visit | None) -> None:
    log.exception("a call failed", request_id=visit.request_id if visit else None)


def _start_tracing(settings: Settings) -> "Tracing | None":
    if settings.otlp_protocol is None:
        return None
    try:
        from croupier.server.tracing import Tracing

        return Tracing(settings.otlp_protocol, "https" if settings.tls else "http")
    except Exception as error:  # The SDK has errors of many kinds for a bad setting, and some quote it.
        log.warning("tracing is off", variable="OTEL_*", cause=type(error).__name__)
        return None


def _start_round_log(settings: Settings, catalog: Catalog) -> RoundLog | None:
    if settings.round_log is None:
        return None
    log_settings = LogSettings(
        directory=settings.round_log,
        file_bytes=settings.round_log_file_mib * 2**20,
        file_seconds=settings.round_log_file_minutes * 60,
        syncs=settings.round_log_sync,
        timeout_seconds=settings.round_log_timeout,
    )
    round_log = RoundLog(log_settings, catalog, _RoundLogListener(settings.round_log))
    try:
        round_log.start()
    except OSError as error:
        raise StartupError(f"--round-log {settings.round_log}: {error.strerror}.") from None
    return round_log
