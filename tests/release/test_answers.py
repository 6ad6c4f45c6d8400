"""The checkout answers as each release does. allowed.py says what may differ."""

import json
import re
import tomllib
from itertools import product

import pytest

from tests.release import rounds, tables
from tests.release.allowed import ACCEPTED_SINCE_THE_FIRST, ACCEPTED_SINCE_THE_LATEST
from tests.release.install import LATEST
from tests.release.pair import fetch
from tests.release.tables import RULE_SETS
from tests.support.doors import as_table
from tests.test_cases import as_bet

pytestmark = pytest.mark.release
latest = pytest.mark.release(only=LATEST)

OUTCOMES = {
    *["won", "lost", "halved", "imprisoned", "released"],
    *["surrendered", "stands", "returned", "forfeited", "rejected"],
}
KINDS = {*tables.PRICES, "announced"}
BET_REASONS = {
    *["UNKNOWN_POSITION", "NOT_ON_LAYOUT", "NOT_OFFERED"],
    *["STAKE_NOT_DIVISIBLE", "ABOVE_MAXIMUM", "BELOW_MINIMUM"],
}
TABLE_REASONS = {
    *["UNKNOWN_RULE_SET", "UNKNOWN_PAYOUT_TABLE", "INVALID_RULES"],
    *["PLAYER_EDGE", "RULES_CHANGED", "TOO_LARGE"],
}
SLIP_REASONS = {*TABLE_REASONS, "MALFORMED", "INVALID_STAKE", "DUPLICATE_BET_ID", "INVALID_CARRIED"}


def reached(key, answers):
    return set(re.findall(rf'"{key}": "(\w+)"', json.dumps(answers)))


def test_rounds(pair):
    played = list(rounds.mixed(pair, pair.dice("rounds"), 1200, 0))
    answers = [pair.compare("SettleSpin", each) for each in played]

    assert reached("outcome", answers) == OUTCOMES
    assert reached("kind", answers) >= KINDS
    assert reached("reason", [each.get("results") for each in answers]) == BET_REASONS
    assert reached("reason", [each.get("violations") for each in answers]) >= BET_REASONS
    assert {bet["prison_depth"] for each in answers for bet in each.get("carried", [])} >= {0, 1, 2, 3}
    assert sum("totals" in each for each in answers) > len(answers) / 2
    if not pair.is_first:
        assert "special" in reached("kind", answers)
        for amount in "capped", "free_stake":
            assert sum(amount in each.get("totals", {}) for each in answers) > 30
        settled = [round_ for round_, answer in zip(played, answers, strict=True) if "totals" in answer]
        assert sum(each["spin"] in each.get("boosts", {}) for each in settled) > 30
        assert sum(bool(each["table"].get("position_payouts")) for each in settled) > 30


@latest
def test_the_releases_own_cases(release, pair):
    files = sorted(release.tree.glob("tests/cases/*.toml"))
    cases = [case for path in files for case in tomllib.loads(path.read_text(encoding="utf-8"))["case"]]

    assert len(cases) > 200
    for case in cases:
        request = {key: value for key, value in case.items() if key not in ("name", "call", "expect")}
        if "table" in case:
            request["table"] = as_table(case["table"])
        if "bets" in case:
            request["bets"] = list(map(as_bet, case["bets"]))
        if (call := case.get("call", "SettleSpin")) != "ListCatalog":
            pair.compare(call, request)


@latest
def test_the_releases_own_spellings(release, pair):
    spellings = tomllib.loads((release.tree / "tests/game/spellings.toml").read_text(encoding="utf-8"))

    assert len(spellings) > 3
    for rule_set, readings in spellings.items():
        bets = [{"position": text, "stake": 1} for texts in readings.values() for text in texts]
        table = {"rule_set": rule_set, "allow_player_edge": True}
        assert pair.compare("ValidateBets", {"table": table, "bets": bets})["checks"]


@latest
def test_seeded_draws(pair):
    dice = pair.dice("draws")
    chosen = [{"rule_set": name, "allow_player_edge": True} for name in pair.catalog["rule_sets"]]
    chosen += [{"rule_set": name, "payout_table": "multiplier-drawn"} for name in RULE_SETS] * 5
    chosen += [rounds.any_table(pair, dice) for _ in range(60)]

    answers = [pair.compare("DrawSpin", rounds.draw(dice, table)) for table in chosen * 2]

    assert sum("commitment" in each for each in answers) > len(answers) / 2
    assert sum(bool(each.get("boosts")) for each in answers) > 50
    for mistake in {"server_seed": "s" * 31}, {"server_seed": "s" * 65}, {"nonce": -1}, {"nonce": 2**53}:
        request = rounds.draw(dice, chosen[0])
        request["seeds"] |= mistake
        assert reached("reason", pair.compare("DrawSpin", request)) == {"MALFORMED"}


@pytest.mark.parametrize("rule_set", ["en-prison", "milton-bradley-1939"])
def test_every_fate_of_a_prisoner(pair, rule_set):
    """In full, because random rounds seldom meet a deep prisoner with the right spin."""
    answers = []
    for most, overflow, win in product(
        [1, 2, 3] if pair.is_first else [1, 2, 3, 10], ["stay", "lose"], ["release", "pay"]
    ):
        rules = {"max_prison_depth": most, "prison_overflow": overflow, "prison_win": win}
        table = {"rule_set": rule_set, "rules": rules}
        prisoners = [
            {"position": position, "stake": 1001, "prison_depth": depth}
            for position, depth in product(["red", "black"], range(1, most + 1))
        ]
        leaving = [bet | {"surrender": True} for bet in prisoners]
        for spin, carried in [
            *product(["0", "1"], [prisoners]),
            *product(["no-spin", "void"], [prisoners + leaving]),
        ]:
            answers.append(pair.compare("SettleSpin", {"table": table, "spin": spin, "carried": carried}))
        pair.compare("ValidateBets", {"table": table, "carried": prisoners})

    assert reached("outcome", answers) == {"won", "lost", "imprisoned", "released", "surrendered", "stands"}
    assert reached("reason", answers) == set()


