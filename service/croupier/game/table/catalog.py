"""Every named rule set and payout table: the built-in ones and an operator's own."""

import re
from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol, TypeVar

from croupier.game.errors import RefusedError, quoted
from croupier.game.felt.plan import mistake
from croupier.game.messages.sizes import MAX_NAME_LENGTH
from croupier.game.table.compiled import CompiledTable
from croupier.game.table.payouts import PayoutTable
from croupier.game.table.rule_files import RuleFileError, read_rule_file
from croupier.game.table.rules import RuleSet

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


class _Mistakes(list[RuleFileError]):
    """Collects the first mistake of each file, so that an operator can mend several at once."""

    @contextmanager
    def collecting(self) -> Iterator[None]:
        try:
            yield
        except RuleFileError as error:
            self.append(error)

    def raise_any(self) -> None:
        if self:
            self[0].mistakes = list(dict.fromkeys(map(str, self)))
            raise self[0]


def load_catalog(rules_dir: Path | str | None = None) -> Catalog:
    """Load everything or nothing: any mistake raises RuleFileError."""
    mistakes, files = _Mistakes(), {}
    for path in [*_rule_files(_PRESETS), *(_rule_files(Path(rules_dir)) if rules_dir else ())]:
        with mistakes.collecting():
            files[path] = read_rule_file(path)
    mistakes.raise_any()  # Another file may extend one that could not be read.

    payouts = [(path, file.payout_table) for path, file in files.items() if file.payout_table]
    payout_tables = _resolve("payout_table", payouts, mistakes, lambda _: None)

    def check(rules: RuleSet) -> None:
        """Compile the rule set's usual table, which derives its felt and reads every position."""
        names = [section.name for _, section in payouts]
        if rules.payout_table not in names:
            raise mistake("payout_table", unknown_name(rules.payout_table, names))
        prices = payout_tables.get(rules.payout_table, PayoutTable(""))
        try:
            CompiledTable(rules, prices, paths=("rule_set", "payout_table"))
        except RefusedError as error:
            if not error.violations[0].field.startswith("payout_table"):
                raise
            # The prices may be in another file, and may suit another felt.
            cause = f"{prices.name} does not fit this rule set. Its {error.violations[0]}"
            raise mistake("payout_table", cause) from None

    sections = [(path, file.rule_set) for path, file in files.items() if file.rule_set]
    rule_sets = _resolve("rule_set", sections, mistakes, check)
    mistakes.raise_any()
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


def _resolve(
    key: str,
    found: Iterable[tuple[Path, _Section[EntryT]]],
    mistakes: _Mistakes,
    check: Callable[[EntryT], None],
) -> dict[str, EntryT]:
    sections: dict[str, tuple[Path, _Section[EntryT]]] = {}
    for path, section in found:
        name = section.name
        if path.parent != _PRESETS and not (len(name) <= MAX_NAME_LENGTH and _OPERATOR_NAME.fullmatch(name)):
            rule = f"up to {MAX_NAME_LENGTH} letters, digits, '-' and '_' with a dot inside, such as acme.vip"
            mistakes.append(RuleFileError(path, f"{key}.name: {quoted(name)} will not do. Write {rule}."))
        elif name in sections:
            mistakes.append(
                RuleFileError(path, f"{key}.name: {sections[name][0].name} already defines {name}.")
            )
        else:
            sections[name] = path, section
    built: dict[str, EntryT] = {}

    for wanted in sections:
        with mistakes.collecting():
            for name in reversed(_unbuilt_lineage(key, wanted, sections, built)):
                path, section = sections[name]
                try:
                    entry = section.over(None if section.extends is None else built[section.extends])
                    # The tests check the presets, so that a command need not derive every felt as it starts.
                    if path.parent != _PRESETS:
                        check(entry)
                except RefusedError as error:
                    raise RuleFileError(path, error) from None
                built[name] = entry
    return {name: built[name] for name in sections if name in built}


def _unbuilt_lineage(
    key: str, name: str | None, sections: Mapping[str, tuple[Path, _Section[EntryT]]], built: Container[str]
) -> list[str]:
    """`name`, the entry that it extends, and so on."""
    lineage: dict[str, None] = {}
    while name is not None and name not in built:
        path, section = sections[name]
        lineage[name] = None
        name = section.extends
        if name in lineage:
            raise RuleFileError(path, f"{key}.extends: {' extends '.join(lineage)} extends {name} again.")
        if name is not None and name not in sections:
            raise RuleFileError(path, f"{key}.extends: {unknown_name(name, sections)}")
    return list(lineage)
