"""How a server is reached from its own machine."""

import ssl

_LOOPBACK_OF = {"0.0.0.0": "127.0.0.1", "::": "::1"}


def reachable(host: str) -> str:
    return _LOOPBACK_OF.get(host, host)


def probing_context() -> ssl.SSLContext:
    # A probe sends no secret, and the server's certificate rarely names loopback, so it is not verified.
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname = False
    context.verify_mode = ssl.CERT_NONE
    return context
