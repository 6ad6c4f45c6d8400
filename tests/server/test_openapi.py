import os
import re
import subprocess
import sys
from pathlib import Path

from croupier.messages.vocabulary import REASONS
from croupier.server.rest.openapi import comments
from croupier.v1 import settlement_pb2 as pb
from tests.support.doors import PATHS
from tests.support.traffic import round_of


def test_schemathesis_finds_nothing(server, tmp_path):
    run = subprocess.run(
        [
            Path(sys.executable).with_name("schemathesis"),
            *("--config-file", Path(__file__).with_name("schemathesis.toml")),
            *("run", f"{server.http_url}/openapi.json", "--no-color"),
        ],
        capture_output=True,
        text=True,
        cwd=tmp_path,
        env=os.environ | {"SCHEMATHESIS_HOOKS": str(Path(__file__).with_name("schemathesis_hooks.py"))},
    )
    assert run.returncode == 0, run.stdout[-6000:]


def test_a_time_wider_than_64_bits_is_still_compared_exactly(doors):
    bets = [{"position": "17", "stake": 1, "placed_at_ms": 2**64 + late} for late in (0, 1)]
    round_ = round_of() | {"bets": bets, "window": {"closed_at_ms": 2**64 + 1}}
    assert [each["outcome"] for each in doors.rest.call("SettleSpin", round_)["results"]] == [
        "won",
        "forfeited",
    ]


def test_each_example_request_is_answered(http):
    paths = http.get("/openapi.json").json()["paths"]
    for path in PATHS.values():
        example = paths[path]["post"]["requestBody"]["content"]["application/json"]["example"]
        assert http.post(path, json=example).status_code == 200, path


def test_every_number_has_its_width_so_that_generated_clients_cannot_overflow(http):
    schemas = http.get("/openapi.json").json()["components"]["schemas"]
    formats = {
        f"{name}.{field}": choice.get("format")
        for name, schema in schemas.items()
        for field, details in schema["properties"].items()
        for choice in details.get("anyOf", [details])
        if choice.get("type") == "integer" and name != "Problem"
    }

    narrow = {name.partition(".")[2] for name, width in formats.items() if width != "int64"}
    places = {"x", "y", "width", "height"}
    assert narrow == places | {"prison_depth", "max_prison_depth", "count", "weight", "balls", "revision"}
    assert formats["Bet.placed_at_ms"] == formats["Totals.payout"] == "int64"


def test_every_word_of_every_enum_is_explained(http):
    schemas = http.get("/openapi.json").json()["components"]["schemas"]
    explained = [
        f"`{word}`: " in details["description"]
        for schema in schemas.values()
        for details in schema["properties"].values()
        for choice in details.get("anyOf", [details])
        for word in choice.get("enum", ())
    ]
    assert len(explained) > 50
    assert all(explained)


def test_every_field_of_every_message_is_explained(http):
    schemas = http.get("/openapi.json").json()["components"]["schemas"]
    in_rest = {
        f"{name}.{field}": details.get("description")
        for name, schema in schemas.items()
        for field, details in schema["properties"].items()
    }
    in_proto = {
        f"{name}.{field.name}": comments().get(f"{name}.{field.name}")
        for name, message in pb.DESCRIPTOR.message_types_by_name.items()
        for field in message.fields
    }
    for meanings in in_rest, in_proto:
        assert "Table.rule_set" in meanings
        assert [field for field, meaning in meanings.items() if not meaning] == []


def test_every_reason_is_explained(http):
    reason = http.get("/openapi.json").json()["components"]["schemas"]["Violation"]["properties"]["reason"]
    assert re.findall(r"^- `(\w+)`: \w", reason["description"], re.MULTILINE) == list(REASONS)


def test_each_error_status_has_an_example_of_its_own(http):
    paths = http.get("/openapi.json").json()["paths"]
    responses = [
        each
        for path in paths.values()
        for operation in path.values()
        for each in operation["responses"].items()
    ]
    examples = {
        (int(status), each["content"]["application/problem+json"]["example"]["status"])
        for status, each in responses
        if status != "200"
    }
    assert examples == {(status, status) for status in (400, 401, 403, 404, 413, 415, 422, 503)}


def test_each_map_of_kinds_lists_its_keys(http):
    schemas = http.get("/openapi.json").json()["components"]["schemas"]
    maps = [
        details
        for schema in schemas.values()
        for name, details in schema["properties"].items()
        if name in ("payouts", "both_payouts", "by_kind", "offers")
    ]
    assert len(maps) == 8
    assert all("`straight`, `split`, `zero_split`" in each["description"] for each in maps)
