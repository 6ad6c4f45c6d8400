"""Vets the OTEL_* variables. Platforms set them for every service, so none may stop this one.

A warning names the variable and never its value, which may hold a token.
"""

import re
from collections.abc import Callable, MutableMapping
from importlib.metadata import entry_points
from pathlib import Path
from urllib.parse import unquote, urlsplit

from croupier.server.logs import log

_HTTP, _GRPC = "http/protobuf", "grpc"
_OTLP = "OTEL_EXPORTER_OTLP_"
# Both protocols can send these. A name that ends in `-bin` would need bytes over gRPC.
_HEADER = re.compile(r"[\w.-]+(?<!-bin)[ \t]*=[ \t]*[ -~]*", re.ASCII | re.IGNORECASE)

Environment = MutableMapping[str, str]
Check = Callable[[str], object]


def _is_installed(group: str) -> Check:
    return lambda name: name in entry_points(group=f"opentelemetry_{group}").names


def _is_header(entry: str) -> bool:
    name, equals, value = entry.partition("=")
    return bool(_HEADER.fullmatch(name + equals + unquote(value)))


_COUNT = re.compile(r"[0-9]{1,9}").fullmatch, "a whole number"
_POSITIVE = re.compile(r"[1-9][0-9]{0,8}").fullmatch, "a whole number from 1"
# Each pattern of names has a check of the value, and the words for a value that passes.
_VALUES: dict[str, tuple[Check, str]] = {
    rf"{_OTLP}(TRACES_)?PROTOCOL": (lambda value: value.lower() in (_HTTP, _GRPC), f"{_HTTP} or {_GRPC}"),
    rf"{_OTLP}(TRACES_)?COMPRESSION": (
        lambda value: value.lower() in ("gzip", "deflate", "none"),
        "gzip, deflate or none",
    ),
    rf"{_OTLP}(TRACES_)?TIMEOUT": (re.compile(r"[0-9]{1,9}(\.[0-9]+)?").fullmatch, "a number"),
    rf"{_OTLP}(TRACES_)?(CERTIFICATE|CLIENT_CERTIFICATE|CLIENT_KEY)": (
        lambda value: Path(value).exists(),
        "the path of a file",
    ),
    r"OTEL_BSP_(SCHEDULE_DELAY|EXPORT_TIMEOUT|MAX_QUEUE_SIZE|MAX_EXPORT_BATCH_SIZE)": _POSITIVE,
    r"OTEL_((SPAN|EVENT|LINK)_)?(ATTRIBUTE|EVENT|LINK)_(COUNT|VALUE_LENGTH)_LIMIT": _COUNT,
    r"OTEL_TRACES_SAMPLER": (
        re.compile(r"(parentbased_)?(always_on|always_off|traceidratio)", re.IGNORECASE).fullmatch,
        "a sampler of the SDK",
    ),
    r"OTEL_TRACES_SAMPLER_ARG": (lambda value: 0 <= float(value) <= 1, "a number from 0 to 1"),
    r"OTEL_PYTHON_CONTEXT": (_is_installed("context"), "an installed context"),
    r"OTEL_PYTHON_METER_PROVIDER": (_is_installed("meter_provider"), "an installed provider"),
}
# These variables are lists, of which the entries that pass are kept.
_ENTRIES: dict[str, tuple[Check, str]] = {
    rf"{_OTLP}(TRACES_)?HEADERS": (_is_header, "NAME=VALUE in printable ASCII"),
    r"OTEL_PROPAGATORS": (
        lambda name: name == "none" or _is_installed("propagator")(name),
        "an installed propagator, such as tracecontext",
    ),
}


def vet_otel_variables(environment: Environment) -> str | None:
    """Leaves only what the SDK can use, and returns the protocol for spans, or None if tracing is off.

    Call this before FastAPI is imported, which makes OpenTelemetry read some of them even with tracing off.
    """
    for name in _names_in(environment):
        _set(environment, name, environment[name].strip())
    protocol = _protocol_after_vetting(environment) if _asks_for_tracing(environment) else None
    if protocol is None:
        for name in _names_in(environment):
            del environment[name]
    return protocol


def _asks_for_tracing(environment: Environment) -> bool:
    exporters = environment.get("OTEL_TRACES_EXPORTER", "otlp").lower().replace(",", " ").split()
    is_disabled = exporters == ["none"] or environment.get("OTEL_SDK_DISABLED", "").lower() == "true"
    if is_disabled or _name_of("ENDPOINT", environment) not in environment:
        return False
    if "otlp" not in exporters:
        log.warning("tracing is off", variable="OTEL_TRACES_EXPORTER", expected="otlp")
    return "otlp" in exporters


def _protocol_after_vetting(environment: Environment) -> str | None:
    for name in _names_in(environment):
        _set(environment, name, _usable_part(name, environment[name]))
    protocol = environment.get(_name_of("PROTOCOL", environment), _HTTP).lower()
    if protocol == _GRPC:
        _leave_only_gzip(environment)
    _fit_batches_to_the_queue(environment)
    endpoint = _name_of("ENDPOINT", environment)
    if protocol == _HTTP and not _passes(_is_http_url, environment[endpoint]):
        log.warning("tracing is off", variable=endpoint, expected="a URL such as http://collector:4318")
        return None
    return protocol


def _leave_only_gzip(environment: Environment) -> None:
    """The exporter for gRPC refuses every other compression, and even the name of its default, `none`."""
    name = _name_of("COMPRESSION", environment)
    compression = environment.pop(name, "none").lower()
    environment.pop(f"{_OTLP}COMPRESSION", None)
    if compression == "gzip":
        environment[name] = compression
    elif compression != "none":
        log.warning("a variable is ignored", variable=name, expected="gzip or none")


def _fit_batches_to_the_queue(environment: Environment) -> None:
    """The SDK refuses a batch that is larger than the queue, even if that is its own default."""
    queue = int(environment.get("OTEL_BSP_MAX_QUEUE_SIZE", 2048))
    batch = int(environment.get("OTEL_BSP_MAX_EXPORT_BATCH_SIZE", 512))
    environment["OTEL_BSP_MAX_EXPORT_BATCH_SIZE"] = str(min(batch, queue))


def _usable_part(name: str, value: str) -> str:
    for pattern, (check, expected) in _VALUES.items():
        if re.fullmatch(pattern, name) and not _passes(check, value):
            log.warning("a variable is ignored", variable=name, expected=expected)
            return ""
    for pattern, (check, expected) in _ENTRIES.items():
        if re.fullmatch(pattern, name):
            entries = [entry.strip() for entry in value.split(",") if entry.strip()]
            usable = list(filter(check, entries))
            if usable != entries:
                log.warning("a part of a variable is ignored", variable=name, expected=expected)
            return ",".join(usable)
    return value


def _is_http_url(text: str) -> bool:
    url = urlsplit(text)
    return url.scheme in ("http", "https") and bool(url.hostname) and url.port != 0


def _passes(check: Check, value: str) -> bool:
    try:
        return bool(check(value))
    except (OSError, ValueError):
        return False


def _name_of(setting: str, environment: Environment) -> str:
    """The exporter's variable for traces wins over its general one."""
    return name if (name := f"{_OTLP}TRACES_{setting}") in environment else f"{_OTLP}{setting}"


def _names_in(environment: Environment) -> list[str]:
    return [name for name in environment if name.startswith("OTEL_")]


def _set(environment: Environment, name: str, value: str) -> None:
    """The standard counts an empty variable as unset, but the SDK does not always."""
    if value:
        environment[name] = value
    else:
        del environment[name]
