"""Finds where a logged answer differs from the replay's."""

from collections.abc import Iterator
from typing import Any

from msgspec import json

from croupier.messages.errors import clipped, field_path, quoted

_ABSENT = object()


def first_difference(logged: object, replayed: object) -> str | None:
    """Both are plain JSON values. A violation's message may change between releases, so it does not count."""
    return next(_differences("answer", logged, replayed), None)


def _differences(path: str, logged: Any, replayed: Any) -> Iterator[str]:
    if isinstance(logged, dict) and isinstance(replayed, dict):
        for key in logged | replayed:
            if not (key == "message" and path.endswith(".violation")):
                yield from _differences(
                    field_path(path, key), logged.get(key, _ABSENT), replayed.get(key, _ABSENT)
                )
    elif isinstance(logged, list) and isinstance(replayed, list) and len(logged) == len(replayed):
        for index, pair in enumerate(zip(logged, replayed, strict=True)):
            yield from _differences(f"{path}[{index}]", *pair)
    elif logged != replayed or type(logged) is not type(replayed):
        yield f"{path} is {_shown(logged)} in the log, and {_shown(replayed)} on replay."


def _shown(value: object) -> str:
    if isinstance(value, list):
        return f"a list of {len(value)}"
    if isinstance(value, str):
        return repr(value) if value.startswith("sha256:") and len(value) < 80 else quoted(value)
    return "absent" if value is _ABSENT or value is None else clipped(json.encode(value).decode())
