"""Every named rule set and payout table: the built-in ones and an operator's own."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol, TypeVar

from croupier.game.errors import RefusedError, quoted
from croupier.game.messages.sizes import MAX_NAME_LENGTH
from croupier.game.table.rule_files import RuleFileError, read_rule_file
from croupier.game.table.rules import PayoutTable, RuleSet

EntryT = TypeVar("EntryT")

_PRESETS = Path(__file__).parents[1] / "presets"
# Built-in names never have a dot, so a later preset cannot take an operator's name.
_OPERATOR_NAME = re.compile(r"[A-Za-z0-9_-]+(\.[A-Za-z0-9_-]+)+")


@dataclass(frozen=True)
class Catalog:
    rule_sets: Mapping[str, RuleSet]
    payout_tables: Mapping[str, PayoutTable]


class _Section(Protocol[EntryT]):
    @property
    def name(self) -> str: ...
    @property
    def extends(self) -> str | None: ...
    def over(self, base: EntryT | None) -> EntryT: ...


def load_catalog(rules_dir: Path | None = None) -> Catalog:
    """Load everything or nothing: any mistake raises RuleFileError."""
    paths = [*_rule_files(_PRESETS), *(_rule_files(rules_dir) if rules_dir else ())]
    files = {path: read_rule_file(path) for path in paths}
    payout_tables = _resolve(
        "payout_table", [(path, file.payout_table) for path, file in files.items() if file.payout_table]
    )
    rule_sets = _resolve("rule_set", [(path, file.rule_set) for path, file in files.items() if file.rule_set])
    for path, file in files.items():
        named = file.rule_set.payout_table if file.rule_set else None
        if named is not None and named not in payout_tables:
            raise RuleFileError(path, f"rule_set.payout_table: {unknown_name(named, payout_tables)}")
    return Catalog(rule_sets, payout_tables)


def unknown_name(name: str, known: Iterable[str]) -> str:
    cause = f"Nothing is named {quoted(name)}" if name else "The name is missing"
    return f"{cause}. The known names are: {', '.join(known)}."


def _rule_files(directory: Path) -> Iterator[Path]:
    try:
        # Hidden entries are editors' swap files and the workings of a Kubernetes volume.
        paths = sorted(path for path in directory.iterdir() if not path.name.startswith("."))
    except OSError as error:
        raise RuleFileError(directory, error.strerror) from None
    for path in paths:
        if path.name.lower().endswith(".toml.txt"):
            raise RuleFileError(path, "A rule file's name ends in .toml. Remove the .txt.")
        if path.suffix.lower() == ".toml":
            yield path


def _resolve(key: str, found: Iterable[tuple[Path, _Section[EntryT]]]) -> dict[str, EntryT]:
    sections: dict[str, tuple[Path, _Section[EntryT]]] = {}
    for path, section in found:
        name = section.name
        if path.parent != _PRESETS and not (len(name) <= MAX_NAME_LENGTH and _OPERATOR_NAME.fullmatch(name)):
            rule = f"up to {MAX_NAME_LENGTH} letters, digits, '-' and '_' with a dot inside, such as acme.vip"
            raise RuleFileError(path, f"{key}.name: {quoted(name)} will not do. Write {rule}.")
        if name in sections:
            raise RuleFileError(path, f"{key}.name: {sections[name][0].name} already defines {name}.")
        sections[name] = path, section

    def build(name: str, descendants: tuple[str, ...]) -> EntryT:
        path, section = sections[name]
        parent, lineage = section.extends, (*descendants, name)
        if parent in lineage:
            raise RuleFileError(path, f"{key}.extends: {' extends '.join(lineage)} extends {parent} again.")
        if parent is not None and parent not in sections:
            raise RuleFileError(path, f"{key}.extends: {unknown_name(parent, sections)}")
        try:
            return section.over(None if parent is None else build(parent, lineage))
        except RefusedError as error:
            raise RuleFileError(path, error.violations[0]) from None

    return {name: build(name, ()) for name in sections}
