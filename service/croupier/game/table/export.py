"""Writes a table as a rule file that extends nothing. The round log holds the same document as JSON."""

from collections.abc import Mapping
from typing import Any

from msgspec import json, to_builtins

from croupier.game.felt.notation import notation_for
from croupier.game.felt.plan import WHEEL_NAMES, Drawing, FeltPlan, built_in_plan
from croupier.game.table.catalog import Catalog
from croupier.game.table.compiled import CompiledTable
from croupier.game.table.edge import spots_favouring_the_player
from croupier.game.table.payouts import PayoutTable, odds_text, price_list
from croupier.game.table.rule_files import RuleFile
from croupier.game.table.rules import COMMON_KINDS, RuleSet
from croupier.messages.errors import refusal
from croupier.messages.requests import RULE_NAMES
from croupier.messages.shapes import read_as
from croupier.messages.vocabulary import KINDS

Document = dict[str, Any]

# A map under any other key is short, and is written on one line.
_SECTIONS = {
    *("rule_set", "wheel", "sectors", "felt", "outside", "cells", "named_bets", "aliases", "limits"),
    *("tints", "by_kind", "payout_table", "payouts", "both_payouts", "position_payouts", "boost_plan"),
}


def document_of(rules: RuleSet, payouts: PayoutTable) -> Document:
    """Both keep their names, and the rule set still names its usual payout table, which may be another."""
    notation, plan = notation_for(rules.plan), payouts.boost_plan
    rule_set = {
        "name": rules.name,
        "description": rules.description,
        "payout_table": rules.payout_table,
        "balls": None if rules.balls == 1 else rules.balls,
        **_wheel_and_felt(rules.plan),
        **{name: getattr(rules, name) for name in RULE_NAMES},
        "zero_combinations": rules.zero_combinations,
        "spares": {
            zero: "all" if rules.spares[zero] == "all" else rules.spared_by(zero)
            for zero in notation.felt.wheel.zeros
            if zero in rules.spares
        },
        "offers": {kind: kind in rules.offers for kind in KINDS if kind in rules.offers ^ COMMON_KINDS},
        "named_bets": rules.plan.named_bets,
        "aliases": rules.plan.aliases,
        "limits": rules.limits,
    }
    own_prices = payouts.own_prices(notation, "payout_table")
    payout_table = {
        "name": payouts.name,
        "description": payouts.description,
        "max_boost": payouts.max_boost_text,
        "payouts": price_list(payouts.prices),
        "both_payouts": price_list(payouts.both_prices),
        "position_payouts": {spot.position: odds_text(odds) for spot, odds in own_prices.items()},
        "boosted_kinds": payouts.boosted_kinds or None,
        "boost_plan": plan
        and {
            "counts": {str(each.count): each.weight for each in plan.counts},
            "odds": {each.odds: each.weight for each in plan.odds},
        },
    }
    return {"format": 1, "rule_set": _stated(rule_set), "payout_table": _stated(payout_table)}


def tables_in(document: object) -> tuple[RuleSet, PayoutTable]:
    """Raises RefusedError unless the document has both sections, and neither extends another."""
    file = read_as(document, RuleFile)
    if not (file.rule_set and file.payout_table) or file.rule_set.extends or file.payout_table.extends:
        raise refusal("", "INVALID_RULES", "A whole table has both sections, and neither extends another.")
    return file.rule_set.over(None), file.payout_table.over(None)


def _stated(keys: Document) -> Document:
    return {key: to_builtins(value) for key, value in keys.items() if value not in (None, "", {}, Drawing())}


def _wheel_and_felt(plan: FeltPlan) -> Document:
    """A built-in wheel never changes, so its name stands for it and for what is left of its felt."""
    for name in WHEEL_NAMES:
        built_in = built_in_plan(name)
        changes = _changes(built_in.felt, plan.felt)
        # The felts are compared as JSON, because the order of their entries shows in answers.
        is_same_felt = json.encode(changes.over(built_in.felt)) == json.encode(plan.felt)
        if plan.wheel == built_in.wheel and is_same_felt:
            return {"wheel": name, "felt": changes}
    return {"wheel": plan.wheel, "felt": plan.felt}


def _changes(base: Drawing, felt: Drawing) -> Drawing:
    def between(old: Mapping[str, Any], new: Mapping[str, Any]) -> Document:
        changed = {name: entry for name, entry in new.items() if old.get(name) != entry}
        return changed | {name: False for name in old if name not in new}

    return Drawing(
        grid=None if felt.grid == base.grid else felt.grid,
        rails=None if felt.rails == base.rails else felt.rails,
        outside=between(base.outside, felt.outside),
        cells=between(base.cells, felt.cells),
    )


def rule_file_text(table: CompiledTable, name: str, catalog: Catalog) -> str:
    """The rule set and its payout table are both called `name`."""
    rules, payouts = table.rule_set, table.payouts
    document = document_of(rules, payouts)
    document["rule_set"] |= {"name": name, "payout_table": name}
    document["payout_table"]["name"] = name
    # An override may make a description untrue.
    if rules != catalog.rule_sets[rules.name]:
        document["rule_set"]["description"] = f"{rules.name}, with overrides."
    if payouts != catalog.payout_tables[payouts.name]:
        document["payout_table"]["description"] = f"{payouts.name}, with overrides."
    heading = (
        f"# Exported from the rule set {rules.name} and the payout table {payouts.name}.\n"
        f"# As exported, its digest is {table.digest}\n"
    )
    if spots_favouring_the_player(table):
        heading += "# It favours the player, so a request needs allow_player_edge.\n"
    return heading + _toml(document)


def _toml(document: Document) -> str:
    import tomlkit

    def section(keys: Document) -> Document:
        return {
            key: section(value) if key in _SECTIONS and isinstance(value, dict) else on_one_line(value)
            for key, value in keys.items()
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
