"""Runs the examples in the README and docs, and checks their tables against the product."""

import json
import re
import shlex
import subprocess
import sys
from fractions import Fraction
from hashlib import sha256
from typing import get_args

import pytest
from google.protobuf import json_format

from croupier import Engine, Limits, Table, load_catalog
from croupier.books.findings import NoteCode, ProblemCode
from croupier.books.report import Figures
from croupier.cli.main import croupier as command_line
from croupier.cli.serve import serve
from croupier.game.felt import plan
from croupier.game.table import rule_files
from croupier.game.table.rule_files import RuleFile
from croupier.v1 import settlement_pb2 as pb
from tests.support.cases import cut_down
from tests.support.server import CLEAN_ENVIRONMENT, ROOT, croupier, running_server
from tests.support.traffic import doors_of

PATHS = {path.name: path for path in [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/**/*.md"))]}
PATHS["typescript"] = ROOT / "clients/typescript/README.md"
PAGES = {name: path.read_text() for name, path in PATHS.items()}
EXCHANGES = [
    pytest.param(command, answer, id=f"{name} {number}")
    for name, text in PAGES.items()
    if PATHS[name].parent.name != "guide"  # test_guide.py follows those pages in order.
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


@pytest.fixture(scope="module")
def doors():
    with running_server("--rules-dir", ROOT / "docs/examples") as server, doors_of(server) as both:
        yield both


@pytest.mark.parametrize(("command", "shown"), EXCHANGES)
def test_a_command_gets_the_answer_shown(doors, command, shown):
    """The command's URL and body are sent from here, so that the tests need neither curl nor grpcurl."""
    words = shlex.split(command.replace("\\\n", ""))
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


def test_the_simulation_prints_what_is_shown():
    round_ = shlex.split(block("commands.md", "sh", 1))[1]
    assert croupier("simulate", "--seed=1", stdin=round_).stdout == block("commands.md", "text")


def test_the_python_snippet(server):
    code = block("clients.md", "python").replace("grpc://127.0.0.1:50051", server.grpc_url)
    assert re.fullmatch(r"\d+ pays (0|18|24)\n", python("-c", code))


def test_the_library_example_prints_what_is_shown():
    assert python("-c", block("clients.md", "python", 1)) == block("clients.md", "text")


def test_the_library_loads_the_worked_rule_file(tmp_path):
    (tmp_path / "rules").mkdir()
    (tmp_path / "rules/acme.toml").write_text(block("rule-files.md", "toml"))
    assert python("-c", block("clients.md", "python", 2), cwd=tmp_path) == "acme.vip\n"


def test_every_method_of_the_engine_is_listed():
    listed = {row[0] for row in table_rows("clients.md", "Method")}
    assert listed == {name for name in vars(Engine) if not name.startswith("_")} - {"answer"}  # The server's.


def test_the_files_that_the_architecture_names_exist():
    folders = (ROOT / "service/croupier", ROOT / "clients/python", ROOT / "proto")
    files = [path.as_posix() for folder in folders for path in folder.rglob("*")]
    named = re.findall(r"`([\w/]+\.(?:py|proto))`", PAGES["architecture.md"])
    assert named
    assert [name for name in named if not any(file.endswith(f"/{name}") for file in files)] == []


def test_the_worked_rule_file(tmp_path):
    (tmp_path / "acme.toml").write_text(block("rule-files.md", "toml"))

    sheet = json.loads(croupier("odds", "acme.vip", "--rules-dir", tmp_path, "--json").stdout)
    with running_server("--rules-dir", tmp_path) as server, doors_of(server) as doors:
        answer = doors.settle(
            "acme.vip", "00", [{"position": "00", "stake": 1}, {"position": "red", "stake": 4}]
        )

    printed = [[row["kind"], row["pays"], row["house_edge"]] for row in sheet["kinds"]]
    assert all(row in printed for row in table_rows("rule-files.md", "Kind"))
    assert (answer["totals"]["payout"], answer["totals"]["held"]) == (35, 4)


def test_the_table_of_presets(doors):
    rows = table_rows("tables.md", "Rule set")
    for name, pockets, zero_rule, late_bets, _, spots, edge, even_edge in rows:
        table = doors.describe(name)
        edges = {spot["position"]: spot["house_edge"] for spot in table["spots"]}
        assert (len(table["wheel"]), len(edges), edges["7"]) == (int(pockets), int(spots), edge)
        assert (table["rules"]["zero_rule"], table["rules"]["late_bets"]) == (zero_rule, late_bets)
        assert even_edge in (edges["red"], f"{float(Fraction(edges['red'])):.4%}")
    catalog = load_catalog()
    assert {row[0] for row in rows} == set(catalog.rule_sets)
    assert {row[0] for row in table_rows("tables.md", "Payout table")} == set(catalog.payout_tables)


def test_every_way_to_write_a_position_is_read(doors):
    examples = [
        text for _, cell in table_rows("rules.md", "Form") for text in re.findall(r"`(.+?)`", f"`{cell}`")
    ]
    bets = [{"position": text, "stake": 1} for text in examples]
    checks = zip(
        examples, *(doors.validate(name, bets)["checks"] for name in ("european", "american")), strict=True
    )
    assert len(examples) > 40
    assert [text for text, single, double in checks if "kind" not in single | double] == []


def words_in_code(*pages):
    prose = re.sub(r"```.*?```", "", "".join(PAGES[page] for page in pages), flags=re.S)
    return set(re.findall(r"\w+", " ".join(re.findall(r"`([^`]+)`", prose))))


def test_every_key_of_a_rule_file_is_listed():
    parts = (
        RuleFile,
        rule_files.RuleSetSection,
        rule_files.PayoutTableSection,
        rule_files.BoostPlanSection,
        Limits,
    )
    parts += plan.WheelPlan, plan.Drawing, plan.Grid, plan.Box, plan.Rails, plan.Outside
    keys = {name for part in parts for name in part.__struct_fields__}
    assert keys - words_in_code("rule-files.md") == set()


def test_every_field_of_the_api_is_listed():
    fields = {
        field.name for message in pb.DESCRIPTOR.message_types_by_name.values() for field in message.fields
    }
    assert fields - words_in_code("api.md", "tables.md", "rules.md", "draws.md") == set()


def test_every_command_is_listed():
    listed = " ".join(row[0] for row in table_rows("commands.md", "Command"))
    assert set(re.findall(r"croupier (\w+)", listed)) == set(command_line.commands)


@pytest.mark.parametrize("name", command_line.commands)
def test_every_flag_is_mentioned(name):
    reference = "".join(PAGES[page] for page in PAGES if PATHS[page].parent.name == "reference")
    flags = {flag for option in command_line.commands[name].params for flag in option.opts if flag[0] == "-"}
    assert flags - set(re.findall(r"--[\w-]+", reference)) == set()


@pytest.mark.parametrize(
    ("heading", "names"),
    [("Problem", get_args(ProblemCode)), ("Note", get_args(NoteCode)), ("Column", Figures._fields)],
)
def test_every_finding_and_column_of_the_books_is_listed(heading, names):
    listed = re.findall(r"\w+", " ".join(row[0] for row in table_rows("books.md", heading)))
    assert sorted(listed) == sorted(names)


@pytest.mark.parametrize("page", PAGES)
def test_the_paths_and_make_targets_that_a_page_names_exist(page):
    paths = re.findall(r"`((?:clients|deploy|docs|proto|service|tests)/[\w./-]*)`", PAGES[page])
    assert [path for path in paths if not (ROOT / path).exists()] == []
    makefiles = "".join(path.read_text() for path in (ROOT / "Makefile", *ROOT.glob("*/*.mk")))
    targets = re.findall(r"(?:`|^)make ([a-z][\w-]+)(?:`|$| +[A-Z#])", PAGES[page], re.MULTILINE)
    assert [target for target in targets if f"\n{target}:" not in makefiles] == []


def test_the_readme_lists_every_page():
    pages = [path.relative_to(ROOT).as_posix() for path in ROOT.glob("docs/**/*.md")]
    assert [page for page in pages if f"({page})" not in PAGES["README.md"]] == []


EVERY_SORT_OF_LINE = """
[rule_set]
name = "acme.tiny"
payout_table = "acme.tiny"
wheel = { clockwise = "2 Z 1", red = "1", green = "Z", sectors = { pair-up = "2 1-2 2" } }
felt.grid = { pockets = "1 2", columns = 2 }
felt.rails = { x = [900], y = [-500] }
felt.outside.ends = { pockets = "Z 1" }
felt.cells = { Z = { x = 0, y = 200 }, ends = { x = 200, y = 200, width = 50, label = "Ends" } }
spares.Z = "2 1-2"
aliases = { "Côté_Rouge2" = "1", "2, Z" = "pair-up" }

[rule_set.limits]
min = 2
inside_min = 3
total_min = 4
total_max = 90
step = 1
max_win = 70
by_kind.split.max = 8

[payout_table]
name = "acme.tiny"
max_boost = "4:2"
boosted_kinds = "line split"
payouts = { straight = "1:1", split = "1:3", line = "5:1" }
position_payouts = { ends = "2:8", 2 = "1:1" }
boost_plan = { counts = { 1 = 2, 0 = 4 }, odds = { "2:1" = 1, "3:2" = 5 } }
"""
TWO_BALLS = """
[rule_set]
name = "acme.two"
payout_table = "acme.two"
balls = 2
wheel = { clockwise = "A*2 B", repeats = true, tints.A = "#123456" }
felt = { grid = { pockets = "A B", columns = 2 }, outside.twins = { pockets = "A B", same_pocket = true } }

[payout_table]
name = "acme.two"
payouts.special = "1:2"
both_payouts = { straight = "1:1", special = "5:1", line = "9:1" }
"""


def test_a_digest_is_rebuilt_from_its_description(tmp_path):
    """The lines were worked out from the page. Between them, they have each key that it lists."""
    unused = {}

    def hash_of(heading, text):
        keys = {
            key for row in table_rows("formats.md", heading) for key in re.findall(r"\b[a-z_]{3,}", row[0])
        }
        lines = sorted(f"{line.strip()}\n".encode() for line in re.split(r"[;\n]", text))
        unused[heading] = unused.get(heading, keys) - {re.match(rb"\w+", line)[0].decode() for line in lines}
        assert {re.match(rb"\w+", line)[0].decode() for line in lines} <= keys
        return f"sha256:{sha256(b''.join(lines)).hexdigest()}"

    felt = hash_of(
        "Felt line",
        """clockwise=Z,1,2; color.1=red; color.2=black; color.Z=green; rail.x=900; rail.y=-500
        cell.1=0,0,100,100,red; cell.2=100,0,100,100,black; cell.Z=0,200,100,100,green
        cell.ends=200,200,50,100,; outside.ends=special,1,Z""",
    )
    names = hash_of("Name line", "named.pair-up=2*2,1-2*1; alias.cote-rouge-2=1; alias.2, z=pair-up")
    digest = hash_of(
        "Table line",
        f"""wheel={felt}; names={names}; zero_combinations=true; announced=false; zero_rule=lose
        max_prison_depth=1; prison_overflow=stay; prison_win=release; late_bets=return; rounding=down
        spares.Z=1-2,2; pays.straight=1:1; pays.split=1:3; price.ends=1:4
        min.straight=2; min.split=2; min.special=2; max.split=8
        inside_min=3; total_min=4; total_max=90; step=1; max_win=70; max_boost=2:1
        boosted_kinds=split; boost_counts=0*4,1*2; boost_odds=3:2*5,2:1*1""",
    )
    felt = hash_of(
        "Felt line",
        """clockwise=A,A,B; color.A=black; color.B=black; cell.A=0,0,100,100,black; cell.B=100,0,100,100,black
        outside.twins=special,A,B; same_pocket.twins=true""",
    )
    of_two_balls = hash_of(
        "Table line",
        f"""wheel={felt}; zero_combinations=true; announced=false; zero_rule=lose; max_prison_depth=1
        prison_overflow=stay; prison_win=release; late_bets=return; rounding=down; balls=2
        pays.special=1:2; both.straight=1:1""",
    )

    (tmp_path / "tiny.toml").write_text(EVERY_SORT_OF_LINE, encoding="utf-8")
    (tmp_path / "two.toml").write_text(TWO_BALLS)
    engine = Engine(load_catalog(tmp_path))
    assert engine.describe_table(Table("acme.tiny", allow_player_edge=True)).rules_digest == digest
    assert engine.describe_table(Table("acme.two")).rules_digest == of_two_balls
    assert not any(unused.values())


def test_the_command_that_freezes_a_table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "rules").mkdir()
    (tmp_path / "rules/acme.toml").write_text(block("rule-files.md", "toml"))
    (tmp_path / "table.json").write_text('{"rule_set": "acme.vip", "max_boost": "50:1"}')
    old = Engine(load_catalog("rules")).describe_table(Table("acme.vip", max_boost="50:1"))

    croupier(*re.search(r"croupier (export .*)", PAGES["rule-files.md"])[1].split())
    (tmp_path / "rules/acme.toml").unlink()

    assert Engine(load_catalog("rules")).describe_table(Table("acme.old")).rules_digest == old.rules_digest


def test_every_setting_is_listed_with_its_default():
    rows = table_rows("server.md", "Flag")
    listed = {flag: default for flags, default, _ in rows for flag in re.findall(r"--[\w-]+", flags)}
    defaults = {option.opts[0]: option.to_info_dict()["default"] for option in serve.params}
    assert listed == {flag: "" if default is None else str(default) for flag, default in defaults.items()}


def test_every_metric_is_listed(doors):
    served = re.findall(r"^# TYPE (\w+)", doors.rest.http.get("/metrics").text, re.MULTILINE)
    assert {row[0] for row in table_rows("metrics.md", "Series")} == set(served)


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    here = PATHS[page]
    for target, _, anchor in (link.partition("#") for link in re.findall(r"\]\(([^)]+)\)", PAGES[page])):
        path = here.parent / target if target else here
        assert path.exists(), target
        if anchor:
            assert re.search(rf"^#+ {anchor.replace('-', '[ -]')}$", path.read_text(), re.I | re.M), anchor
