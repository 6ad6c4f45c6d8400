"""Reads a rule file, and lays each of its sections over the entry that it extends."""

import re
import tomllib
from fractions import Fraction
from pathlib import Path
from typing import Literal

from msgspec.structs import replace

from croupier.game.felt.plan import (
    Drawing,
    FeltPlan,
    Items,
    WheelName,
    WheelPlan,
    built_in_plan,
    items_of,
    merged,
    mistake,
    split_items,
)
from croupier.game.felt.wheel import Wheel
from croupier.game.table.payouts import PayoutTable, odds_text, parse_odds, prices_in
from croupier.game.table.rules import RuleSet, TableLimits, limits_over
from croupier.messages.answers import BoostPlan, WeightedCount, WeightedOdds
from croupier.messages.errors import RefusedError, field_path, quoted, refusal
from croupier.messages.requests import Limits, Rules
from croupier.messages.shapes import Strict, read_as
from croupier.messages.sizes import MAX_POCKETS, MAX_POCKETS_FOR_TWO_BALLS, MAX_RULE_FILE_BYTES
from croupier.messages.vocabulary import INSIDE_KINDS, SPOT_KINDS, Kind

_MOST_WEIGHT = 10**9
_SHARING_KINDS = [kind for kind in SPOT_KINDS if kind in INSIDE_KINDS and kind != "straight"]
_BOOSTED_KINDS = "payout_table.boosted_kinds"
_PLAN = "payout_table.boost_plan"

_MOST_KEY_PARTS = 16
_KEY_PART = r"""(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"?|'[^'\n]*+'?)"""
_DOT = r"[ \t]*+\.[ \t]*+"
# Comments and long strings are matched too, so that the dots inside them are passed over.
_TOKEN = re.compile(
    r'#.*|"""(?:[^"\\]|\\[\s\S]|"(?!""))*+"{0,5}|' + r"'''(?:[^']|'(?!''))*+'{0,5}|"
    rf"{_KEY_PART}(?:{_DOT}{_KEY_PART}){{0,{_MOST_KEY_PARTS - 1}}}+(?P<further_part>{_DOT}{_KEY_PART})?"
)


class RuleSetSection(Rules, frozen=True, kw_only=True):
    name: str
    extends: str | None = None
    description: str = ""
    payout_table: str | None = None
    wheel: WheelName | WheelPlan | None = None
    felt: Drawing = Drawing()
    zero_combinations: bool | None = None
    spares: dict[str, Items] = {}
    named_bets: dict[str, Items | Literal[False]] = {}
    aliases: dict[str, str | Literal[False]] = {}
    limits: Limits | None = None
    balls: int | None = None

    def over(self, base: RuleSet | None) -> RuleSet:
        plan = self._plan_over(base.plan if base else None)
        base = base or RuleSet(name=self.name, wheel="own", plan=plan)
        limits = limits_over(base.limits, self.limits)
        if limits:
            TableLimits(limits, "rule_set.limits")
        wheel = Wheel(plan.wheel)
        _check_balls(base.balls if self.balls is None else self.balls, wheel, plan.felt)
        stated = {name: getattr(self, name) for name in ("payout_table", "zero_combinations", "balls")}
        stated["wheel"] = "own" if isinstance(self.wheel, WheelPlan) else self.wheel
        return replace(
            base.overridden(self, "rule_set"),
            name=self.name,
            description=self.description,
            plan=plan,
            spares={**base.spares, **self._spares(wheel)},
            limits=limits,
            **{name: value for name, value in stated.items() if value is not None},
        )

    def _plan_over(self, base: FeltPlan | None) -> FeltPlan:
        """A built-in wheel comes with its felt. A file's own wheel leaves the felt as it was."""
        if isinstance(self.wheel, str):
            wheel, felt = built_in_plan(self.wheel).wheel, built_in_plan(self.wheel).felt
        elif base:
            wheel, felt = self.wheel or base.wheel, base.felt
        elif self.wheel:
            wheel, felt = self.wheel, Drawing()
        else:
            cause = "Name a wheel (single, double or triple), state your own, or extend a rule set."
            raise mistake("wheel", cause)
        return FeltPlan(
            wheel,
            self.felt.over(felt),
            merged(base.named_bets if base else {}, self.named_bets, "named_bets"),
            merged(base.aliases if base else {}, self.aliases, "aliases"),
        )

    def _spares(self, wheel: Wheel) -> dict[str, frozenset[str] | Literal["all"]]:
        if strangers := [zero for zero in self.spares if zero not in wheel.zeros]:
            raise mistake(field_path("spares", strangers[0]), f"No such zero on {wheel}.")
        return {
            zero: "all" if spots == "all" else frozenset(items_of(spots, f"spares.{zero}"))
            for zero, spots in self.spares.items()
        }


