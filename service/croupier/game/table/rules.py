"""A rule set and its limits, and the overrides that a file or a request lays over them."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Final, Literal, Self, TypeVar

from msgspec.structs import asdict, replace

from croupier.game.felt.notation import Notation, notation_for
from croupier.game.felt.places import FeltSpot
from croupier.game.felt.plan import FeltPlan, mistake
from croupier.messages.answers import RulesOfPlay
from croupier.messages.errors import field_path, quoted, refusal
from croupier.messages.requests import RULE_NAMES, Bounds, Limits, Rules
from croupier.messages.vocabulary import (
    KINDS,
    SPOT_KINDS,
    Kind,
)

DEEPEST_PRISON: Final = 10
COMMON_KINDS: Final = frozenset(KINDS) - {"double_dozen", "double_column", "announced"}

StatedT = TypeVar("StatedT", Limits, Bounds)

_FALLBACKS: dict[Kind, Kind] = {"zero_split": "split", "trio": "street"}
_LARGEST_BOUND = 2**63 - 1
_UNSTATED = Bounds()

ValueT = TypeVar("ValueT")


class RuleSet(RulesOfPlay, frozen=True, kw_only=True):
    """The defaults are part of the rule-file format, so they never change."""

    name: str
    description: str = ""
    payout_table: str = "standard"
    wheel: str
    """The name of a built-in wheel, or `own`."""
    plan: FeltPlan
    zero_combinations: bool = True
    spares: Mapping[str, frozenset[str] | Literal["all"]] = {}
    offers: frozenset[Kind] = COMMON_KINDS
    limits: Limits | None = None
    balls: int = 1

    def overridden(self, rules: Rules, path: str) -> Self:
        if rules.max_prison_depth is not None and not 1 <= rules.max_prison_depth <= DEEPEST_PRISON:
            message = f"The depth must be from 1 to {DEEPEST_PRISON}."
            raise refusal(f"{path}.max_prison_depth", "INVALID_RULES", message)
        switches = {kind: on for kind, on, _ in by_kind(rules.offers, f"{path}.offers", KINDS)}
        offers = frozenset(kind for kind in KINDS if switches.get(kind, kind in self.offers))
        stated = {name: getattr(rules, name) for name in RULE_NAMES}
        return replace(
            self, offers=offers, **{name: value for name, value in stated.items() if value is not None}
        )

    def spared_by(self, zero: str) -> list[str]:
        return [spot.position for spot in self.spots_spared_by(zero, notation_for(self.plan))]

    def spots_spared_by(self, zero: str, notation: Notation) -> list[FeltSpot]:
        """The outside spots come last, in the order of their file."""
        felt, stated = notation.felt, self.spares.get(zero)
        if stated is None:
            return [s for s in felt.outside.values() if s.kind == "even_money" and zero not in s.pockets]
        spared = set(felt.spots.values()) - felt.covering[zero]
        if stated != "all":
            places = {text: notation.read_position(text) for text in sorted(stated)}
            for text, place in places.items():
                if place not in spared:
                    cause = f"covers {zero}" if isinstance(place, FeltSpot) else "is not a spot on this felt"
                    raise mistake(field_path("spares", zero), f"{quoted(text)} {cause}.")
            spared.intersection_update(places.values())
        derived = (spot for name, spot in felt.spots.items() if name not in felt.outside)
        return [spot for spot in (*derived, *felt.outside.values()) if spot in spared]


WHOLE_SLIP = tuple(name for name in Limits.__struct_fields__ if name not in ("min", "max", "by_kind"))
"""The limits that are not on single spots."""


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


def above_max_win(winnings: int, max_win: int | None) -> int:
    """The part of one player's winnings in one round that max_win withholds."""
    return winnings - max_win if max_win and winnings > max_win else 0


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


def by_kind(
    values: Mapping[str, ValueT] | None, path: str, kinds: Sequence[Kind]
) -> Iterator[tuple[Kind, ValueT, str]]:
    """Each entry of a map whose keys must be among `kinds`, with its path."""
    values = values or {}
    # The unknown key that sorts first is named, since a protobuf map has no order and the doors must agree.
    stranger = min((key for key in values if key not in kinds), default=None)
    if stranger == "announced":
        message = "An announced bet has no price or limit of its own: its chips take their spots'."
        raise refusal(field_path(path, stranger), "INVALID_RULES", message)
    if stranger is not None:
        message = f"{quoted(stranger)} is not a kind of bet. The kinds are: {', '.join(kinds)}."
        raise refusal(field_path(path, stranger), "INVALID_RULES", message)
    return ((kind, values[kind], f"{path}.{kind}") for kind in kinds if kind in values)
