"""The commands print what they printed: their `--json` output, their draws and their exported tables."""

import json
import tomllib

import pytest

from tests.release import rounds, tables
from tests.release.allowed import differences
from tests.release.install import CHECKOUT, LATEST
from tests.release.pair import post
from tests.release.rule_files import example_files
from tests.support.server import running_server

pytestmark = pytest.mark.release
latest = pytest.mark.release(only=LATEST)


@pytest.fixture(scope="session")
def examples_dir(release, tmp_path_factory):
    """A few rule files, since each command loads them all."""
    directory = tmp_path_factory.mktemp("examples")
    for name, text in example_files(release).items():
        (directory / name).write_text(text, encoding="utf-8")
    return directory


def outcomes(installation, commands):
    return installation.run_program("commands", given=[list(map(str, each)) for each in commands])


def compare(release, commands, read=json.loads):
    """Each command ends alike and prints the same, but for new fields. Gives what the release printed."""
    printed = []
    for command, old, new in zip(
        commands, outcomes(release, commands), outcomes(CHECKOUT, commands), strict=True
    ):
        assert new["code"] == old["code"], (command, old["errors"], new["errors"])
        was, now = (read(each["output"]) if each["output"] else None for each in (old, new))
        assert list(differences(was, now, None, may_grow=True))[:10] == [], command
        printed.append(was)
    return printed


def saved(directory, values):
    paths = [directory / f"{number}.json" for number in range(len(values))]
    for path, value in zip(paths, values, strict=True):
        path.write_text(json.dumps(value))
    return paths


def example_tables(pair, dice, count):
    """Tables with overrides, on the built-in rule sets and those of `examples_dir`."""
    names = [
        name for name in pair.catalog["rule_sets"] if "." not in name or name.startswith(tables.EXAMPLES)
    ]
    made = [tables.table(dice, [names[number % len(names)]]) for number in range(count)]
    return [rounds.with_own_prices(pair, dice, each) | {"allow_player_edge": True} for each in made]


def test_odds(release, pair):
    rule_sets, payout_tables = pair.built_in("rule_sets"), pair.built_in("payout_tables")
    commands = [["odds", name, "--json"] for name in rule_sets]
    commands += [["odds", "en-prison", "--payout-table", name, "--json"] for name in payout_tables]

    assert all(sheet["kinds"] for sheet in compare(release, commands))


def test_settle(release, pair, examples_dir, tmp_path):
    dice = pair.dice("settle")
    played = [each for table in example_tables(pair, dice, 8) for each in rounds.chain(pair, dice, table, 1)]
    paths = saved(tmp_path, [*played, played[0] | {"spin": "nowhere"}])

    printed = compare(release, [["settle", path, "--rules-dir", examples_dir, "--json"] for path in paths])

    assert {"totals" in each for each in printed} == {True, False}


@latest
def test_check_gives_the_odds_of_every_rule_file(release, rules_dir):
    def read(output):
        report = json.loads(output)
        return report | {"warnings": sorted({each.partition(":")[0] for each in report["warnings"]})}

    (report,) = compare(release, [["check", rules_dir, "--json"]], read)

    assert len(report["tables"]) > 50
    assert report["mistakes"] == []


@latest
def test_an_exported_table_keeps_its_digest_in_either_version(release, pair, examples_dir, tmp_path):
    chosen = example_tables(pair, pair.dice("export"), 24)
    described = [pair.ask_release("DescribeTable", {"table": each}) for each in chosen]
    digests = {
        f"frozen.{n}": each["rules_digest"] for n, each in enumerate(described) if "rules_digest" in each
    }
    commands = [
        ["export", "--table", path, "--rules-dir", examples_dir, "--name", f"frozen.{path.stem}"]
        for path in saved(tmp_path, chosen)
    ]

    assert len(digests) > 12
    for writer, reader in (release, CHECKOUT), (CHECKOUT, release):
        frozen = tmp_path / writer.tree.name
        frozen.mkdir()
        for number, outcome in enumerate(outcomes(writer, commands)):
            if outcome["code"] == 0:
                assert tomllib.loads(outcome["output"])["rule_set"]["name"] == f"frozen.{number}"
                (frozen / f"{number}.toml").write_text(outcome["output"], encoding="utf-8")
        (checked,) = outcomes(reader, [["check", frozen, "--json"]])
        sheets = json.loads(checked["output"])["tables"]
        assert {each["rule_set"]: each["rules_digest"] for each in sheets} == digests, checked["errors"]