def _check_balls(balls: int, wheel: Wheel, felt: Drawing) -> None:
    if balls not in (1, 2):
        raise mistake("balls", f"A game has 1 ball or 2, not {balls}.")
    if balls == 2 and len(wheel.pockets) > MAX_POCKETS_FOR_TWO_BALLS:
        most = MAX_POCKETS_FOR_TWO_BALLS
        raise mistake("balls", f"Two balls need a wheel of at most {most} pockets, not {len(wheel.pockets)}.")
    for name, outside in felt.outside.items():
        if outside and outside.same_pocket and balls == 1:
            key = f"{field_path('felt.outside', name)}.same_pocket"
            raise mistake(key, "One ball cannot share a pocket. Set balls = 2, or take this key away.")


class BoostPlanSection(Strict, frozen=True):
    """Each number of boosts, and each of the odds, with its weight."""

    counts: dict[str, int]
    odds: dict[str, int]

    def read(self) -> BoostPlan:
        for name, weights in (("counts", self.counts.values()), ("odds", self.odds.values())):
            if not weights or min(weights) < 1 or sum(weights) > _MOST_WEIGHT:
                message = f"Give weights of 1 or more that sum to at most {_MOST_WEIGHT:,}."
                raise refusal(f"{_PLAN}.{name}", "INVALID_RULES", message)
        if odd := [text for text in self.counts if text not in map(str, range(MAX_POCKETS + 1))]:
            message = "A count is a whole number from 0 to the number of pockets."
            raise refusal(field_path(f"{_PLAN}.counts", odd[0]), "INVALID_RULES", message)
        by_odds: dict[Fraction, int] = {}
        for text, weight in self.odds.items():
            path = field_path(f"{_PLAN}.odds", text)
            if (odds := parse_odds(text, path)) in by_odds:
                raise refusal(path, "INVALID_RULES", f"{odds_text(odds)} is listed twice.")
            by_odds[odds] = weight
        return BoostPlan(
            [WeightedCount(int(text), self.counts[text]) for text in sorted(self.counts, key=int)],
            [WeightedOdds(odds_text(odds), weight) for odds, weight in sorted(by_odds.items())],
        )


class PayoutTableSection(Strict, frozen=True):
    name: str
    extends: str | None = None
    description: str = ""
    max_boost: str | None = None
    payouts: dict[str, str] = {}
    position_payouts: dict[str, str] = {}
    boost_plan: BoostPlanSection | Literal[False] | None = None
    boosted_kinds: Items | Literal[False] | None = None
    both_payouts: dict[str, str] = {}

    def over(self, base: PayoutTable | None) -> PayoutTable:
        base = base or PayoutTable(self.name)
        table = base.overridden(self.payouts, self.max_boost, "payout_table", self.position_payouts)
        both_prices = {**base.both_prices, **prices_in(self.both_payouts, "payout_table.both_payouts")}
        table = replace(table, name=self.name, description=self.description, both_prices=both_prices)
        if not (table.prices or table.position_prices or table.both_prices):
            message = "Price at least one kind of bet, or name a payout table that this one extends."
            raise refusal("payout_table.payouts", "INVALID_RULES", message)
        plan = None if self.boost_plan is False else base.boost_plan
        if self.boost_plan:
            plan = self.boost_plan.read()
        if plan and parse_odds(plan.odds[-1].odds, _PLAN) > (table.max_boost or 0):
            message = f"The boost plan needs a max_boost of {plan.odds[-1].odds} or more."
            raise refusal("payout_table.max_boost", "INVALID_RULES", message)
        kinds = (
            base.boosted_kinds if self.boosted_kinds is None else _boosted_kinds_in(self.boosted_kinds or ())
        )
        if kinds and not table.max_boost:
            raise refusal(_BOOSTED_KINDS, "INVALID_RULES", "Boosts can be shared only under a max_boost.")
        return replace(table, boost_plan=plan, boosted_kinds=kinds)


