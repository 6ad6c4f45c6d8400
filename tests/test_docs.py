"""Runs the examples in the README and docs, and checks their tables against the product."""

import json
import re
import shlex
import subprocess
import sys

import pytest
from google.protobuf import json_format

from croupier import Engine
from croupier.cli.serve import serve
from croupier.v1 import settlement_pb2 as pb
from tests.support.cases import cut_down
from tests.support.server import CLEAN_ENVIRONMENT, ROOT, croupier, running_server
from tests.support.traffic import doors_of

PATHS = {path.name: path for path in [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))]}
PAGES = {name: path.read_text() for name, path in PATHS.items()}
EXCHANGES = [
    pytest.param(command, answer, id=f"{name} {number}")
    for name, text in PAGES.items()
    for number, (command, answer) in enumerate(re.findall(r"```sh\n([^`]+)```\n\n```json\n([^`]+)```", text))
]


def block(page, language, index=0):
    return re.findall(rf"```{language}\n([^`]+)```", PAGES[page])[index]


def table_rows(page, heading):
    lines = re.search(rf"^\| {heading}.*\n.*\n((?:\|.*\n)+)", PAGES[page], re.MULTILINE)[1].splitlines()
    return [[cell.strip(" `") for cell in line.split("|")[1:-1]] for line in lines]


def python(*arguments, cwd=None):
    return subprocess.check_output(
        [sys.executable, *arguments], text=True, env=CLEAN_ENVIRONMENT, timeout=120, cwd=cwd
    )


@pytest.mark.parametrize(("command", "shown"), EXCHANGES)
def test_a_command_gets_the_answer_shown(doors, command, shown):
    """The command's URL and body are sent from here, so that the tests need neither curl nor grpcurl."""
    words = shlex.split(command)
    body, shown = words[words.index("-d") + 1], json.loads(shown)
    if words[0] == "curl":
        answer = doors.rest.http.post(words[2].removeprefix("http://127.0.0.1:8080"), content=body).json()
    else:
        request = json_format.Parse(body, pb.SettleSpinRequest())
        reply = getattr(doors.grpc.stub, words[-1].removeprefix("croupier.v1.SettlementService/"))(request)
        answer = json_format.MessageToDict(reply, preserving_proto_field_name=True)

    if "rules_digest" in shown:
        assert answer | {"rules_digest": "sha256:..."} == shown
    else:
        assert cut_down(answer, shown) == shown


def test_the_readme_has_an_example():
    assert any(exchange.id.startswith("README") for exchange in EXCHANGES)


def test_the_python_snippet(server):
    code = block("integration.md", "python").replace("grpc://127.0.0.1:50051", server.grpc_url)
    assert re.fullmatch(r"\d+ pays (0|18|24)\n", python("-c", code))


@pytest.mark.parametrize("door", ["http_url", "grpc_url"])
def test_the_python_example(server, door):
    assert python(ROOT / "clients/python/examples/round.py", getattr(server, door)).splitlines() == [
        "10 on red is accepted: p1 has 90",
        "2 on 17-20 is accepted: p1 has 88",
        "2 on 3-4 is refused: NOT_ON_LAYOUT",
        "Spin 0: red is imprisoned and pays 0",
        "Spin 0: 17-20 is lost and pays 0",
        "p1 has 88, with 10 on the table",
        "Spin 32: red is released and pays 10",
        "p1 has 98, with 0 on the table",
    ]


def test_the_library_example_prints_what_is_shown():
    assert python("-c", block("library.md", "python")) == block("library.md", "text")


def test_the_library_loads_the_worked_rule_file(tmp_path):
    (tmp_path / "rules").mkdir()
    (tmp_path / "rules/acme.toml").write_text(block("tables.md", "toml"))
    assert python("-c", block("library.md", "python", 1), cwd=tmp_path) == "acme.vip\n"


def test_every_method_of_the_engine_is_listed():
    listed = {row[0] for row in table_rows("library.md", "Method")}
    assert listed == {name for name in vars(Engine) if not name.startswith("_")}


def test_the_files_that_the_architecture_names_exist():
    folders = (ROOT / "service/croupier", ROOT / "clients/python", ROOT / "proto")
    files = [path.as_posix() for folder in folders for path in folder.rglob("*")]
    named = re.findall(r"`([\w/]+\.(?:py|proto))`", PAGES["architecture.md"])
    assert named
    assert [name for name in named if not any(file.endswith(f"/{name}") for file in files)] == []


def test_the_worked_rule_file(tmp_path):
    (tmp_path / "acme.toml").write_text(block("tables.md", "toml"))

    sheet = json.loads(croupier("odds", "acme.vip", "--rules-dir", tmp_path, "--json").stdout)
    with running_server("--rules-dir", tmp_path) as server, doors_of(server) as doors:
        answer = doors.settle(
            "acme.vip", "00", [{"position": "00", "stake": 1}, {"position": "red", "stake": 4}]
        )

    printed = [[row["kind"], row["pays"], row["house_edge"]] for row in sheet["kinds"]]
    assert all(row in printed for row in table_rows("tables.md", "Kind"))
    assert (answer["totals"]["payout"], answer["totals"]["held"]) == (35, 4)


def test_the_table_of_presets(doors):
    for name, zeros, zero_rule, late_bets, _, spots, edge, even_edge in table_rows("tables.md", "Rule set"):
        table = doors.describe(name)
        edges = {spot["position"]: spot["house_edge"] for spot in table["spots"]}
        assert (len(table["wheel"]) - 36, len(edges)) == (int(zeros), int(spots))
        assert (table["rules"]["zero_rule"], table["rules"]["late_bets"]) == (zero_rule, late_bets)
        assert (edges["17"], edges["red"]) == (edge, even_edge)


def test_every_setting_is_listed_with_its_default():
    rows = table_rows("operations.md", "Flag")
    listed = {flag: default for flags, default, _ in rows for flag in re.findall(r"--[\w-]+", flags)}
    defaults = {option.opts[0]: option.to_info_dict()["default"] for option in serve.params}
    assert listed == {flag: "" if default is None else str(default) for flag, default in defaults.items()}


def test_every_metric_is_listed(http):
    served = re.findall(r"^# TYPE (\w+)", http.get("/metrics").text, re.MULTILINE)
    assert {row[0] for row in table_rows("operations.md", "Series")} == set(served)


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    here = PATHS[page]
    for target, _, anchor in (link.partition("#") for link in re.findall(r"\]\(([^)]+)\)", PAGES[page])):
        path = here.parent / target if target else here
        assert path.exists(), target
        if anchor:
            assert re.search(rf"^#+ {anchor.replace('-', ' ')}$", path.read_text(), re.I | re.M), anchor
