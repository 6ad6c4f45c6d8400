"""A table's limits, checked and resolved to a bound for each kind."""

from typing import TypeVar

from msgspec.structs import asdict, replace

from croupier.game.errors import refusal
from croupier.game.messages.requests import Bounds, Limits
from croupier.game.messages.vocabulary import SPOT_KINDS, Kind
from croupier.game.table.kinds import by_kind

StatedT = TypeVar("StatedT", Limits, Bounds)

WHOLE_SLIP = tuple(name for name in Limits.__struct_fields__ if name not in ("min", "max", "by_kind"))
"""The limits that are not on single spots."""

_FALLBACKS: dict[Kind, Kind] = {"zero_split": "split", "trio": "street"}
_LARGEST_BOUND = 2**63 - 1
_UNSTATED = Bounds()


class TableLimits:
    def __init__(self, limits: Limits, path: str) -> None:
        for name in WHOLE_SLIP:
            _check_range(getattr(limits, name), path, name)
        _check_bounds(limits.min, limits.max, path)
        self.stated = limits
        self.minima: dict[Kind, int | None] = dict.fromkeys(SPOT_KINDS, limits.min)
        self.maxima: dict[Kind, int | None] = dict.fromkeys(SPOT_KINDS, limits.max)
        if limits.by_kind:
            self._apply_kinds(limits, path)
        if most := limits.total_max:
            least = max(
                filter(None, (limits.min, limits.inside_min, limits.total_min, *self.minima.values())),
                default=0,
            )
            if least > most:
                raise refusal(path, "INVALID_RULES", f"A minimum, {least}, is above total_max, {most}.")

    def _apply_kinds(self, limits: Limits, path: str) -> None:
        stated: dict[Kind | None, Bounds] = {}
        for kind, bounds, kind_path in by_kind(limits.by_kind, f"{path}.by_kind", SPOT_KINDS):
            _check_bounds(bounds.min, bounds.max, kind_path)
            stated[kind] = bounds
        for kind in SPOT_KINDS:
            if kind in stated or _FALLBACKS.get(kind) in stated:
                own, fallback = stated.get(kind, _UNSTATED), stated.get(_FALLBACKS.get(kind), _UNSTATED)
                self.minima[kind] = own.min or fallback.min or limits.min
                self.maxima[kind] = own.max or fallback.max or limits.max
                _check_bounds(self.minima[kind], self.maxima[kind], f"{path}.by_kind.{kind}")


def limits_over(base: Limits | None, stated: Limits | None) -> Limits | None:
    """Each stated bound replaces that one bound, and the others stay."""
    if base is None or stated is None:
        return base or stated
    kinds = dict(base.by_kind or {})
    for kind, bounds in (stated.by_kind or {}).items():
        kinds[kind] = _over(kinds.get(kind, _UNSTATED), bounds)
    return replace(_over(base, stated), by_kind=kinds)


def _over(base: StatedT, stated: StatedT) -> StatedT:
    return replace(base, **{name: value for name, value in asdict(stated).items() if value is not None})


def _check_range(bound: int | None, path: str, name: str) -> None:
    if bound is not None and not 1 <= bound <= _LARGEST_BOUND:
        message = "A limit is 1 or more and fits 64 bits. Leave it out for no limit."
        raise refusal(f"{path}.{name}", "INVALID_RULES", message)


def _check_bounds(least: int | None, most: int | None, path: str) -> None:
    _check_range(least, path, "min")
    _check_range(most, path, "max")
    if least and most and least > most:
        raise refusal(path, "INVALID_RULES", f"The minimum, {least}, is above the maximum, {most}.")
