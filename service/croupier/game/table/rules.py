"""A rule set, and the overrides that a file or a request lays over it."""

from collections.abc import Mapping
from typing import Final, Literal, Self

from msgspec import Struct
from msgspec.structs import replace

from croupier.game.errors import member, quoted, refusal
from croupier.game.felt.notation import Notation, notation_for
from croupier.game.felt.places import FeltSpot
from croupier.game.felt.plan import FeltPlan, mistake
from croupier.game.messages.requests import Limits
from croupier.game.messages.rules import RULE_NAMES, Rules
from croupier.game.messages.vocabulary import (
    KINDS,
    Kind,
    LateBets,
    PrisonOverflow,
    PrisonWin,
    Rounding,
    ZeroRule,
)
from croupier.game.table.kinds import by_kind

DEEPEST_PRISON: Final = 10
COMMON_KINDS: Final = frozenset(KINDS) - {"double_dozen", "double_column", "announced"}


class RuleSet(Struct, frozen=True, kw_only=True):
    """The defaults are part of the rule-file format, so they never change."""

    name: str
    description: str = ""
    payout_table: str = "standard"
    wheel: str
    """The name of a built-in wheel, or `own`."""
    plan: FeltPlan
    zero_rule: ZeroRule = "lose"
    max_prison_depth: int = 1
    prison_overflow: PrisonOverflow = "stay"
    prison_win: PrisonWin = "release"
    late_bets: LateBets = "return"
    rounding: Rounding = "down"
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
                    raise mistake(member("spares", zero), f"{quoted(text)} {cause}.")
            spared.intersection_update(places.values())
        derived = (spot for name, spot in felt.spots.items() if name not in felt.outside)
        return [spot for spot in (*derived, *felt.outside.values()) if spot in spared]
