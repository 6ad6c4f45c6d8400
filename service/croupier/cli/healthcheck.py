import http.client
from contextlib import closing
from pathlib import Path

import click

from croupier.cli import options
from croupier.cli.options import FILE, Number, setting
from croupier.server.probing import probing_context, reachable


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
    host = reachable(host)
    try:
        if tls_cert is None:
            connection = http.client.HTTPConnection(host, http_port, timeout=timeout)
        else:
            identity = (healthcheck_cert, None) if healthcheck_cert else (tls_cert, tls_key)
            connection = http.client.HTTPSConnection(
                host, http_port, timeout=timeout, context=probing_context(*identity)
            )
        with closing(connection):
            connection.request("GET", "/readyz")
            status = connection.getresponse().status
    except (OSError, http.client.HTTPException) as error:
        raise click.ClickException(f"No answer from {host} port {http_port}: {error}") from None
    if status != http.client.OK:
        raise click.ClickException(f"The server is not ready: /readyz answered {status}.")
    click.echo("ready")
