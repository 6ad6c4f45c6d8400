import http.client
import ssl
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
