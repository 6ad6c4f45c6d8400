"""The checkout answers as the release does. allowed.py says what may differ."""

import json
import re
from itertools import product

import pytest

from tests.release import rounds, tables
from tests.release.allowed import NEWLY_ACCEPTED
from tests.release.pair import fetch
from tests.release.tables import PAYOUT_TABLES, RULE_SETS, Dice

pytestmark = pytest.mark.release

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
    answers = [pair.compare("SettleSpin", each) for each in rounds.mixed(pair, Dice("rounds"), 1200, 0)]

    assert reached("outcome", answers) == OUTCOMES
    assert reached("kind", answers) == KINDS
    assert reached("reason", [each.get("results") for each in answers]) == BET_REASONS
    assert reached("reason", [each.get("violations") for each in answers]) >= BET_REASONS
    assert {bet["prison_depth"] for each in answers for bet in each.get("carried", [])} == {0, 1, 2, 3}
    assert sum("totals" in each for each in answers) > len(answers) / 2


@pytest.mark.parametrize("rule_set", ["en-prison", "milton-bradley-1939"])
def test_every_fate_of_a_prisoner(pair, rule_set):
    """In full, because random rounds seldom meet a deep prisoner with the right spin."""
    answers = []
    for most, overflow, win in product([1, 2, 3], ["stay", "lose"], ["release", "pay"]):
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
    slips = map(rounds.slip, rounds.mixed(pair, Dice("validations"), 600, 0))
    answers = [pair.compare("ValidateBets", each) for each in slips]

    assert reached("kind", answers) == KINDS
    assert reached("reason", [each.get("checks") for each in answers]) == {*BET_REASONS, "BETTING_CLOSED"}
    assert {each.get("valid") for each in answers} >= {True, False}


def test_refusals(pair):
    spoilt = list(rounds.mixed(pair, Dice("refusals"), 600, 1))

    settled = [pair.compare("SettleSpin", each) for each in spoilt]
    validated = [pair.compare("ValidateBets", rounds.slip(each)) for each in spoilt]

    assert reached("reason", settled) == {*SLIP_REASONS, *BET_REASONS, "INVALID_SPIN"}
    assert reached("reason", validated) == {*SLIP_REASONS, *BET_REASONS, "BETTING_CLOSED"}


@pytest.mark.parametrize("fields", NEWLY_ACCEPTED, ids=json.dumps)
def test_a_refusal_that_became_an_acceptance(pair, fields):
    body = json.dumps({"table": {"rule_set": "french"}, "spin": "17"} | fields).encode()

    assert [fetch(server, "/v1/settle", body)[0] for server in pair.servers] == [422, 200]


def test_the_releases_largest_stake_at_its_longest_odds(pair):
    table = {"rule_set": "french", "max_boost": "5000:1"}
    bets = [{"position": "17", "stake": 10**12}]

    answer = pair.compare("ValidateBets", {"table": table, "bets": bets})

    assert answer["checks"][0]["max_payout"] == 5001 * 10**12


def test_batches_and_streams(pair):
    dice = Dice("batches")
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
    dice = Dice("descriptions")
    named = [{"rule_set": rules, "payout_table": payouts} for rules in RULE_SETS for payouts in PAYOUT_TABLES]
    overridden = [tables.table(dice) for _ in range(100)]
    mistaken = [tables.table(dice) | tables.mistake(dice) for _ in range(150)]

    answers = [pair.compare("DescribeTable", {"table": each}) for each in named + overridden + mistaken]

    assert reached("reason", answers) == TABLE_REASONS
    for table, answer in zip(named + overridden + mistaken, answers, strict=True):
        if "violations" in answer:
            pair.compare("DrawSpin", {"table": table})


@pytest.mark.parametrize("query", ["", "?payout_table=multiplier", "?payout_table=usual"])
def test_descriptions_by_url(pair, query):
    for name in [*RULE_SETS, "europe"]:
        pair.compare_rest("DescribeTable", f"/v1/tables/{name}{query}")


def test_the_catalog(pair):
    assert pair.compare_rest("ListCatalog", "/v1/catalog") == pair.compare_grpc("ListCatalog", b"")


def test_rule_files(pair):
    dice = Dice("operators")
    catalog = pair.compare_rest("ListCatalog", "/v1/catalog")
    rule_sets, payout_tables = (
        [each["name"] for each in catalog[part] if "." in each["name"]]
        for part in ("rule_sets", "payout_tables")
    )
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
