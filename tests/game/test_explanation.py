"""The words that say why a bet was paid what it was. The amounts are worked out from the rules."""

import pytest
from msgspec import convert

from croupier import SettleSpinRequest
from croupier.game.round.explain import Explanation
from tests.support.cases import request_of

CAPPED = {"rule_set": "european", "limits": {"max_win": 100}}
TWO_DEEP = {"rule_set": "en-prison", "rules": {"max_prison_depth": 2, "prison_overflow": "lose"}}
LATE = {"window": {"closed_at_ms": 1}, "bets": [{"position": "red", "stake": 9, "placed_at_ms": 1}]}
BOOSTED = {"boosts": {"17": "99:1"}}
PAID = "and the stake comes back."


def carried(depth, position="red", stake=10, **more):
    return {"carried": [{"position": position, "stake": stake, "prison_depth": depth, **more}]}


def new(*bets):
    return {"bets": bets}


# fmt: off
REASONS = [
    ("european", "17", new("2 on 17"), f"It covers 17: 2 at 35:1 wins 70, {PAID}"),
    ("european", "17", new("free 2 on 17"),
     "A free chip. It covers 17: 2 at 35:1 wins 70, and no stake comes back."),
    ("european", "17", new("2 on red") | {"omit_results": True}, "It does not cover 17."),
    ("french", "1", new("3 on dozen-1-2"), f"It covers 1: 3 at 1:2 wins 1 (rounded down), {PAID}"),
    ("french", "0", new("3 on red"), "0 spares it: half comes back (rounded down)."),
    ("french", "0", new("4 on red"), "0 spares it: half comes back."),
    ("en-prison", "0", new("4 on red"), "0 spares it: it is held in prison."),
    ("european", "17", new("5 on orphelins"),
     "1 on 14-17 at 17:1 is paid 18; 1 on 17-20 at 17:1 is paid 18. Its other chips lose."),
    ("european", "17", new("9 on voisins"), "None of its chips wins on 17."),
    ("test.segments", "3", new("1 on finale-3"), "1 on 3 at 3:1 is paid 4."),
    (CAPPED, "17", new("3 on 17"),
     f"It covers 17: 3 at 35:1 wins 105, {PAID} The max_win of 100 withholds 5."),
    (CAPPED, "17", carried(0, "17", 3),
     f"Carried in. It covers 17: 3 at 35:1 wins 105, {PAID} The max_win of 100 withholds 5."),
    ("american", "1", LATE, "It was placed outside the betting window, and late_bets is forfeit."),
    ("american", "void", LATE, "The round is void, so it is handed back."),
    ("american", "no-spin", new("1 on red"), "There was no spin, so it stays on the table."),
    ("american", "1", new("9 on voisins") | {"on_invalid": "return"},
     "NOT_OFFERED: voisins is not offered: the rules do not offer announced bets. It is handed back."),
    (TWO_DEEP, "1", carried(1), "A prisoner at depth 1. It covers 1, so its stake is released."),
    (TWO_DEEP, "1", carried(2), "A prisoner at depth 2. It covers 1, so it rises to depth 1."),
    (TWO_DEEP, "2", carried(1), "A prisoner at depth 1. It does not cover 2."),
    (TWO_DEEP, "0", carried(1), "A prisoner at depth 1. 0 sends it to depth 2."),
    ("en-prison", "0", carried(1),
     "A prisoner at depth 1. 0 can send it no deeper, and prison_overflow is stay."),
    (TWO_DEEP, "void", carried(1), "A prisoner at depth 1. No pocket came up, so it stays in prison."),
    (TWO_DEEP, "void", carried(1, surrender=True),
     "A prisoner at depth 1. It surrenders for 1/2 of its stake."),
    (TWO_DEEP, "void", carried(2, surrender=True),
     "A prisoner at depth 2. It surrenders for 1/4 of its stake (rounded down)."),
    ("example.shared-boosts", "17", new("1 on 17") | BOOSTED,
     f"It covers 17: 1 at the boost of 99:1 wins 99, {PAID}"),
    ("example.shared-boosts", "17", new("1 on 17-20") | BOOSTED,
     f"It covers 17: 1 at 49:1 (its share of the boost of 99:1) wins 49, {PAID}"),
    ("example.shared-boosts", "17", new("1 on black") | BOOSTED, f"It covers 17: 1 at 1:1 wins 1, {PAID}"),
    ("example.two-balls", "17+20", new("1 on 17-20"),
     f"It covers 17 and 20: 1 at 16:1 (for both balls) wins 16, {PAID}"),
    ("example.two-balls", "17+20", new("1 on 20"), f"It covers 20: 1 at 17:1 wins 17, {PAID}"),
    ("example.two-balls", "17+20", new("1 on odd"), "It needs both balls on it."),
    ("example.two-balls", "17+20", new("1 on any-pair"),
     "It needs both balls in one of its pockets together."),
    ("example.two-balls", "17+20", new("1 on 5"), "It does not cover 17 or 20."),
    ("example.two-balls", "17+17", new("1 on 5"), "It does not cover 17."),
]
# fmt: on


@pytest.mark.parametrize(("table", "spin", "fields", "words"), REASONS)
def test_a_bet_is_explained(engine, table, spin, fields, words):
    request = convert(request_of({"table": table, "spin": spin} | fields), SettleSpinRequest)

    ((_, reason),) = Explanation(engine.tables.find(request.table), request).reasons()

    assert reason == words
