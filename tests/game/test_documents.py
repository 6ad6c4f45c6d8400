"""A table as the plain data of a rule file, which `export` prints and the round log stores."""

import json
import tomllib

import pytest
import tomlkit

from croupier import Limits, RefusedError, Table, load_catalog
from croupier.game.table.cache import TableCache
from croupier.game.table.export import document_of, rule_file_text, tables_in
from tests.support.cases import catalog_with

FELTS = [
    {},
    {"cells": {"red": False, "low": {"x": 600, "y": 0}}, "outside": {"red": False}},
    {"grid": {"pockets": "1..36", "columns": 3, "x": 1200}},
    {"rails": {"x": [200]}},
]


def document_with(directory, **keys):
    file = {"rule_set": {"name": "a.b", "wheel": "double", **keys}}
    catalog = catalog_with(directory, {"a": tomlkit.dumps(file)})
    return document_of(catalog.rule_sets["a.b"], catalog.payout_tables["standard"])


@pytest.mark.parametrize("felt", FELTS)
def test_a_built_in_wheel_is_named_with_only_the_changes_to_its_felt(tmp_path, felt):
    rule_set = document_with(tmp_path, felt=felt)["rule_set"]
    assert (rule_set["wheel"], json.loads(json.dumps(rule_set.get("felt", {})))) == ("double", felt)


def test_a_default_that_was_added_later_is_left_out_and_all_stays_all(tmp_path):
    rule_set = document_with(tmp_path, spares={"0": "all"})["rule_set"]
    assert rule_set["spares"] == {"0": "all"}
    assert not rule_set.keys() & {"balls", "description", "limits"}


@pytest.mark.parametrize("section", ["rule_set", "payout_table"])
def test_a_document_that_is_not_a_whole_table_is_refused(tmp_path, section):
    whole = document_with(tmp_path)
    for document in {section: whole[section]}, whole | {section: whole[section] | {"extends": "mini"}}:
        with pytest.raises(RefusedError, match=r"^A whole table .*\(INVALID_RULES\)$"):
            tables_in(document)


@pytest.mark.parametrize(
    ("table", "descriptions"),
    [
        (Table("french"), set()),
        (Table("european", "multiplier-drawn", limits=Limits(max_win=7)), {"european, with overrides."}),
        (
            Table("european", payouts={"straight": "40:1"}, allow_player_edge=True),
            {"standard, with overrides."},
        ),
    ],
)
def test_an_exported_file_has_the_same_digest_and_says_what_it_is(tmp_path, table, descriptions):
    catalog = load_catalog()
    original = TableCache(catalog).find(table)
    text = rule_file_text(original, "a.b", catalog)
    copy = TableCache(catalog_with(tmp_path, {"a": text})).find(Table("a.b", allow_player_edge=True))
    assert (copy.digest, copy.payouts.name) == (original.digest, "a.b")
    written = {tomllib.loads(text)[section]["description"] for section in ("rule_set", "payout_table")}
    assert {each for each in written if "overrides" in each} == descriptions
    assert ("needs allow_player_edge" in text) == bool(table.allow_player_edge)
