"""Every named rule set and payout table: the built-in ones and an operator's own."""

import re
from collections.abc import Callable, Collection, Container, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol, TypeVar

from msgspec.structs import replace

from croupier.game.felt.plan import mistake
from croupier.game.table.compiled import CompiledTable
from croupier.game.table.payouts import PayoutTable
from croupier.game.table.rule_files import RuleFileError, read_rule_file
from croupier.game.table.rules import RuleSet
from croupier.messages.errors import RefusedError, quoted
from croupier.messages.requests import Table
from croupier.messages.sizes import MAX_NAME_LENGTH

EntryT = TypeVar("EntryT")

_PRESETS = Path(__file__).parents[1] / "presets"
# Built-in names never have a dot, so a later preset cannot take an operator's name.
_OPERATOR_NAME = re.compile(r"[A-Za-z0-9_-]+(\.[A-Za-z0-9_-]+)+")


@dataclass(frozen=True)
class Catalog:
    rule_sets: Mapping[str, RuleSet]
    payout_tables: Mapping[str, PayoutTable]

    def with_known_names(self, table: Table) -> Table:
        """The same table, with its names as this catalog spells them."""
        rule_set = known_name(table.rule_set, self.rule_sets)
        payout_table = table.payout_table and known_name(table.payout_table, self.payout_tables)
        return replace(table, rule_set=rule_set, payout_table=payout_table)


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
    """Add a directory of rule files, or one file, to the presets. Any mistake raises RuleFileError."""
    mistakes, files = _Mistakes(), {}
    for path in [*_rule_files(_PRESETS), *(_rule_files(Path(rules_dir)) if rules_dir else ())]:
        with mistakes.collecting():
            files[path] = read_rule_file(path)
    mistakes.raise_any()  # Another file may extend one that could not be read.

    payouts = [(path, file.payout_table) for path, file in files.items() if file.payout_table]
    payout_tables = _resolve("payout_table", payouts, mistakes, lambda _: None)

    names = [section.name for _, section in payouts]

    def check(rules: RuleSet) -> None:
        """Compile the rule set's usual table, which derives its felt and reads every position."""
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

    sections = [
        (path, replace(each, payout_table=each.payout_table and known_name(each.payout_table, names)))
        for path, file in files.items()
        if (each := file.rule_set)
    ]
    rule_sets = _resolve("rule_set", sections, mistakes, check)
    mistakes.raise_any()
    return Catalog(rule_sets, payout_tables)


def known_name(name: str, known: Collection[str]) -> str:
    """Space around a name does not count, and nor does its case if only one name then fits."""
    if (name := name.strip()) in known:
        return name
    fitting = [each for each in known if each.lower() == name.lower()]
    return fitting[0] if len(fitting) == 1 else name


def unknown_name(name: str, known: Iterable[str]) -> str:
    cause = f"Nothing is named {quoted(name)}" if name else "The name is missing"
    return f"{cause}. The known names are: {', '.join(known)}."


def _rule_files(source: Path) -> Iterator[Path]:
    try:
        # Hidden entries are editors' swap files and the workings of a Kubernetes volume.
        paths = sorted(path for path in source.iterdir() if not path.name.startswith("."))
    except NotADirectoryError:
        paths = [source]
    except OSError as error:
        raise RuleFileError(source, error.strerror) from None
    for path in paths:
        if path.name.lower().endswith(".toml.txt"):
            raise RuleFileError(path, "A rule file's name ends in .toml. Remove the .txt.")
        if path.suffix.lower() == ".toml":
            yield path
        elif path == source:
            raise RuleFileError(path, "A rule file's name ends in .toml.")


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
                    base = None if section.extends is None else built[known_name(section.extends, sections)]
                    entry = section.over(base)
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
        name = section.extends and known_name(section.extends, sections)
        if name in lineage:
            raise RuleFileError(path, f"{key}.extends: {' extends '.join(lineage)} extends {name} again.")
        if name is not None and name not in sections:
            raise RuleFileError(path, f"{key}.extends: {unknown_name(name, sections)}")
    return list(lineage)
