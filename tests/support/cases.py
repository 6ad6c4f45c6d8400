"""Reads the data cases, serves a test's own rule files, and compares an answer with a short statement."""

import tomllib
from contextlib import contextmanager

from msgspec import to_builtins

from croupier import Engine, RefusedError, load_catalog
from croupier.game.table.cache import TableCache
from tests.support.doors import BothDoors, as_table
from tests.support.server import ROOT, running_server
from tests.support.traffic import doors_of

CASES = {
    f"{path.stem}: {case['name']}": case
    for path in sorted(ROOT.glob("tests/cases/*.toml"))
    for case in tomllib.loads(path.read_text(encoding="utf-8"))["case"]
}


def as_bet(bet):
    if isinstance(bet, dict):
        return bet
    stake, position = bet.split(" on ")
    free = {"free": True} if stake.startswith("free") else {}
    return {"position": position, "stake": int(stake.removeprefix("free")), **free}


def request_of(case):
    request = {key: value for key, value in case.items() if key not in ("name", "call", "expect")}
    if "table" in request:
        request["table"] = as_table(request["table"])
    if "bets" in request:
        request["bets"] = [as_bet(bet) for bet in request["bets"]]
    return request


def cut_down(actual, like):
    """`actual` with only the fields that `like` has."""
    if isinstance(like, dict) and isinstance(actual, dict):
        return {key: cut_down(actual.get(key, "-"), value) for key, value in like.items()}
    if isinstance(like, list) and isinstance(actual, list) and len(like) == len(actual):
        return [cut_down(item, model) for item, model in zip(actual, like, strict=True)]
    if isinstance(like, str) and isinstance(actual, dict):
        return summary(actual)
    return actual


def summary(item):
    """A result as "won 360", a check as "max 360", and a violation as "REASON field"."""
    if "reason" in item:
        return f"{item['reason']} {item['field']}"
    words = [item["outcome"], item["payout"]] if "outcome" in item else ["max", item["max_payout"]]
    for amount in ("held", "capped"):
        if item.get(amount):
            words += [amount, item[amount]]
    if item.get("free"):
        words.insert(0, "free")
    if "violation" in item:
        words.append(item["violation"]["reason"])
    return " ".join(map(str, words))


def example_files():
    paths = [*ROOT.glob("docs/examples/*.toml"), *ROOT.glob("tests/cases/tables/*.toml")]
    return {f"{path.parent.name}-{path.stem}": path.read_text(encoding="utf-8") for path in paths}


def _write(directory, files):
    for name, text in files.items():
        (directory / f"{name}.toml").write_text(text, encoding="utf-8")
    return directory


def catalog_with(directory, files):
    """The presets and these rule files, given by name."""
    return load_catalog(_write(directory, files))


@contextmanager
def doors_with(directory, files):
    """The doors of a server that has these rule files, given by name."""
    with running_server("--rules-dir", _write(directory, files)) as server, doors_of(server) as doors:
        yield doors


class InProcess(BothDoors):
    """Answers as the doors do, with no server."""

    def __init__(self, catalog):
        self.engine, self.tables, self.rest = Engine(catalog), TableCache(catalog), self

    def call(self, name, request):
        engine = self.engine
        try:
            match name:
                case "SettleSpin":
                    return to_builtins(engine.settle_spin(request))
                case "SettleBatch":
                    return to_builtins(engine.settle_batch(request["rounds"]))
                case "ValidateBets":
                    return to_builtins(engine.validate_bets(request))
                case "DescribeTable":
                    return to_builtins(engine.describe_table(request["table"]))
                case "DrawSpin":
                    return to_builtins(engine.draw_spin(**request))
                case "ListCatalog":
                    return to_builtins(engine.list_catalog())
        except RefusedError as error:
            return {"violations": to_builtins(error.violations)}
        raise AssertionError(name)


def as_the_model_answers(answer):
    """With no names of the table, and with each bet's violation as its reason."""
    for each in answer.get("results", []) + answer.get("checks", []):
        if "violation" in each:
            each["violation"] = each["violation"]["reason"]
    unmodelled = "round_id", "rule_set", "payout_table", "rules_digest"
    return {key: value for key, value in answer.items() if key not in unmodelled}
