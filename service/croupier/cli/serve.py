"""The commands that run a server and probe it: `serve` and `healthcheck`."""

import http.client
import ssl
from contextlib import closing
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from croupier.cli import options
from croupier.cli.options import FILE, PORT, Number, setting
from croupier.game.table.catalog import load_catalog
from croupier.server.settings import probing_context, reachable

_DAY = 86_400


@click.command(cls=options.CommandWithSecrets)
@options.host
@options.http_port
@setting("--grpc-port", "The gRPC port.", type=PORT, default=50051)
@setting("--workers", "Processes that share the two ports.", type=click.IntRange(1, 256), default=1)
@options.rules_dir
@setting("--api-keys", "Bearer keys, separated by commas.")
@setting("--api-keys-file", "A file of bearer keys, one on each line.", type=FILE)
@setting("--allow-anonymous", "Serve beyond loopback with no keys or client certificates.", is_flag=True)
@options.tls_cert
@options.tls_key
@setting("--tls-client-ca", "Require client certificates that this authority signed.", type=FILE)
@setting("--cors-origins", "Origins that browsers may call from, separated by commas.")
@setting(
    "--shutdown-delay", "Seconds to keep serving once readiness is off.", type=Number(0, _DAY), default=0
)
@setting("--shutdown-grace", "Seconds for requests in flight to finish.", type=Number(0, _DAY), default=10)
@setting("--client-timeout", "Seconds for a client to send or read.", type=Number(0.1, _DAY), default=20)
@setting("--max-requests", "Requests in flight in each worker.", type=click.IntRange(1), default=1024)
@setting("--max-streams", "Open gRPC streams in each worker.", type=click.IntRange(1), default=1024)
@setting("--max-buffered-mib", "Large messages held by each worker.", type=click.IntRange(16), default=64)
@setting("--max-connection-age", "Seconds after which a client must reconnect.", type=Number(1, _DAY))
@setting(
    "--log-level",
    "The least severe level to log.",
    type=click.Choice(["debug", "info", "warning", "error"], case_sensitive=False),
    default="info",
)
@setting("--access-log", "Log a JSON line for each call.", is_flag=True)
@setting(
    "--round-log",
    "A directory in which to log every settlement and draw.",
    type=Path,  # click.Path would look at the disk, which may be stalled.
    metavar="DIRECTORY",
)
@setting(
    "--round-log-file-mib", "The size at which a new file is started.", type=click.IntRange(1), default=64
)
@setting(
    "--round-log-file-minutes",
    "The age at which a file with records is closed.",
    type=Number(0, 366 * 24 * 60, min_open=True),
    default=60,
)
@setting(
    "--round-log-sync/--no-round-log-sync",
    "Put each record on the disk before its answer leaves.",
    default=True,
)
@setting(
    "--round-log-timeout", "Seconds that a call may wait for the disk.", type=Number(0.1, _DAY), default=3
)
def serve(
    rules_dir: Path | None,
    api_keys: str | None,
    api_keys_file: Path | None,
    tls_cert: Path | None,
    tls_key: Path | None,
    tls_client_ca: Path | None,
    cors_origins: str | None,
    **plain: Any,
) -> None:
    """Serve REST and gRPC.

    To trace calls, set OTEL_EXPORTER_OTLP_ENDPOINT.
    """
    asks_for_sync = (
        click.get_current_context().get_parameter_source("round_log_sync") is not ParameterSource.DEFAULT
    )
    if asks_for_sync and plain["round_log_sync"] and plain["round_log"] is None:
        raise click.UsageError("--round-log-sync needs --round-log.")

    from croupier.server.main import run_server
    from croupier.server.settings import Settings, load_api_keys, load_tls, parse_origins

    settings = Settings(
        api_keys=load_api_keys(api_keys, api_keys_file),
        tls=load_tls(tls_cert, tls_key, tls_client_ca),
        cors_origins=parse_origins(cors_origins),
        **plain,
    )
    run_server(settings, load_catalog(rules_dir))


@click.command()
@options.host
@options.http_port
@options.tls_cert
@options.tls_key
@setting(
    "--healthcheck-cert", "For mutual TLS: a PEM certificate and key. Defaults to the server's.", type=FILE
)
@click.option("--timeout", type=Number(0.1), default=3, help="Seconds to wait.")
def healthcheck(
    host: str,
    http_port: int,
    tls_cert: Path | None,
    tls_key: Path | None,
    healthcheck_cert: Path | None,
    timeout: float,
) -> None:
    """Exit with 0 if the server that these settings describe is ready, and with 1 if not."""
    host, identity = reachable(host), healthcheck_cert or tls_cert
    if identity is None or tls_cert is None:
        connection = http.client.HTTPConnection(host, http_port, timeout=timeout)
        hint = "If it serves TLS, give this command the server's --tls-cert and --tls-key."
    else:
        context = _showing(identity, None if healthcheck_cert else tls_key)
        connection = http.client.HTTPSConnection(host, http_port, timeout=timeout, context=context)
        hint = (
            f"Under mutual TLS, that means it refused the certificate in {identity}. Give --healthcheck-cert "
            "one that its --tls-client-ca signed, and that allows client authentication."
        )
    try:
        with closing(connection):
            connection.request("GET", "/readyz")
            status = connection.getresponse().status
    except (ssl.SSLError, ConnectionResetError, BrokenPipeError) as error:
        # The server sends no TLS alert, so the error itself names no cause.
        raise click.ClickException(f"{host} port {http_port} hung up ({error}). {hint}") from None
    except (OSError, http.client.HTTPException) as error:
        raise click.ClickException(f"No answer from {host} port {http_port}: {error}") from None
    if status != http.client.OK:
        raise click.ClickException(f"The server is not ready: /readyz answered {status}.")
    click.echo("ready")


def _showing(cert: Path, key: Path | None) -> ssl.SSLContext:
    context = probing_context()
    try:
        context.load_cert_chain(cert, key, password="")
    except OSError as error:
        raise click.ClickException(
            f"Cannot load {cert} with an unencrypted key from {key or 'the same file'}: {error}"
        ) from None
    return context
