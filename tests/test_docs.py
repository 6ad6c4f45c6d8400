"""Runs the examples in the README and docs, and checks their tables against the product."""

import json
import re
import shlex
import subprocess
import sys

import pytest
from google.protobuf import json_format

from croupier.cli.serve import serve
from croupier.v1 import settlement_pb2 as pb
from tests.support.cases import cut_down
from tests.support.server import CLEAN_ENVIRONMENT, ROOT, croupier, running_server
from tests.support.traffic import doors_of

PAGES = {path.name: path.read_text() for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}
EXCHANGES = [
    pytest.param(command, answer, id=f"{name} {number}")
    for name, text in PAGES.items()
    for number, (command, answer) in enumerate(re.findall(r"```sh\n([^`]+)```\n\n```json\n([^`]+)```", text))
]


def block(page, language):
    return re.search(rf"```{language}\n([^`]+)```", PAGES[page])[1]


def table_rows(page, heading):
    lines = re.search(rf"^\| {heading}.*\n.*\n((?:\|.*\n)+)", PAGES[page], re.MULTILINE)[1].splitlines()
    return [[cell.strip(" `") for cell in line.split("|")[1:-1]] for line in lines]


def python(*arguments):
    return subprocess.check_output(
        [sys.executable, *arguments], text=True, env=CLEAN_ENVIRONMENT, timeout=120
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
    here = ROOT / page if page == "README.md" else ROOT / "docs" / page
    for target, _, anchor in (link.partition("#") for link in re.findall(r"\]\(([^)]+)\)", PAGES[page])):
        path = here.parent / target if target else here
        assert path.exists(), target
        if anchor:
            assert re.search(rf"^#+ {anchor.replace('-', ' ')}$", path.read_text(), re.I | re.M), anchor