@latest
def test_seeded_series_of_draws(release, examples_dir):
    seeds = ["--server-seed", "s" * 32, "--client-seed", "Zoë", "--nonce", 7, "--count", 300]
    commands = [
        ["draw", *table, *seeds, "--rules-dir", examples_dir]
        for table in (["american"], ["test.letters"], ["mini"], ["european", "--boosts"])
    ]
    commands.append(["draw", "european", "--payout-table", "multiplier-drawn", "--boosts", *seeds])

    assert [len(lines) for lines in compare(release, commands, str.splitlines)] == [300] * 5


@latest
def test_simulate_plays_the_same_spins_and_gives_the_same_exact_return(release, pair, examples_dir, tmp_path):
    def read(output):
        report = json.loads(output)
        # The release's interval was wrong, and the notes are wording.
        del report["confidence_interval"]
        return report | {"exact_leaves_out": len(report["exact_leaves_out"])}

    dice = pair.dice("simulate")
    chosen = example_tables(pair, dice, 20)
    chosen += [
        {"rule_set": "french", "payout_table": "multiplier-drawn", "limits": {"max_win": 900}},
        {"rule_set": "multiple-prison", "rules": {"prison_win": "pay"}},
        {"rule_set": "en-prison", "rules": {"max_prison_depth": 3, "prison_overflow": "lose"}},
        {"rule_set": "milton-bradley-1939", "limits": {"max_win": 50}},
    ]
    played = [rounds.ordinary(pair, dice, table) for table in chosen]
    flags = ["--spins", 400, "--seed", 5, "--rules-dir", examples_dir, "--json"]

    reports = compare(release, [["simulate", path, *flags] for path in saved(tmp_path, played)], read)

    assert len({each["exact_fraction"] for each in reports if each}) > 12


@pytest.mark.parametrize("door", ["http_url", "grpc_url"])
def test_the_released_load_tester_finds_the_checkout_right(release, pair, door):
    command = ["load", getattr(pair.new, door), "--duration=200ms", "--concurrency=2", "--rule-set=en-prison"]

    (old,), (new,) = (outcomes(each, [[*command, "--json"]]) for each in (release, CHECKOUT))

    assert (old["code"], new["code"]) == (0, 0), old["errors"] + new["errors"]
    old, new = json.loads(old["output"]), json.loads(new["output"])
    assert {key: type(value) for key, value in old.items()} == {key: type(new[key]) for key in old}
    assert old["latency_ms"].keys() <= new["latency_ms"].keys()


@latest
def test_a_round_log_that_the_release_wrote_replays(release, pair, rules_dir, tmp_path):
    dice, log = pair.dice("round log"), tmp_path / "log"
    played = [each | {"round_id": f"r{n}"} for n, each in enumerate(rounds.mixed(pair, dice, 400, 0.05))]
    flags = ["--rules-dir", rules_dir, "--round-log", log]
    with running_server(*flags, command=[release.croupier], cwd=tmp_path) as server:
        singly = [post(server, "SettleSpin", each) for each in played[:300]]
        batched = post(server, "SettleBatch", {"rounds": played[300:]})["results"]
        drawn = [post(server, "DrawSpin", rounds.draw(dice, each["table"])) for each in played[:60]]
    (file,) = log.glob("*.jsonl")
    wrong = tmp_path / "wrong.jsonl"
    wrong.write_text(file.read_text().replace('"payout":', '"payout":1', 1))

    whole, edited = outcomes(CHECKOUT, [["replay", log, "--json"], ["replay", wrong, "--json"]])

    report = json.loads(whole["output"])
    assert (whole["code"], report["problems"]) == (0, [])
    settlements = sum("totals" in each for each in singly) + sum("settlement" in each for each in batched)
    assert report["settlements"] == settlements > 200
    assert report["draws"] == sum("spin" in each for each in drawn) > 30
    (was,) = outcomes(release, [["replay", wrong, "--json"]])
    was, now = (json.loads(each["output"]) for each in (was, edited))
    assert (edited["code"], len(was["problems"])) == (1, 1)
    assert list(differences(was | {"notes": []}, now | {"notes": []}, None, may_grow=True)) == []
