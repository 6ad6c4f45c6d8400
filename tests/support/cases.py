"""Serves a test's own rule files, and compares an answer with a shortened statement of it."""

from contextlib import contextmanager

from tests.support.server import ROOT, running_server
from tests.support.traffic import doors_of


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


@contextmanager
def doors_with(directory, files):
    """The doors of a server that has these rule files, given by name."""
    for name, text in files.items():
        (directory / f"{name}.toml").write_text(text, encoding="utf-8")
    with running_server("--rules-dir", directory) as server, doors_of(server) as doors:
        yield doors
