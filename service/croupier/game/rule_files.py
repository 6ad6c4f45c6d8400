"""The format of a rule file, and how one is laid over the entry that it extends."""

import tomllib
from dataclasses import replace
from pathlib import Path
from typing import Literal

import msgspec

from croupier.api.errors import member, quoted, refusal
from croupier.api.mismatch import explain_mismatch
from croupier.api.requests import Rules
from croupier.game.rules import PayoutTable, RuleSet
from croupier.game.wheel import WHEELS, WheelName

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
    spares: dict[str, list[_EvenMoney]] = msgspec.field(default_factory=dict)

    def over(self, base: RuleSet | None) -> RuleSet:
        if base is None:
            if self.wheel is None:
                message = "Name a wheel (single, double or triple), or a rule set that this one extends."
                raise refusal("rule_set.wheel", "INVALID_RULES", message)
            base = RuleSet(self.name, self.wheel)
        wheel = WHEELS[self.wheel or base.wheel]
        for zero in self.spares:
            if zero not in wheel.zeros:
                raise refusal(member("rule_set.spares", zero), "INVALID_RULES", f"No such zero on a {wheel}.")
        rules = Rules(**{name: getattr(self, name) for name in Rules.__struct_fields__})
        return replace(
            base.overridden(rules, "rule_set"),
            name=self.name,
            description=self.description,
            payout_table=base.payout_table if self.payout_table is None else self.payout_table,
            wheel=wheel.name,
            zero_combinations=base.zero_combinations
            if self.zero_combinations is None
            else self.zero_combinations,
            spares={**base.spares, **{zero: frozenset(bets) for zero, bets in self.spares.items()}},
        )


class PayoutTableSection(msgspec.Struct, forbid_unknown_fields=True, frozen=True):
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


class RuleFile(msgspec.Struct, forbid_unknown_fields=True, frozen=True):
    format: Literal[1] = 1
    rule_set: RuleSetSection | None = None
    payout_table: PayoutTableSection | None = None


def read_rule_file(path: Path) -> RuleFile:
    try:
        document = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        content = msgspec.convert(document, RuleFile)
    except OSError as error:
        raise RuleFileError(path, error.strerror) from None
    except UnicodeDecodeError:
        raise RuleFileError(path, "The file is not UTF-8 text. Save it as UTF-8.") from None
    except msgspec.ValidationError as error:
        key, cause = explain_mismatch(error, RuleFile, msgspec.json.encode(document))
        raise RuleFileError(path, f"{key}: {cause}") from None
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
