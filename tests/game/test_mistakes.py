"""Each mistake in an operator's own game stops start-up with the file, the key and the cause."""

import tomllib
from pathlib import Path

import pytest

from croupier import Engine, RuleFileError, load_catalog
from croupier.messages.requests import Bet, Point, SettleSpinRequest, Table, ValidateBetsRequest
from tests.support.own_games import with_spots

MISTAKES = tomllib.loads(Path(__file__).with_name("mistakes.toml").read_text(encoding="utf-8"))
RULE_SET = '[rule_set]\nname = "acme.x"\n'
EUROPEAN = RULE_SET + 'extends = "european"\n'
STARTS = {
    "wheel": RULE_SET,
    "felt": RULE_SET + 'wheel = { clockwise = "0..6", green = "0" }\n',
    "european": EUROPEAN,
    "prices": '[payout_table]\nname = "acme.x"\nextends = "multiplier"\n',
}


def mistakes_in(directory, **files):
    for name, text in files.items():
        (directory / f"{name}.toml").write_text(text, encoding="utf-8")
    with pytest.raises(RuleFileError) as raised:
        load_catalog(directory)
    return [each.removeprefix(f"{directory}/") for each in raised.value.mistakes]


@pytest.mark.parametrize(
    ("text", "key", "cause"),
    [
        pytest.param(STARTS[start] + text, key, cause, id=text)
        for start, rows in MISTAKES.items()
        for text, key, cause in rows
    ],
)
def test_a_mistake(tmp_path, text, key, cause):
    (mistake,) = mistakes_in(tmp_path, mine=text)

    assert mistake.startswith(f"mine.toml: {'payout_table' if 'multiplier' in text else 'rule_set'}.{key}: ")
    assert cause in mistake
    assert mistake.endswith(".")


def test_a_cycle_through_two_files(tmp_path):
    mistakes = mistakes_in(
        tmp_path, a=RULE_SET + 'extends = "acme.y"', b='[rule_set]\nname = "acme.y"\nextends = "acme.x"'
    )

    assert "b.toml: rule_set.extends: acme.x extends acme.y extends acme.x again." in mistakes


@pytest.mark.parametrize(
    ("prices", "cause"),
    [
        ('position_payouts.00 = "9:1"', "position_payouts.00: '00' is not a spot on this felt"),
        ('position_payouts = { red = "1:1", rouge = "1:1" }', "'rouge' and 'red' are both red"),
        (
            'both_payouts.split = "34:1"',
            "both_payouts: acme.x has a price for both balls, which needs a rule set with balls = 2",
        ),
        ('position_payouts.17 = "501:1"', "position_payouts.17: The straight-up odds are above max_boost"),
        ('boost_plan = { counts.38 = 1, odds."49:1" = 1 }', "up to 38 pockets, and there are 37"),
        ('boost_plan = { counts.1 = 1, odds."28:1" = 1 }', "boost_plan: The boost plan has 28:1"),
    ],
)
def test_prices_from_another_file_that_do_not_fit_a_felt(tmp_path, prices, cause):
    (mistake,) = mistakes_in(tmp_path, a=STARTS["prices"] + prices, b=EUROPEAN + 'payout_table = "acme.x"')

    assert mistake.startswith("b.toml: rule_set.payout_table: acme.x does not fit this rule set.")
    assert cause in mistake


@pytest.mark.parametrize(
    ("prices", "cause"),
    [
        ('extends = "multiplier"', "max_boost: Two balls take no boosts"),
        (
            'payouts.line = "2:1"\nboth_payouts.line = "3:2"',
            "both_payouts.line: One ball would pay 2:1",
        ),
        (
            'position_payouts.7 = "2:1"\nboth_payouts.straight = "3:2"',
            "on the straight 7, and both only 3:2",
        ),
    ],
)
def test_prices_that_do_not_fit_two_balls(tmp_path, prices, cause):
    rules = EUROPEAN + 'balls = 2\npayout_table = "acme.x"'
    (mistake,) = mistakes_in(tmp_path, a=f'[payout_table]\nname = "acme.x"\n{prices}', b=rules)

    assert mistake.startswith("b.toml: rule_set.payout_table: acme.x does not fit this rule set.")
    assert cause in mistake


def test_shared_boosts_need_a_max_boost(tmp_path):
    text = '[payout_table]\nname = "acme.x"\nextends = "standard"\nboosted_kinds = "split"'
    assert mistakes_in(tmp_path, a=text) == [
        "a.toml: payout_table.boosted_kinds: Boosts can be shared only under a max_boost."
    ]


