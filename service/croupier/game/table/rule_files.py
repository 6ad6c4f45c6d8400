"""The format of a rule file, and how one is laid over the entry that it extends."""

import tomllib
from pathlib import Path
from typing import Literal

from msgspec.structs import replace

from croupier.game.errors import RefusedError, member, quoted, refusal
from croupier.game.felt.plan import WheelName, built_in_plan, items_of
from croupier.game.messages.rules import Rules
from croupier.game.messages.shapes import Strict, read_as
from croupier.game.table.rules import PayoutTable, RuleSet

_EvenMoney = Literal["red", "black", "odd", "even", "low", "high"]


class RuleFileError(Exception):
    """Names the file, the key and the cause."""

    def __init__(self, path: Path, cause: object) -> None:
        super().__init__(f"{path}: {cause}")


class RuleSetSection(Rules, frozen=True, kw_only=True):
    name: str
    extends: str | None = None
    description: str = ""
    payout_table: str | None = None
    wheel: WheelName | None = None
    zero_combinations: bool | None = None
    spares: dict[str, list[_EvenMoney]] = {}

    def over(self, base: RuleSet | None) -> RuleSet:
        if base is None:
            if self.wheel is None:
                message = "Name a wheel (single, double or triple), or a rule set that this one extends."
                raise refusal("rule_set.wheel", "INVALID_RULES", message)
            base = RuleSet(name=self.name, wheel=self.wheel, plan=built_in_plan(self.wheel))
        elif self.wheel:
            base = replace(base, wheel=self.wheel, plan=built_in_plan(self.wheel))
        for zero in self.spares:
            if zero not in items_of(base.plan.wheel.green):
                raise refusal(member("rule_set.spares", zero), "INVALID_RULES", "No such zero on this wheel.")
        stated = {name: getattr(self, name) for name in ("payout_table", "zero_combinations")}
        return replace(
            base.overridden(self, "rule_set"),
            name=self.name,
            description=self.description,
            spares={**base.spares, **{zero: frozenset(bets) for zero, bets in self.spares.items()}},
            **{name: value for name, value in stated.items() if value is not None},
        )


class PayoutTableSection(Strict, frozen=True):
    name: str
    extends: str | None = None
    description: str = ""
    max_boost: str | None = None
    payouts: dict[str, str] = {}

    def over(self, base: PayoutTable | None) -> PayoutTable:
        table = (base or PayoutTable(self.name)).overridden(self.payouts, self.max_boost, "payout_table")
        if not table.prices:
            message = "Price at least one kind of bet, or name a payout table that this one extends."
            raise refusal("payout_table.payouts", "INVALID_RULES", message)
        return replace(table, name=self.name, description=self.description)


class RuleFile(Strict, frozen=True):
    format: Literal[1] = 1
    rule_set: RuleSetSection | None = None
    payout_table: PayoutTableSection | None = None


def read_rule_file(path: Path) -> RuleFile:
    try:
        content = read_as(tomllib.loads(path.read_text(encoding="utf-8-sig")), RuleFile)
    except OSError as error:
        raise RuleFileError(path, error.strerror) from None
    except UnicodeDecodeError:
        raise RuleFileError(path, "The file is not UTF-8 text. Save it as UTF-8.") from None
    except RefusedError as error:
        raise RuleFileError(path, error.violations[0]) from None
    except ValueError as error:
        raise RuleFileError(path, f"The file is not valid TOML: {error}.") from None
    if content.rule_set is None and content.payout_table is None:
        raise RuleFileError(path, "The file has no [rule_set] or [payout_table] section.")
    if content.rule_set and content.payout_table and content.rule_set.payout_table is None:
        cause = (
            f"Say whether the rule set uses {quoted(content.payout_table.name)}, from this file, or another."
        )
        raise RuleFileError(path, f"rule_set.payout_table: {cause}")
    return content
