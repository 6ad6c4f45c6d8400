"""The rules of play, as a table has them and as a request or a rule file overrides them."""

from typing import Final

from msgspec import Struct

from croupier.game.messages.shapes import Strict
from croupier.game.messages.vocabulary import LateBets, PrisonOverflow, PrisonWin, Rounding, ZeroRule


class ResolvedRules(Struct, frozen=True):
    """The rules in force at a table."""

    zero_rule: ZeroRule = "lose"
    max_prison_depth: int = 1
    prison_overflow: PrisonOverflow = "stay"
    prison_win: PrisonWin = "release"
    late_bets: LateBets = "return"
    rounding: Rounding = "down"
    offers: dict[str, bool] = {}


class Rules(Strict, frozen=True):
    """Overrides of a rule set's values. `offers` switches single kinds of bet on or off."""

    zero_rule: ZeroRule | None = None
    max_prison_depth: int | None = None
    prison_overflow: PrisonOverflow | None = None
    prison_win: PrisonWin | None = None
    late_bets: LateBets | None = None
    rounding: Rounding | None = None
    offers: dict[str, bool] | None = None


RULE_NAMES: Final = tuple(name for name in Rules.__struct_fields__ if name != "offers")
"""The rules that hold one value each."""