def test_validations(pair):
    dice = pair.dice("validations")
    slips = (rounds.slip(each) | dice.additions(0.3, open=True) for each in rounds.mixed(pair, dice, 600, 0))
    answers = [pair.compare("ValidateBets", each) for each in slips]

    assert reached("kind", answers) >= KINDS
    assert reached("reason", [each.get("checks") for each in answers]) == {*BET_REASONS, "BETTING_CLOSED"}
    assert {each.get("valid") for each in answers} >= {True, False}


def test_refusals(pair):
    spoilt = list(rounds.mixed(pair, pair.dice("refusals"), 600, 1))

    settled = [pair.compare("SettleSpin", each) for each in spoilt]
    validated = [pair.compare("ValidateBets", rounds.slip(each)) for each in spoilt]

    assert reached("reason", settled) == {*SLIP_REASONS, *BET_REASONS, "INVALID_SPIN"}
    assert reached("reason", validated) == {*SLIP_REASONS, *BET_REASONS, "BETTING_CLOSED"}


def test_refusals_that_became_acceptances(pair):
    for fields in ACCEPTED_SINCE_THE_LATEST + ACCEPTED_SINCE_THE_FIRST * pair.is_first:
        body = json.dumps({"table": {"rule_set": "french"}, "spin": "17"} | fields).encode()

        assert [fetch(server, "/v1/settle", body)[0] for server in pair.servers] == [422, 200], fields


def test_the_releases_largest_stake_at_its_longest_odds(pair):
    table = {"rule_set": "french", "max_boost": "5000:1"}
    bets = [{"position": "17", "stake": 10**12}]

    answer = pair.compare("ValidateBets", {"table": table, "bets": bets})

    assert answer["checks"][0]["max_payout"] == 5001 * 10**12


def test_batches_and_streams(pair):
    dice = pair.dice("batches")
    mixed = list(rounds.mixed(pair, dice, 200, 0.25))

    batches = [
        pair.compare("SettleBatch", {"rounds": dice.sample(mixed, size)}) for size in [0, 1, 60, *[5] * 20]
    ]
    streamed = pair.compare_stream(mixed)

    for results in [result for batch in batches for result in batch["results"]], streamed:
        assert {key for result in results for key in result} == {"settlement", "error"}


def test_sizes(pair):
    round_ = {"table": {"rule_set": "french"}, "spin": "17"}
    # Each counts as 19 bets.
    neighbours = [{"position": "neighbours-17-9", "stake": 19}] * 2632

    assert len(pair.compare("SettleBatch", {"rounds": [round_] * 1000})["results"]) == 1000
    for call, request in [
        ("SettleBatch", {"rounds": [round_] * 1001}),
        ("SettleBatch", {"rounds": [round_ | {"bets": neighbours}] * 2}),
        ("SettleSpin", round_ | {"bets": neighbours * 2}),
        ("ValidateBets", rounds.slip(round_ | {"bets": neighbours * 2})),
    ]:
        assert reached("reason", pair.compare(call, request)) == {"TOO_LARGE"}


def test_descriptions(pair):
    dice = pair.dice("descriptions")
    named = [
        {"rule_set": rules, "payout_table": payouts}
        for rules, payouts in product(pair.built_in("rule_sets"), pair.built_in("payout_tables"))
    ]
    overridden = [rounds.any_table(pair, dice) for _ in range(100)]
    mistaken = [tables.table(dice, list(RULE_SETS)) | tables.mistake(dice) for _ in range(150)]

    answers = [pair.compare("DescribeTable", {"table": each}) for each in named + overridden + mistaken]

    assert reached("reason", answers) == TABLE_REASONS
    for table, answer in zip(named + overridden + mistaken, answers, strict=True):
        if "violations" in answer:
            pair.compare("DrawSpin", {"table": table})


@pytest.mark.parametrize("query", ["", "?payout_table=multiplier", "?payout_table=usual"])
def test_descriptions_by_url(pair, query):
    for name in [*pair.built_in("rule_sets"), "europe"]:
        pair.compare_rest("DescribeTable", f"/v1/tables/{name}{query}")


def test_the_catalog(pair):
    assert pair.compare_rest("ListCatalog", "/v1/catalog") == pair.compare_grpc("ListCatalog", b"")


def test_rule_files(pair):
    dice = pair.dice("operators")
    rule_sets, payout_tables = pair.from_files("rule_sets"), pair.from_files("payout_tables")
    plain = [{"rule_set": name} for name in rule_sets]
    plain += [{"rule_set": "triple-zero", "payout_table": name} for name in payout_tables]
    overridden = [tables.table(dice, [name], payout_tables) for name in rule_sets]
    answers = []

    for table in [*(each | {"allow_player_edge": True} for each in plain), *overridden]:
        pair.compare("DescribeTable", {"table": table})
        for round_ in rounds.chain(pair, dice, table, 3):
            pair.compare("ValidateBets", rounds.slip(round_))
            answers.append(pair.compare("SettleSpin", round_))

    assert reached("outcome", answers) == OUTCOMES
