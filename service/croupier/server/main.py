"""Starts the service: one worker in this process, or a supervisor of several."""

import os
import signal
import sys
from dataclasses import replace
from ipaddress import ip_address

from croupier import __version__
from croupier.game.table.catalog import Catalog
from croupier.game.table.compiled import CompiledTable
from croupier.game.table.edge import spots_favouring_the_player
from croupier.server.logs import configure_logs, log
from croupier.server.settings import Settings, StartupError
from croupier.server.supervisor import supervise
from croupier.server.system import claim_ports
from croupier.server.telemetry import prepare_otel_variables


def run_server(settings: Settings, catalog: Catalog) -> None:
    """Return after a clean shutdown, or raise StartupError."""
    # A container's first process ignores a signal that has no handler. A worker later sets its own.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    configure_logs(settings.log_level)
    settings = replace(claim_ports(settings), otlp_protocol=prepare_otel_variables(os.environ))
    if _is_open_to_anyone(settings) and not settings.allow_anonymous:
        raise StartupError(
            f"Anybody who can reach {settings.host} could call this server. "
            "Set a key in CROUPIER_API_KEYS, or pass --allow-anonymous (CROUPIER_ALLOW_ANONYMOUS)."
        )
    # Libraries read these as they load. gRPC's core would write unstructured lines into the log.
    os.environ.setdefault("GRPC_VERBOSITY", "NONE")
    os.environ.pop("PROMETHEUS_MULTIPROC_DIR", None)
    if settings.workers > 1:
        supervise(settings, catalog, lambda: _announce(settings, catalog))
    else:
        from croupier.server.worker import run_worker

        run_worker(settings, catalog, lambda: _announce(settings, catalog))
    log.info("stopped")


def _is_open_to_anyone(settings: Settings) -> bool:
    knows_its_callers = settings.api_keys or (settings.tls and settings.tls.client_ca)
    return not (knows_its_callers or ip_address(settings.host).is_loopback)


def _warn_of_likely_mistakes(catalog: Catalog) -> None:
    for rules in catalog.rule_sets.values():
        table = CompiledTable(rules, catalog.payout_tables[rules.payout_table])
        if spots := spots_favouring_the_player(table):
            log.warning("a table favours the player", rule_set=rules.name, kind=spots[0].kind)
        elif not table.offered:
            log.warning("a table offers no bet", rule_set=rules.name)


def _announce(settings: Settings, catalog: Catalog) -> None:
    if _is_open_to_anyone(settings):
        log.warning("listening beyond loopback with no API keys", host=settings.host)
    _warn_of_likely_mistakes(catalog)
    secure = "s" if settings.tls else ""
    log.info(
        "serving",
        http=f"http{secure}://{settings.address(settings.http_port)}",
        grpc=f"grpc{secure}://{settings.address(settings.grpc_port)}",
        workers=settings.workers,
        rule_sets=len(catalog.rule_sets),
        version=__version__,
    )