def test_a_file_past_the_size_is_refused_unread(tmp_path):
    assert mistakes_in(tmp_path, big="[" * (4 * 2**20 + 1)) == ["big.toml: A rule file is at most 4 MiB."]


@pytest.mark.parametrize("line", ["{} = 1", "[{}]", "x = {{ {} = 1 }}"])
@pytest.mark.parametrize("part", ["a", '"a"', " 'a' "])
def test_a_very_long_dotted_key_is_refused_unparsed(tmp_path, line, part):
    (mistake,) = mistakes_in(tmp_path, big=EUROPEAN + line.format(".".join([part] * 16_000)))
    assert "at line 4 has more than 16 dotted parts" in mistake


@pytest.mark.parametrize("quote", ['"', "'", '"""\n', "'''\n"])
def test_dots_in_a_string_or_a_comment_are_no_key(tmp_path, quote):
    dots = ".".join("a" * 40)
    (tmp_path / "a.toml").write_text(f"# {dots}\n{EUROPEAN}description = {quote}{dots}{quote}")
    assert load_catalog(tmp_path).rule_sets["acme.x"].description == dots


def test_a_boost_plan_whose_edge_nobody_could_print(tmp_path):
    primes = [n for n in range(60_001, 72_000, 2) if all(n % d for d in range(3, 269, 2))][:1000]
    odds = ", ".join(f'"100000:{prime}" = 1' for prime in primes)
    prices = (
        STARTS["prices"] + f'payouts.straight = "1:1"\nboost_plan = {{ counts.1 = 1, odds = {{ {odds} }} }}'
    )

    (mistake,) = mistakes_in(tmp_path, a=prices, b=EUROPEAN + 'payout_table = "acme.x"')

    assert len(primes) == 1000
    assert "payout_table.boost_plan: The boost plan's odds have so many different denominators" in mistake


def violation_at(directory, text, bet):
    (directory / "a.toml").write_text(text)
    request = ValidateBetsRequest(Table("acme.x", allow_player_edge=True), [bet])
    return Engine(load_catalog(directory)).validate_bets(request).checks[0].violation.message


def test_a_chip_on_a_rail_beside_a_row_of_ten_is_told_why(tmp_path):
    felt = 'wheel.clockwise = "1..20"\nfelt = { grid = { pockets = "1..20", columns = 10 }, rails.x = [0] }'
    message = violation_at(tmp_path, RULE_SET + felt, Bet(stake=1, point=Point(0, 50)))
    assert "whole rows: 10 pockets here, and an inside spot has at most 6" in message


def test_a_spot_that_alone_lacks_a_price_is_told_so(tmp_path):
    prices = ", ".join(f'{number} = "35:1"' for number in range(37) if number != 17)
    text = f'payout_table = "acme.x"\n[payout_table]\nname = "acme.x"\nposition_payouts = {{ {prices} }}'
    message = violation_at(tmp_path, EUROPEAN + text, Bet(position="17", stake=1))
    assert "prices straight bets one by one, and has no price for this one" in message


def test_a_chain_of_files_may_be_longer_than_pythons_stack(tmp_path):
    for number in range(1100):
        parent = f"a.{number + 1}" if number < 1099 else "standard"
        (tmp_path / f"{number:04}.toml").write_text(
            f'[payout_table]\nname = "a.{number}"\nextends = "{parent}"'
        )

    assert load_catalog(tmp_path).payout_tables["a.0"].prices["straight"] == 35


def own_names(count):
    return EUROPEAN + "[rule_set.aliases]\n" + "".join(f'id{n} = "{n % 37}"\n' for n in range(count))


def test_the_largest_table_and_one_past_it(tmp_path):
    (tmp_path / "mine.toml").write_text(with_spots(2000) + own_names(2000).removeprefix(EUROPEAN))
    engine, table = Engine(load_catalog(tmp_path)), Table("acme.x")

    assert len(engine.describe_table(table).spots) == 2000
    assert (
        engine.settle_spin(SettleSpinRequest(table, "1", [Bet(position="id1999", stake=1)])).totals.payout
        == 36
    )
    assert mistakes_in(tmp_path, mine=own_names(2001)) == [
        "mine.toml: rule_set.aliases: A table has at most 2,000 names of its own, and this has 2,001."
    ]
    assert mistakes_in(tmp_path, mine=with_spots(2001)) == [
        "mine.toml: rule_set.felt.cells: A felt has at most 2,000 cells."
    ]
    assert mistakes_in(tmp_path, mine=with_spots(2000) + 'felt.outside.x.pockets = "1..9"') == [
        "mine.toml: rule_set.felt: A table has at most 2,000 spots."
    ]
