"""Each refusal names its reason, its field and its cause, and each bound lies exactly where it is stated."""

import pytest

from tests.support.cases import as_bet, request_of, summary

SEEDS = {"server_seed": "s" * 32, "nonce": 0}


def table(rule_set="european", **overrides):
    return {"table": {"rule_set": rule_set, **overrides}}


def limits(*bets, **bounds):
    return table(limits=bounds) | {"bets": bets}


def bet(**fields):
    return {"bets": [{"position": "17", "stake": 1} | fields]}


def carried(**fields):
    return table("en-prison") | {"carried": [{"position": "red", "stake": 2, "prison_depth": 1} | fields]}


def boosts(odds, **overrides):
    return table(payout_table="multiplier", **overrides) | {"boosts": odds}


def seeds(**fields):
    return {"seeds": SEEDS | fields}


def answer_to(engine, fields):
    if "seeds" in fields:
        return engine.call("DrawSpin", table() | fields)
    return engine.call("SettleSpin", request_of(table() | {"spin": "17"} | fields))


# fmt: off
REFUSED = [
    ({"spin": " "}, "INVALID_SPIN spin", "The spin is missing. Send a pocket of"),
    ({"spin": " 37 "}, "INVALID_SPIN spin", "'37' is not a spin."),
    (table("example.two-balls"), "INVALID_SPIN spin", "Send two pockets of"),
    (table(""), "UNKNOWN_RULE_SET table.rule_set", "The name is missing. The known names are: american, at"),
    (table(rules={"offers": {"split": False}}) | bet(position="3-4"), "NOT_ON_LAYOUT bets[0].position",
     "legal spots are 1-2-3, 4-5-6, "),
    ({"round_id": "r" * 129}, "TOO_LARGE round_id", "129 characters"),
    ({"tags": dict.fromkeys("abcdefghi", "x")}, "MALFORMED tags", "at most 8 tags"),
    ({"tags": {"Table": "7"}}, "MALFORMED tags.Table", "key is 1 to 32"),
    ({"tags": {"table": ""}}, "MALFORMED tags.table", "value is 1 to 128"),
    ({"tags": {"table": "7" * 129}}, "MALFORMED tags.table", "value is 1 to 128"),
    (seeds(server_seed="s" * 31), "MALFORMED seeds.server_seed", "32 to 64"),
    (seeds(server_seed="s" * 65), "MALFORMED seeds.server_seed", "32 to 64"),
    (seeds(client_seed="c" * 129), "MALFORMED seeds.client_seed", "at most 128"),
    (seeds(nonce=None), "MALFORMED seeds.nonce", "is required"),
    (seeds(nonce=-1), "MALFORMED seeds.nonce", "from 0"),
    (seeds(nonce=2**53), "MALFORMED seeds.nonce", "to 2^53 - 1"),
    (bet(id="i" * 129), "TOO_LARGE bets[0].id", "129 characters; the most is 128"),
    (bet(player="p" * 129), "TOO_LARGE bets[0].player", "the most is 128"),
    (bet(position="1" * 257), "TOO_LARGE bets[0].position", "the most is 256"),
    (bet(stake=0), "INVALID_STAKE bets[0].stake", "1 or more"),
    (bet(position=None), "MALFORMED bets[0]", "this has neither."),
    (bet(point={"x": 1, "y": 1}), "MALFORMED bets[0]", "this has both."),
    (bet(position=None, point={"y": 1}), "MALFORMED bets[0].point", "finite"),
    (bet(position=None, point={"x": -99, "y": 1}), "NOT_ON_LAYOUT bets[0].point", ""),
    (bet() | {"window": {}}, "MALFORMED bets[0].placed_at_ms", "With a window"),
    ({"window": {"opened_at_ms": 2, "closed_at_ms": 1}}, "MALFORMED window", "closes before it opens"),
    ({"bets": bet(id="a")["bets"] * 2}, "DUPLICATE_BET_ID bets[1].id", "with the id 'a'"),
    (bet(stake=2**53 // 36 + 1), "TOO_LARGE bets", "may total 250,199,979,298,360"),
    (carried(stake=2**53 // 36 + 1), "TOO_LARGE carried", "may total"),
    (carried(stake=2**53 // 36) | bet(), "TOO_LARGE bets", "may total"),
    (carried(id="i" * 129), "TOO_LARGE carried[0].id", "the most is 128"),
    (carried(player="p" * 129), "TOO_LARGE carried[0].player", "the most is 128"),
    (carried(position="1" * 257), "TOO_LARGE carried[0].position", "the most is 256"),
    (carried(stake=0), "INVALID_STAKE carried[0].stake", "1 or more"),
    (carried(newer_fields={"b": 1, "a": 1}), "MALFORMED carried[0].a", "A newer one"),
    (carried(position="3-4"), "INVALID_CARRIED carried[0].position", "do not touch"),
    (carried(position="tiers", prison_depth=0), "INVALID_CARRIED carried[0].stake", "tiers's 6 chips"),
    (carried(prison_depth=None), "INVALID_CARRIED carried[0].prison_depth", "needs its prison_depth"),
    (carried(position="17"), "INVALID_CARRIED carried[0].prison_depth", "never imprisons a bet on 17"),
    (carried(position="tiers", stake=6), "INVALID_CARRIED carried[0].prison_depth", "never imprisons"),
    (carried(prison_depth=2), "INVALID_CARRIED carried[0].prison_depth", "from 0 to 1"),
    (carried(prison_depth=-1), "INVALID_CARRIED carried[0].prison_depth", "from 0 to 1"),
    (carried(prison_depth=0, surrender=True), "INVALID_CARRIED carried[0].surrender", "Only a prisoner"),
    (carried(surrender=True), "INVALID_CARRIED carried[0].surrender", "before the spin"),
    (bet(position="dozen-1-2"), "NOT_OFFERED bets[0].position", ": the rules do not offer double_dozen"),
    (table("milton-bradley-1939") | bet(position="0-1"), "NOT_OFFERED bets[0].position",
     ": the rule set does not let a zero share a chip with another pocket."),
    (table(payout_table="mini") | bet(position="dozen-1"), "NOT_OFFERED bets[0].position",
     ": the payout table has no price for dozen bets."),
    (table("american", rules={"offers": {"announced": True}}) | bet(position="tiers"),
     "NOT_OFFERED bets[0].position", ": it is a sector of another wheel."),
    (table(rules={"offers": {"trio": False}}) | bet(position="voisins"), "NOT_OFFERED bets[0].position",
     "a chip on 0-2-3, and the rules do not offer trio bets."),
    (bet(position="3-4"), "NOT_ON_LAYOUT bets[0].position", "legal spots are 1-4, 2-3, 3-6, 4-5."),
    (bet(position="tiers"), "STAKE_NOT_DIVISIBLE bets[0].stake", "tiers is 6 chips: stake a multiple of 6."),
    (limits("6 on tiers", step=5), "STAKE_NOT_DIVISIBLE bets[0].stake", "of 5: stake a multiple of 30."),
    (table("french", rules={"rounding": "refuse"}) | bet(position="red"), "STAKE_NOT_DIVISIBLE bets[0].stake",
     "1 on red could be paid a fraction, and rounding is refuse: stake a multiple of 2."),
    (limits("12 on tiers", max=1), "ABOVE_MAXIMUM bets[0].stake", "on 5-8 would be 2; the maximum is 1."),
    (limits("2 on 1", "2 on 2", total_max=3), "ABOVE_MAXIMUM bets[1].stake", "total 4; the maximum is 3."),
    (limits("1 on 17", min=2), "BELOW_MINIMUM bets[0].stake", "on 17 is 1; the minimum is 2."),
    (limits("1 on 17", inside_min=2), "BELOW_MINIMUM bets[0].stake", "inside bets total 1; the minimum"),
    (limits("1 on 17", total_min=2), "BELOW_MINIMUM bets[0].stake", "bets total 1; the minimum is 2."),
    (limits(min=0), "INVALID_RULES table.limits.min", "1 or more"),
    (limits(max=0), "INVALID_RULES table.limits.max", "1 or more"),
    (limits(min=3, max=2), "INVALID_RULES table.limits", "The minimum, 3, is above the maximum, 2."),
    (limits(by_kind={"line": {"min": 0}}), "INVALID_RULES table.limits.by_kind.line.min", "1 or more"),
    (limits(by_kind={"line": {"max": 0}}), "INVALID_RULES table.limits.by_kind.line.max", "1 or more"),
    (limits(max=2, by_kind={"line": {"min": 3}}), "INVALID_RULES table.limits.by_kind.line", "is above"),
    (limits(total_max=2, by_kind={"line": {"min": 3}}), "INVALID_RULES table.limits", "above total_max, 2."),
    (table(rules={"max_prison_depth": 0}), "INVALID_RULES table.rules.max_prison_depth", "from 1 to 10"),
    (table(payouts={"announced": "1:1"}), "INVALID_RULES table.payouts.announced", "no price or limit"),
    (table(payouts={"z": "1:1", "y": "1:1"}), "INVALID_RULES table.payouts.y", "are: straight, split, "),
    (table(payouts={"line": "5"}), "INVALID_RULES table.payouts.line", "'5' is not odds."),
    (table(payouts={"line": "6,5:1"}), "INVALID_RULES table.payouts.line", "'6,5:1' has a comma"),
    (table(payouts={"line": "1:100001"}), "INVALID_RULES table.payouts.line", "is 1:100001 in lowest terms"),
    (table(max_boost="9"), "INVALID_RULES table.max_boost", "is not odds"),
    (table(max_boost="34:1"), "INVALID_RULES table.max_boost", "above max_boost, 34:1."),
    (table(position_payouts={"17": "9"}), "INVALID_RULES table.position_payouts.17", "is not odds"),
    (table(position_payouts=dict.fromkeys(map(str, range(2001)), "1:1")),
     "INVALID_RULES table.position_payouts", "more than 2,000 spots"),
    (table(position_payouts=dict.fromkeys(map(str, range(2000)), "1:1")),
     "INVALID_RULES table.position_payouts.100", "'100' is not a spot"),
    (table("mini", rules={"zero_rule": "prison"}), "INVALID_RULES table.rules.zero_rule", "Only even-money"),
    (table("example.two-balls", rules={"zero_rule": "half"}), "INVALID_RULES table.rules.zero_rule",
     "is lose"),
    ({"boosts": {"17": "50:1"}}, "INVALID_RULES boosts", "and a max_boost"),
    (boosts({"37": "50:1"}), "INVALID_RULES boosts.37", "'37' is not a pocket"),
    (boosts({"17": "50"}), "INVALID_RULES boosts.17", "is not odds"),
    (boosts({"17": "28:1"}), "INVALID_RULES boosts.17", "A boost on 17 lies between 29:1 and 500:1."),
    (table(payout_table="test.one-price") | {"boosts": {"2": "50:1"}}, "INVALID_RULES boosts.2",
     "2 is not offered straight up."),
]
# fmt: on
ACCEPTED = [
    {"round_id": "r" * 128, "tags": dict.fromkeys("abcdefg", "x") | {"k" * 32: "7" * 128}},
    seeds(server_seed="s" * 64, client_seed="c" * 128, nonce=2**53 - 1),
    bet(id="i" * 128, player="p" * 128, position="17".ljust(256)),
    bet(stake=2**53 // 36),
    {"window": {"opened_at_ms": 1, "closed_at_ms": 1}},
    limits(min=2, max=2, total_max=2, max_win=2**63 - 1),
    limits(total_max=1),
    table(payout_table="test.one-price", position_payouts={"1": "1:2"}, max_boost="1:2"),
    table(payouts={"line": "1:100000"}, rules={"max_prison_depth": 10}),
    table(max_boost="35:1", position_payouts={"17": "35:1"}) | {"boosts": {"17": "35:1"}},
]


@pytest.mark.parametrize(("fields", "expected", "words"), REFUSED, ids=[each[1] for each in REFUSED])
def test_a_refusal(engine, fields, expected, words):
    (violation,) = answer_to(engine, fields)["violations"]

    assert summary(violation) == expected
    assert words in violation["message"]
    assert violation["message"].endswith(".")


@pytest.mark.parametrize("fields", ACCEPTED)
def test_a_value_at_its_bound_is_accepted(engine, fields):
    assert "violations" not in answer_to(engine, fields)


def test_violations_come_in_the_order_of_the_bets(engine):
    faults = [{"position": None}, {"stake": 0}, {"id": "i" * 129}, {"id": "i" * 128}]
    answer = answer_to(engine, {"bets": [bet(**each)["bets"][0] for each in faults]})
    assert [each["field"] for each in answer["violations"]] == ["bets[0]", "bets[1].stake", "bets[2].id"]


def test_only_the_first_twenty_mistakes_get_a_hint(engine):
    checks = engine.validate("european", [as_bet(f"1 on 2-{far}") for far in range(10, 32)])["checks"]
    assert ["nearest" in check["violation"]["message"] for check in checks] == [True] * 20 + [False] * 2


def test_a_late_bet_is_told_so(engine):
    (check,) = engine.validate("european", bet(id="a", placed_at_ms=1)["bets"], window={"closed_at_ms": 1})[
        "checks"
    ]
    assert (check["id"], summary(check["violation"])) == ("a", "BETTING_CLOSED bets[0].placed_at_ms")
    assert "after it closed" in check["violation"]["message"]


def test_omit_results_changes_nothing_else(engine):
    fields = carried(id="a") | {"bets": ["2 on 17", "2 on 18"], "round_id": "r"}
    whole = answer_to(engine, fields)
    assert (whole["round_id"], whole["rule_set"], whole["payout_table"]) == ("r", "en-prison", "standard")
    assert answer_to(engine, fields | {"omit_results": True}) == whole | {
        "results": [],
        "carried_results": [],
    }


def test_every_faulty_carried_bet_is_named(engine):
    bets = [carried(prison_depth=depth)["carried"][0] for depth in (1, 2, 1, 3)]
    violations = answer_to(engine, table("en-prison") | {"carried": bets})["violations"]
    assert [each["field"] for each in violations] == ["carried[1].prison_depth", "carried[3].prison_depth"]


def test_validation_counts_a_prisoner_that_means_to_surrender(engine):
    assert engine.call("ValidateBets", carried(surrender=True))["exposure"][1] == {"pocket": "1", "payout": 2}


def test_an_announced_bet_counts_once_for_each_spot_toward_the_most_bets(engine):
    # These have 19 spots each, so 5,263 of them and 3 others are 100,000.
    wide = {"position": "neighbours-0-9", "stake": 19}
    held = [wide | {"prison_depth": 0}, {"position": "1", "stake": 1, "prison_depth": 0}]
    round_ = {"spin": "void", "omit_results": True, "carried": held}

    most, more = (
        answer_to(engine, round_ | {"bets": [wide] * 5262 + ["1 on 1"] * count}) for count in (2, 3)
    )

    assert "violations" not in most
    assert summary(more["violations"][0]) == "TOO_LARGE bets"


def test_the_most_bets_on_single_spots(engine):
    most, more = (
        answer_to(engine, carried() | {"bets": bet(position="1")["bets"] * count, "omit_results": True})
        for count in (99_999, 100_000)
    )
    assert (most["totals"]["stake"], summary(more["violations"][0])) == (99_999, "TOO_LARGE bets")
