"""Lays out the rule file that `croupier export` prints."""

from typing import Any

from croupier.game.odds.edge import spots_favouring_the_player
from croupier.game.table.catalog import Catalog
from croupier.game.table.compiled import CompiledTable
from croupier.game.table.documents import Document, document_of

# A map under any other key is short, and is written on one line.
_SECTIONS = {
    *("rule_set", "wheel", "sectors", "felt", "outside", "cells", "named_bets", "aliases", "limits"),
    *("tints", "by_kind", "payout_table", "payouts", "both_payouts", "position_payouts", "boost_plan"),
}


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
