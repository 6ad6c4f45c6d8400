import pytest

from croupier import load_catalog
from croupier.game.table.rule_files import RuleFileError

# Every key of format 1. Operators have such files, so this one must load unchanged for good.
EVERY_KEY = """\
format = 1

[rule_set]
name = "acme.vip"
extends = "en-prison"
description = "Salle privée"
payout_table = "acme.vip"
wheel = "double"
zero_combinations = false
zero_rule = "prison"
max_prison_depth = 2
prison_overflow = "lose"
prison_win = "pay"
late_bets = "forfeit"
rounding = "refuse"
offers = { announced = false }
spares = { "00" = ["red"] }

[payout_table]
name = "acme.vip"
extends = "standard"
description = "Short odds"
max_boost = "100:1"
payouts = { straight = "34:1" }
"""
RULES = '[rule_set]\nname = "acme.x"\n'
EXTENDS = RULES + 'extends = "european"\n'
PRICES = '[payout_table]\nname = "acme.x"\n'


@pytest.mark.parametrize(
    "content",
    [EVERY_KEY.encode(), EVERY_KEY.replace("\n", "\r\n").encode("utf-8-sig")],
    ids=["clean", "saved on Windows"],
)
def test_every_key_is_read(tmp_path, content):
    (tmp_path / "vip.TOML").write_bytes(content)
    (tmp_path / "._vip.toml").write_bytes(b"\x00\xff")
    (tmp_path / "README.md").write_text("Not a rule file.")

    catalog = load_catalog(tmp_path)

    rules, payouts = catalog.rule_sets["acme.vip"], catalog.payout_tables["acme.vip"]
    assert (rules.description, rules.payout_table, rules.wheel) == ("Salle privée", "acme.vip", "double")
    assert (rules.zero_combinations, rules.max_prison_depth, rules.prison_overflow) == (False, 2, "lose")
    assert (rules.prison_win, rules.late_bets, rules.rounding) == ("pay", "forfeit", "refuse")
    assert ("double_dozen" in rules.offers, "announced" in rules.offers) == (True, False)
    assert (len(rules.spared_by("0")), rules.spared_by("00")) == (6, ["red"])
    assert (payouts.prices["straight"], payouts.prices["split"], payouts.max_boost) == (34, 17, 100)


def test_a_file_may_extend_one_that_is_read_later(tmp_path):
    (tmp_path / "a.toml").write_text('[rule_set]\nname = "acme.a"\nextends = "acme.x"')
    (tmp_path / "b.toml").write_text(EXTENDS + 'zero_rule = "half"')
    assert load_catalog(tmp_path).rule_sets["acme.a"].zero_rule == "half"


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("", "no [rule_set] or [payout_table] section"),
        ("[rule_set", "not valid TOML"),
        (RULES + 'wheel =\xa0"single"', r"(at line 3, column 8), in 'wheel =\xa0"),
        ("format = 2\n" + EXTENDS, "format: Expected one of: 1"),
        ('[rule_set]\nwheel = "single"', "rule_set.name: This field is required"),
        ('[rule_set]\nname = "american"\nwheel = "single"', "rule_set.name: 'american' will not do"),
        (RULES, "rule_set.wheel: Name a wheel"),
        (RULES + 'extends = "acme.x"', "rule_set.extends: acme.x extends acme.x again"),
        (
            RULES + 'extends = "europe"',
            "rule_set.extends: Nothing is named 'europe'. The known names are: am",
        ),
        (EXTENDS + 'zero_rules = "half"', "rule_set.zero_rules: There is no field"),
        (EXTENDS + 'zero_rule = "partage"', "rule_set.zero_rule: Expected one of: half, lose, prison"),
        (EXTENDS + "max_prison_depth = 11", "rule_set.max_prison_depth: The depth must be from 1 to 10"),
        (EXTENDS + "offers.splits = true", "rule_set.offers.splits: 'splits' is not a kind"),
        (EXTENDS + 'offers.split = "no"', "rule_set.offers.split: Expected true or false"),
        (EXTENDS + 'spares.00 = ["red"]', "rule_set.spares.00: No such zero"),
        (EXTENDS + 'spares.0 = ["green"]', "rule_set.spares.0: 'green' is not a spot"),
        (EXTENDS + 'payout_table = "acme.x"', "rule_set.payout_table: Nothing is named 'acme.x'"),
        (PRICES, "payout_table.payouts: Price at least one"),
        (PRICES + 'payouts.straight = "35-1"', "payout_table.payouts.straight: '35-1' is not odds"),
        (
            PRICES + 'payouts.split = "17:1"\npayouts.straight = 35',
            "payout_table.payouts.straight: Expected a string",
        ),
        (
            PRICES + 'extends = "multiplier"\npayouts.straight = "600:1"',
            "payouts.straight: The straight-up odds",
        ),
        (EXTENDS + PRICES + 'extends = "standard"', "rule_set.payout_table: Say whether"),
        pytest.param(EXTENDS + "max_prison_depth = " + "9" * 5000, "not valid TOML", id="a huge number"),
    ],
)
def test_a_mistake_names_the_file_the_key_and_the_cause(tmp_path, content, words):
    (tmp_path / "mine.toml").write_text(content)
    with pytest.raises(RuleFileError) as raised:
        load_catalog(tmp_path)
    assert str(raised.value).startswith(f"{tmp_path / 'mine.toml'}: ")
    assert words in str(raised.value)


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("b.toml", EXTENDS.encode(), "a.toml already defines acme.x"),
        ("b.toml", EXTENDS.encode("utf-16"), "Save it as UTF-8"),
        ("b.toml.txt", b"", "Remove the .txt"),
    ],
)
def test_one_bad_file_loads_nothing(tmp_path, name, content, words):
    (tmp_path / "a.toml").write_text(EXTENDS)
    (tmp_path / name).write_bytes(content)
    with pytest.raises(RuleFileError, match=words):
        load_catalog(tmp_path)


def test_a_boost_plan_and_boosted_kinds_are_inherited_until_false_takes_them_away(tmp_path):
    (tmp_path / "x.toml").write_text(PRICES + 'extends = "multiplier-drawn"\nboosted_kinds = "line"')
    for name, keys in {"kept": "", "taken": "boost_plan = false\nboosted_kinds = false"}.items():
        (tmp_path / f"{name}.toml").write_text(
            f'[payout_table]\nname = "a.{name}"\nextends = "acme.x"\n{keys}'
        )

    kept, taken = map(load_catalog(tmp_path).payout_tables.get, ["a.kept", "a.taken"])

    assert (len(kept.boost_plan.odds), kept.boosted_kinds) == (6, ("line",))
    assert (taken.boost_plan, taken.boosted_kinds) == (None, ())


def test_the_most_pockets_for_two_balls_and_the_largest_plan_are_accepted(tmp_path):
    wheel = 'wheel.clockwise = "1..64"\nfelt = { grid = { pockets = "1..64", columns = 8, gap = 40 } }\n'
    plan = 'boost_plan = { counts.128 = 1_000_000_000, odds."49:1" = 1 }'
    (tmp_path / "a.toml").write_text(f"{RULES}balls = 2\n{wheel}")
    (tmp_path / "b.toml").write_text(f'{PRICES}extends = "multiplier"\n{plan}')

    catalog = load_catalog(tmp_path)

    assert (catalog.rule_sets["acme.x"].balls, catalog.rule_sets["acme.x"].wheel) == (2, "own")
    assert catalog.payout_tables["acme.x"].boost_plan.counts[0].count == 128
