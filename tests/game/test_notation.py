import pytest

from tests.support.doors import reasons

SPELLINGS = {
    # As react-casino-roulette writes them.
    "3-2-1-6-5-4": "1-2-3-4-5-6",
    "00-0-1-2-3": "0-00-1-2-3",
    "1ST_DOZEN": "dozen-1",
    "3RD_COLUMN": "column-3",
    "1_TO_18": "low",
    "EVEN": "even",
    # As milsaware's javascript-roulette writes them.
    "2, 3, 5, 6": "2-3-5-6",
    "1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12": "dozen-1",
    # As people do.
    " 20/17\n": "17-20",
    "17 - 20": "17-20",
    "17\u00a020": "17-20",
    "Second Column": "column-2",
    "3rd 12": "dozen-3",
    "dozen_2": "dozen-2",
    "19 to 36": "high",
    "rouge": "red",
    "noir": "black",
    "pair": "even",
    "impair": "odd",
    "manque": "low",
    "passe": "high",
    "Basket": "0-00-1-2-3",
    "1-18": "low",
    "19-36": "high",
    "1-12": "dozen-1",
    "13-24": "dozen-2",
    "25-36": "dozen-3",
}
NOT_ON_LAYOUT = ["1-3", "1,18", "18-1", "1 18", "1-6", "1-2-4", "0-3", "1-24", "0-1-2-3"]
UNKNOWN = [
    *(
        "37",
        "000",
        "07",
        "1-1",
        "-1",
        "1-",
        "1--2",
        "1,,2",
        "+1",
        "1.0",
        "1_2",
        "17\u201320",
        "green",
        "",
        " ",
    ),
    *("\u0661", "\u00b2", "1-\u00b2", "\uff11", "red,black", "dozen-4", "dozen-1-3", "1\x002", "1" * 256),
    *("neighbours-17-0", "neighbours-17-10", "neighbours-37", "finale-10", "complete-37", "no-spin"),
]


def check(doors, position, table="american"):
    return doors.validate(table, [{"position": position, "stake": 1}])["checks"][0]


@pytest.mark.parametrize(("spelling", "canonical"), SPELLINGS.items())
def test_a_spelling_with_one_meaning_is_accepted(doors, spelling, canonical):
    verdict = check(doors, spelling)
    assert (verdict["position"], verdict.get("violation")) == (canonical, None)


@pytest.mark.parametrize("position", NOT_ON_LAYOUT)
def test_real_pockets_that_form_no_spot(doors, position):
    assert check(doors, position)["violation"]["reason"] == "NOT_ON_LAYOUT"


@pytest.mark.parametrize("position", UNKNOWN, ids=lambda text: ascii(text[:20]))
def test_anything_else_is_unknown(doors, position):
    assert check(doors, position)["violation"]["reason"] == "UNKNOWN_POSITION"


@pytest.mark.parametrize(
    ("table", "position"), [("european", "00"), ("european", "basket"), ("triple-zero", "basket")]
)
def test_a_position_of_another_wheel_is_unknown(doors, table, position):
    assert check(doors, position, table)["violation"]["reason"] == "UNKNOWN_POSITION"


@pytest.mark.parametrize(
    ("position", "words"),
    [
        ("3-4", "do not touch on the felt. The nearest legal spots are 1-4, 2-3, 3-6, 4-5."),
        ("1-2-4", "1-2-4-5"),
        ("1, 18", "write low"),
        ("36-37", "'37', which is not a pocket of this wheel (0, 00, 1 to 36)"),
        ("5-5", "twice"),
    ],
)
def test_the_message_says_what_to_do(doors, position, words):
    assert words in check(doors, position)["violation"]["message"]


def test_only_offered_spots_are_suggested(doors):
    message = check(doors, "0-3", "milton-bradley-1939")["violation"]["message"]
    assert "are 2-3, 3-6" in message
    assert "00" not in message


@pytest.mark.parametrize(
    "odds",
    [
        "35",
        "35/1",
        "35 to 1",
        "0:1",
        "1:0",
        "100001:1",
        "1:100001",
        "-1:1",
        "6,5:1",
        "1,000:1",
        "1.00001:1",
        "0.0:1",
        "1:0.0",
        "6.:1",
        "1e2:1",
        "10.0001:1",
        "\u0663:1",
        "35:1:1",
        "35:1\n",
        "",
    ],
)
def test_bad_odds_are_refused(doors, odds):
    assert reasons(doors.describe({"rule_set": "american", "payouts": {"line": odds}})) == ["INVALID_RULES"]


def test_odds_may_have_spaces(doors):
    assert (
        doors.describe({"rule_set": "american", "payouts": {"line": " 10 : 2 "}})["payouts"]["line"] == "5:1"
    )


@pytest.mark.parametrize(
    ("odds", "lowest"),
    [
        ("6.5:1", "13:2"),
        ("0.5:1", "1:2"),
        ("1:2.5", "2:5"),
        ("0.0625:0.5", "1:8"),
        ("200000.0:100000", "2:1"),
    ],
)
def test_odds_with_decimals_are_read_exactly(doors, odds, lowest):
    assert (
        doors.describe({"rule_set": "american", "payouts": {"corner": odds}})["payouts"]["corner"] == lowest
    )