def _boosted_kinds_in(stated: Items) -> tuple[Kind, ...]:
    names = split_items(stated)
    if strangers := [name for name in names if name not in _SHARING_KINDS]:
        message = (
            f"{quoted(strangers[0])} cannot share a boost. These kinds can: {', '.join(_SHARING_KINDS)}."
        )
        raise refusal(_BOOSTED_KINDS, "INVALID_RULES", message)
    return tuple(kind for kind in _SHARING_KINDS if kind in names)


class RuleFileError(Exception):
    """Names the file, the key and the cause. `mistakes` has this line, and any others that were found."""

    def __init__(self, path: Path, cause: object) -> None:
        super().__init__(f"{path}: {cause.violations[0] if isinstance(cause, RefusedError) else cause}")
        self.mistakes = [str(self)]


class RuleFile(Strict, frozen=True):
    format: Literal[1] = 1
    rule_set: RuleSetSection | None = None
    payout_table: PayoutTableSection | None = None


def read_rule_file(path: Path) -> RuleFile:
    try:
        if path.stat().st_size > MAX_RULE_FILE_BYTES:
            raise RuleFileError(path, f"A rule file is at most {MAX_RULE_FILE_BYTES // 2**20} MiB.")
        text = path.read_text(encoding="utf-8-sig")
        _check_key_lengths(text)
        document = _parse(text)
        _check_numbers(document, "")
        content = read_as(document, RuleFile)
    except OSError as error:
        raise RuleFileError(path, error.strerror) from None
    except UnicodeDecodeError:
        raise RuleFileError(path, "The file is not UTF-8 text. Save it as UTF-8.") from None
    except RefusedError as error:
        raise RuleFileError(path, error) from None
    except (ValueError, RecursionError) as error:
        raise RuleFileError(path, f"The file is not valid TOML: {error}.") from None
    if content.rule_set is None and content.payout_table is None:
        raise RuleFileError(path, "The file has no [rule_set] or [payout_table] section.")
    if content.rule_set and content.payout_table and content.rule_set.payout_table is None:
        cause = (
            f"Say whether the rule set uses {quoted(content.payout_table.name)}, from this file, or another."
        )
        raise RuleFileError(path, f"rule_set.payout_table: {cause}")
    return content


def _check_key_lengths(text: str) -> None:
    """The memory that `tomllib` takes grows with the square of a dotted key's length."""
    for token in _TOKEN.finditer(text):
        if token["further_part"]:
            line = text.count("\n", 0, token.start()) + 1
            cause = f"The key {quoted(token[0])} at line {line} has more than {_MOST_KEY_PARTS} dotted parts."
            raise refusal("", "MALFORMED", cause)


def _parse(text: str) -> object:
    """A no-break space from a pasted example looks like any other, so an error shows its line, escaped."""
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        if where := re.search(r"at line (\d+), column \d+\)$", str(error)):
            line = text.split("\n")[int(where[1]) - 1]
            raise ValueError(f"{error}, in {quoted(line)}") from None
        raise


def _check_numbers(value: object, key: str) -> None:
    """TOML's whole numbers have 64 bits, but `tomllib` reads longer ones."""
    if isinstance(value, dict):
        for name, each in value.items():
            _check_numbers(each, field_path(key, name))
    elif isinstance(value, list):
        for each in value:
            _check_numbers(each, key)
    elif isinstance(value, int) and value.bit_length() > 63:
        raise refusal(key, "MALFORMED", "The number does not fit 64 bits.")
