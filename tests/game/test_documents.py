"""A table as the plain data of a rule file, which `export` prints and the round log stores."""

import json

import pytest
import tomlkit

from croupier import RefusedError
from croupier.game.table.export import document_of, tables_in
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
