"""Rounds with many things wrong at once."""

from itertools import islice, permutations


def test_violations_come_bet_by_bet_and_in_the_order_of_their_fields(doors):
    bets = [
        {"id": "a", "position": "1", "stake": 1, "placed_at_ms": 0},
        {"id": "a", "position": "1" * 257, "stake": 0},
        {"id": "x" * 129, "player": "y" * 129, "stake": -1, "placed_at_ms": 0},
    ]
    violations = doors.settle("american", "1", bets, window={})["violations"]
    assert [each["field"] for each in violations] == [
        *("bets[1].position", "bets[1].stake", "bets[1].placed_at_ms", "bets[1].id"),
        *("bets[2].id", "bets[2].player", "bets[2].stake", "bets[2]"),
    ]


def test_a_known_position_does_not_hide_a_point_beside_it(doors):
    bets = [{"position": "17", "stake": 1}, {"position": "17", "point": {"x": 1, "y": 1}, "stake": 1}]
    doors.settle("american", "1", bets[:1])
    assert [each["field"] for each in doors.settle("american", "1", bets)["violations"]] == ["bets[1]"]


def test_only_a_rounds_first_twenty_different_mistakes_get_a_search_of_the_felt(doors):
    positions = [f"1-36-{a}-{b}" for a, b in islice(permutations(range(2, 36), 2), 30)]
    checks = doors.validate("american", [{"position": each, "stake": 1} for each in positions])["checks"]

    assert {check["violation"]["reason"] for check in checks} == {"NOT_ON_LAYOUT"}
    assert ["nearest" in check["violation"]["message"] for check in checks] == [True] * 20 + [False] * 10


def test_an_unknown_name_is_answered_with_examples_from_this_felt(doors):
    (check,) = doors.validate("mini", [{"position": "dozen-1", "stake": 1}])["checks"]
    assert check["violation"]["message"].endswith("such as 11-12, or a name, such as column-3, even.")


def test_an_empty_body_is_called_empty(http):
    for body in (b"", b" \n"):
        assert "the body is empty" in http.post("/v1/settle", content=body).json()["detail"]
    assert "surrogate" not in http.post("/v1/settle", content=b'{"spin": "1').json()["detail"]
    assert "surrogate" in http.post("/v1/settle", content=rb'{"spin": "\ud800"}').json()["detail"]
