"""Reads the maps whose keys are kinds of bet."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TypeVar

from croupier.game.errors import member, quoted, refusal
from croupier.game.messages.vocabulary import Kind

ValueT = TypeVar("ValueT")


def by_kind(
    values: Mapping[str, ValueT] | None, path: str, kinds: Sequence[Kind]
) -> Iterator[tuple[Kind, ValueT, str]]:
    """Each entry of a map whose keys must be among `kinds`, with its path."""
    values = values or {}
    # The stranger that sorts first is named, since a protobuf map has no order and both doors must agree.
    stranger = min((key for key in values if key not in kinds), default=None)
    if stranger == "announced":
        message = "An announced bet has no price or limit of its own: its chips take their spots'."
        raise refusal(member(path, stranger), "INVALID_RULES", message)
    if stranger is not None:
        message = f"{quoted(stranger)} is not a kind of bet. The kinds are: {', '.join(kinds)}."
        raise refusal(member(path, stranger), "INVALID_RULES", message)
    return ((kind, values[kind], f"{path}.{kind}") for kind in kinds if kind in values)
