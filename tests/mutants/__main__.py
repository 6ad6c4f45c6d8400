"""Runs mutmut on a copy of the checkout, and prints the score. Arguments name mutants to run again."""

import ast
import json
import shutil
import subprocess
import sys
import tomllib
from collections import Counter
from pathlib import Path

from tests.support.server import ROOT

COPY = ROOT / "build/mutants"
SETTINGS = Path(__file__).with_name("mutmut.toml")
LEAST_SCORE = 0.9


class Prepare(ast.NodeTransformer):
    def visit_Call(self, node):
        """The `strict` of a `zip` is an assertion, which no input can tell from its absence."""
        node.keywords = [each for each in node.keywords if each.arg != "strict"]
        return self.generic_visit(node)

    def visit_FunctionDef(self, node):
        """mutmut skips a decorated function, so `@property def f` becomes `def f` and `f = property(f)`."""
        self.generic_visit(node)
        decorators = [ast.unparse(each) for each in node.decorator_list]
        if decorators in (["staticmethod"], ["classmethod"]):
            return node
        node.decorator_list = []
        return [node, *(ast.parse(f"{node.name} = {each}({node.name})") for each in reversed(decorators))]


def make_the_copy():
    places = {"src/croupier": "service/croupier"}
    places |= {each: each for each in ("tests", "docs/examples", "service/croupier/game/presets")}
    for target, source in places.items():
        shutil.rmtree(COPY / target, ignore_errors=True)
        shutil.copytree(ROOT / source, COPY / target, ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(SETTINGS, COPY / "pyproject.toml")
    for pattern in tomllib.loads(SETTINGS.read_text())["tool"]["mutmut"]["only_mutate"]:
        for path in COPY.glob(pattern):
            tree = Prepare().visit(ast.parse(path.read_text(encoding="utf-8")))
            path.write_text(ast.unparse(tree) + "\n", encoding="utf-8")


def mutmut(*arguments, **options):
    return subprocess.run(
        [Path(sys.executable).with_name("mutmut"), *arguments], cwd=COPY, check=True, **options
    )


def main():
    if not sys.argv[1:]:
        shutil.rmtree(COPY, ignore_errors=True)  # mutmut would keep the results of its last run.
    make_the_copy()
    mutmut("run", *sys.argv[1:])
    results = mutmut("results", "--all=true", capture_output=True, text=True).stdout
    statuses = Counter(line.rpartition(": ")[2] for line in results.splitlines())
    score = (statuses["killed"] + statuses["timeout"]) / statuses.total()
    print(f"{score:.1%} of {statuses.total():,} mutants died: {json.dumps(statuses)}")
    print(f"In {COPY}, `mutmut results` lists the others, and `mutmut show NAME` prints one.")
    sys.exit(score < LEAST_SCORE)


if __name__ == "__main__":
    main()
