"""Writes a table as a rule file that extends nothing."""

from collections.abc import Mapping
from typing import Any

from msgspec import json, to_builtins
from msgspec.structs import asdict

from croupier.game.felt.plan import WHEEL_NAMES, Drawing, FeltPlan, built_in_plan
from croupier.game.messages.vocabulary import KINDS
from croupier.game.table.catalog import Catalog
from croupier.game.table.compiled import CompiledTable
from croupier.game.table.odds import odds_text
from croupier.game.table.rules import COMMON_KINDS

Keys = dict[str, Any]

# A map under any other key is short, and is written on one line.
_SECTIONS = (
    *(
        "rule_set",
        "wheel",
        "sectors",
        "felt",
        "outside",
        "cells",
        "named_bets",
        "aliases",
        "limits",
        "by_kind",
    ),
    *("payout_table", "payouts", "position_payouts", "boost_plan"),
)


def rule_file_text(table: CompiledTable, name: str, catalog: Catalog) -> str:
    """The rule set and its payout table are both called `name`."""
    rules, payouts = table.resolved.rules, table.resolved.payouts
    # An override may make a description untrue.
    rules_are = _description(rules.name, rules.description, rules == catalog.rule_sets[rules.name])
    prices_are = _description(
        payouts.name, payouts.description, payouts == catalog.payout_tables[payouts.name]
    )
    document = {
        "format": 1,
        "rule_set": {"name": name, "description": rules_are, "payout_table": name} | _rule_set(table),
        "payout_table": {"name": name, "description": prices_are} | _payout_table(table),
    }
    heading = (
        f"# Exported from the rule set {rules.name} and the payout table {payouts.name}.\n"
        f"# As exported, its digest is {table.digest}\n"
    )
    if table.terms.player_edge:
        heading += "# It favours the player, so a request needs allow_player_edge.\n"
    return heading + _toml(document)


def _description(name: str, text: str, is_unchanged: bool) -> str | None:
    return (text or None) if is_unchanged else f"{name}, with overrides."


def _rule_set(table: CompiledTable) -> Keys:
    terms, rules = table.terms, table.resolved.rules
    spares = {
        zero: "all" if rules.spares[zero] == "all" else [spot.position for spot in spots]
        for zero, spots in terms.spared.items()
        if zero in rules.spares
    }
    offers = {kind: kind in rules.offers for kind in KINDS if kind in rules.offers ^ COMMON_KINDS}
    return {
        **_wheel_and_felt(rules.plan),
        **asdict(terms.play),
        "zero_combinations": rules.zero_combinations,
        "spares": spares or None,
        "offers": offers or None,
        "named_bets": to_builtins(rules.plan.named_bets) or None,
        "aliases": rules.plan.aliases or None,
        "limits": to_builtins(rules.limits),
    }


def _wheel_and_felt(plan: FeltPlan) -> Keys:
    """A built-in wheel never changes, so its name stands for it and for what is left of its felt."""
    for name in WHEEL_NAMES:
        built_in = built_in_plan(name)
        changes = _changes(built_in.felt, plan.felt)
        # Compared as JSON, because the order of a felt's entries shows in answers.
        is_same_felt = json.encode(changes.over(built_in.felt)) == json.encode(plan.felt)
        if plan.wheel == built_in.wheel and is_same_felt:
            return {"wheel": name, "felt": to_builtins(changes) or None}
    return {"wheel": to_builtins(plan.wheel), "felt": to_builtins(plan.felt)}


def _changes(base: Drawing, felt: Drawing) -> Drawing:
    def between(old: Mapping[str, Any], new: Mapping[str, Any]) -> Keys:
        changed = {name: entry for name, entry in new.items() if old.get(name) != entry}
        return changed | {name: False for name in old if name not in new}

    return Drawing(
        grid=None if felt.grid == base.grid else felt.grid,
        rails=None if felt.rails == base.rails else felt.rails,
        outside=between(base.outside, felt.outside),
        cells=between(base.cells, felt.cells),
    )


def _payout_table(table: CompiledTable) -> Keys:
    payouts, plan = table.terms.payouts, table.terms.payouts.boost_plan
    own_prices = {spot.position: odds_text(odds) for spot, odds in table.terms.own_prices.items()}
    return {
        "max_boost": payouts.max_boost_text,
        "payouts": payouts.price_list() or None,
        "position_payouts": own_prices or None,
        "boost_plan": plan
        and {
            "counts": {str(each.count): each.weight for each in plan.counts},
            "odds": {each.odds: each.weight for each in plan.odds},
        },
    }


def _toml(document: Keys) -> str:
    import tomlkit

    def section(keys: Keys) -> Keys:
        return {
            key: section(value) if key in _SECTIONS and isinstance(value, dict) else on_one_line(value)
            for key, value in keys.items()
            if value is not None
        }

    def on_one_line(value: Any) -> Any:
        if isinstance(value, dict):
            inline = tomlkit.inline_table()
            inline.update({key: on_one_line(entry) for key, entry in value.items()})
            return inline
        if isinstance(value, list | tuple):
            array = tomlkit.array()
            array.extend(map(on_one_line, value))
            return array
        return value

    return tomlkit.dumps(section(document))
