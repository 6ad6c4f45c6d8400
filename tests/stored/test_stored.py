"""Stored data still opens, and stored requests still get their answers. DEVELOPERS.md lists the samples."""

import pytest

from croupier import Engine, Table, load_catalog
from croupier.v1 import settlement_pb2 as pb
from tests.stored.samples import STORED, assert_as_stored, comparable, lines_of, samples
from tests.support.doors import PATHS, to_json, to_message
from tests.support.round_log import replayed
from tests.support.server import croupier, running_server
from tests.support.traffic import doors_of, streamed


def for_each(*files):
    found = {place: sample for name in files for place, sample in samples(name).items()}
    return pytest.mark.parametrize("sample", found.values(), ids=found)


@pytest.fixture(scope="module")
def rules_dir(tmp_path_factory):
    """The rule files of every release, byte for byte."""
    directory = tmp_path_factory.mktemp("rules")
    for sample in samples("rule-files").values():
        (directory / sample["file"]).write_bytes(sample["text"].encode())
    return directory


@pytest.fixture(scope="module")
def doors(rules_dir):
    with running_server("--rules-dir", rules_dir) as server, doors_of(server) as both:
        yield both


def test_every_table_keeps_its_digest(doors):
    stored = samples("digests")

    found = {place: doors.validate(each["table"]).get("rules_digest") for place, each in stored.items()}

    assert found == {place: each["rules_digest"] for place, each in stored.items()}


@pytest.mark.parametrize("rule_set", ["keys.second", "keys.third"])
def test_a_new_export_of_a_stored_table_has_its_digest(rules_dir, tmp_path, rule_set):
    table = {"rule_set": rule_set, "allow_player_edge": True}
    (digest,) = {each["rules_digest"] for each in samples("digests").values() if each["table"] == table}

    run = croupier("export", rule_set, "--rules-dir", rules_dir, "--name", "new.export")

    assert run.returncode == 0, run.stderr
    (tmp_path / "export.toml").write_text(run.stdout, encoding="utf-8")
    described = Engine(load_catalog(tmp_path)).describe_table(Table("new.export", allow_player_edge=True))
    assert described.rules_digest == digest


@for_each("carried")
def test_carried_bets_are_taken_back(doors, sample):
    for spin, stored in sample["next"].items():
        request = {"table": sample["table"], "spin": spin}
        message = to_message(request, pb.SettleSpinRequest)
        message.carried.extend(pb.CarriedBet.FromString(bytes.fromhex(each)) for each in sample["protobuf"])

        from_json = doors.rest.call("SettleSpin", request | {"carried": sample["json"]})
        from_protobuf = doors.grpc.send("SettleSpin", message.SerializeToString())

        for answer in from_json, from_protobuf:
            assert "violations" not in answer
            assert_as_stored({name: answer[name] for name in stored}, stored)


@for_each("draws", "settlements", "validations", "batches", "descriptions", "refusals")
def test_a_request_gets_its_answer_through_both_doors(doors, sample):
    for door in doors.rest, doors.grpc:
        assert_as_stored(door.call(sample["call"], sample["request"]), sample["answer"])


def test_a_stream_gives_the_same_answers(doors):
    stored = [*samples("settlements").values(), *samples("refusals").values()]
    rounds = [each for each in stored if each["call"] == "SettleSpin"]

    results = doors.grpc.stub.SettleStream((streamed(each["request"]) for each in rounds), timeout=60)

    for sample, result in zip(rounds, map(to_json, results), strict=True):
        assert_as_stored(result.get("settlement") or result["error"], sample["answer"])


@for_each("json-bodies")
def test_loose_or_wrong_json_gets_its_answer(doors, sample):
    headers = {"content-type": "application/json"}

    response = doors.rest.http.post(PATHS[sample["call"]], content=sample["body"], headers=headers)

    assert response.status_code == sample["status"]
    answer = response.json() if response.is_success else {"violations": response.json()["violations"]}
    assert_as_stored(answer, sample["answer"])


@for_each("protobuf-bodies")
def test_strange_protobuf_gets_its_answer(doors, sample):
    assert_as_stored(doors.grpc.send(sample["call"], bytes.fromhex(sample["body"])), sample["answer"])


@for_each("catalog")
def test_the_catalog_keeps_its_entries_in_their_order(doors, sample):
    catalog = comparable(doors.call("ListCatalog", {}))

    for part, stored in sample.items():
        names = {entry["name"] for entry in stored}
        assert [entry for entry in catalog[part] if entry["name"] in names] == stored


@for_each("series")
def test_a_seeded_series_is_drawn_again(rules_dir, sample):
    run = croupier("draw", *sample["arguments"], "--rules-dir", rules_dir)

    assert run.stdout.splitlines() == sample["lines"], run.stderr


@pytest.mark.parametrize("release", ["fb261af", "ef15ed8"])
def test_round_logs_replay_as_they_were_answered(release):
    logs = STORED / release / "logs"
    types = [line["type"] for path in logs.iterdir() for line in lines_of(path)]

    report = replayed(logs)

    assert report["problems"] == []
    assert (report["settlements"], report["draws"]) == (types.count("settlement"), types.count("draw"))
