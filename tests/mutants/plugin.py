"""Keeps each mutant's run short, and keeps caches from hiding it. mutmut forks once for each mutant."""

import gc
import os
import sys
import tomllib
from functools import cache
from pathlib import Path

import pytest
import tomlkit

from croupier.game.table import catalog

KILLERS = Path("recent-killers.txt")
MUTATED = tuple(f"croupier.game.{name}" for name in ("round", "table."))
# Loading a catalog and compiling a table run no code of these.
NEEDS_NO_NEW_TABLES = ("croupier.game.round", "croupier.game.table.draw", "croupier.books")
TABLE_CACHES = []


def kept_with_the_tables(function):
    TABLE_CACHES.append(cached := cache(function))
    return cached


def _mutant():
    return os.environ.get("MUTANT_UNDER_TEST", "")


def _forget():
    for name, module in sys.modules.items():
        for value in vars(module).values() if name.startswith(MUTATED) else ():
            if hasattr(value, "cache_clear") and value.__module__.startswith(MUTATED):
                value.cache_clear()
    for each in () if _mutant().startswith(NEEDS_NO_NEW_TABLES) else TABLE_CACHES:
        each.cache_clear()


def pytest_sessionstart():
    gc.disable()
    _forget()


def pytest_runtest_setup():
    if _mutant() == "stats":  # mutmut is noting which functions each test reaches.
        _forget()


def _recent_killers():
    return KILLERS.read_text().splitlines() if KILLERS.exists() else []


def pytest_collection_modifyitems(items):
    """The mutants of a function come in a row, and mostly die of one test. The rest stay quickest first."""
    if _mutant().startswith("croupier.game"):  # The books' tests are slow, and settle only plain rounds.
        items[:] = [item for item in items if "test_books" not in item.name]
    recent = _recent_killers()
    items.sort(key=lambda item: recent.index(item.nodeid) if item.nodeid in recent else len(recent))


def pytest_runtest_logreport(report):
    if report.failed:
        KILLERS.write_text("\n".join(list(dict.fromkeys([report.nodeid, *_recent_killers()]))[:3]))


_read_rule_file, _parsed, _dumps, _texts = catalog.read_rule_file, cache(tomllib.loads), tomlkit.dumps, {}
_read_preset = kept_with_the_tables(_read_rule_file)


@pytest.fixture(autouse=True)
def _each_file_once(monkeypatch):
    """Most of the tests' time would go on the same few files."""

    def read(path):
        return _read_preset(path) if path.parent.name == "presets" else _read_rule_file(path)

    def dumps(document):
        return _texts.get(key := repr(document)) or _texts.setdefault(key, _dumps(document))

    monkeypatch.setattr(catalog, "read_rule_file", read)
    monkeypatch.setattr(tomllib, "loads", _parsed)
    monkeypatch.setattr(tomlkit, "dumps", dumps)
