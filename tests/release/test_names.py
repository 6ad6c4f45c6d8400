"""Every released name is still there: in both languages, the proto file, routes, commands and metrics."""

import json
import re

import pytest
from google.protobuf.descriptor_pb2 import FileDescriptorProto
from prometheus_client.parser import text_string_to_metric_families

from croupier.v1 import settlement_pb2
from tests.release import rounds
from tests.release.install import CHECKOUT, PROGRAMS
from tests.release.pair import fetch
from tests.support.environments import run

pytestmark = pytest.mark.release


def test_python_names_and_their_arguments(release):
    old = release.run_program("names", "release")
    new = CHECKOUT.run_program("names", "checkout")

    assert sorted(old.keys() - new.keys()) == []
    assert old["croupier_client.Bet"]["positional"][:4] == ["id", "player", "position", "stake"]
    for name, was in old.items():
        now = new[name]
        assert set(was.get("ancestors", [])) <= set(now.get("ancestors", [])), name
        if "positional" in was:
            assert now["positional"][: len(was["positional"])] == was["positional"], name
            assert set(now["keywords"]) >= set(was["keywords"]), name
            assert set(now["required"]) <= set(was["required"]), name
            assert now["is_async"] == was["is_async"], name


def test_typescript_exports(release):
    old, new = (
        set(json.loads(run("node", PROGRAMS / "exports.mjs", each.tree / "clients/typescript/src/index.ts")))
        for each in (release, CHECKOUT)
    )

    assert {"value Client", "member Client.settleSpin", "type Bet", "member Bet.stake"} <= old
    assert old - new == set()


def proto_facts(schema):
    file = FileDescriptorProto.FromString(schema)
    facts = {(enum.name, value.name, value.number) for enum in file.enum_type for value in enum.value}
    facts |= {(file.package, each.name, str(method)) for each in file.service for method in each.method}
    for message in file.message_type:
        facts.add((message.name,))
        for shape in [message, *message.nested_type]:
            for field in shape.field:
                oneof = shape.oneof_decl[field.oneof_index].name if field.HasField("oneof_index") else None
                if field.proto3_optional:
                    # A field may become optional, which changes no byte of a message that has it.
                    facts.add((message.name, shape.name, field.name, "optional"))
                    oneof = None
                kind = field.label, field.type, field.type_name, oneof
                facts.add((message.name, shape.name, field.name, field.number, *kind))
    return facts


def test_proto_fields(schema):
    released = proto_facts(schema)
    assert ("Outcome", "OUTCOME_WON", 1) in released
    assert released - proto_facts(settlement_pb2.DESCRIPTOR.serialized_pb) == set()


def test_routes(pair):
    old, new = (
        {(path, verb) for path, verbs in fetch(server, "/openapi.json")[2]["paths"].items() for verb in verbs}
        for server in pair.servers
    )
    assert ("/v1/settle", "post") in old
    assert old - new == set()
    for path in ["/", "/docs", "/healthz", "/readyz", "/metrics", "/v1/tables/french/layout.svg"]:
        assert fetch(pair.new, path)[:2] == fetch(pair.old, path)[:2], path


def test_commands_their_flags_and_their_variables(release):
    def names(outcome):
        flags = " ".join(re.findall(r"^  (-.*?)(?:  |$)", outcome["output"], re.MULTILINE))
        return {
            *re.findall(r"(?<![\w-])--?[a-z][\w-]*", flags),
            *re.findall(r"CROUPIER_\w+", outcome["output"]),
        }

    (listing,) = release.run_program("commands", given=[["--help"]])
    commands = re.findall(r"^  (\w+)", listing["output"].partition("Commands:")[2], re.MULTILINE)
    asked = [["--help"], *([command, "--help"] for command in commands)]
    olds, news = (each.run_program("commands", given=asked) for each in (release, CHECKOUT))

    assert {"serve", "settle", "odds", "load", "healthcheck"} <= set(commands)
    for command, old, new in zip(asked, olds, news, strict=True):
        assert len(names(old)) > 1, command
        assert names(old) - names(new) == set(), command


def samples(server):
    families = text_string_to_metric_families(fetch(server, "/metrics")[2])
    return {
        (sample.name, family.type, *sorted(sample.labels.items())): sample.value
        for family in families
        for sample in family.samples
    }


def test_metrics_keep_their_names_labels_and_counts(pair):
    mixed = list(rounds.mixed(pair, pair.dice("metrics"), 100, 0.2))
    before = [samples(server) for server in pair.servers]

    for round_ in mixed:
        pair.compare("SettleSpin", round_)
        pair.compare("ValidateBets", rounds.slip(round_))
    pair.compare("SettleBatch", {"rounds": mixed})
    pair.compare_stream(mixed)

    after = [samples(server) for server in pair.servers]
    old, new = (
        {
            (name, kind, *(label if label[0] == "le" else label[0] for label in labels))
            for name, kind, *labels in each
        }
        for each in after
    )
    assert old - new == set()
    counters = [key for key in after[0] if key[0].startswith("croupier_") and key[1] == "counter"]
    old, new = (
        {key: end.get(key, 0) - start.get(key, 0) for key in counters}
        for start, end in zip(before, after, strict=True)
    )
    assert any(old.values())
    for key in counters:
        # A counter is a float, so it rounds once the huge stakes of other tests have passed through it.
        assert new[key] == pytest.approx(old[key], rel=0, abs=after[0][key] * 1e-13), key
