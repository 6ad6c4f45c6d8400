"""An answer to another request is never handed back."""

import json

import pytest
from msgspec.structs import replace

from croupier_client import (
    Bet,
    CarriedBet,
    Client,
    Seeds,
    SettleSpinRequest,
    Table,
    UnexpectedAnswerError,
    ValidateBetsRequest,
)
from tests.support.proxy import meddling_proxy

TABLE = Table("en-prison")
BET = Bet(position="red", stake=10)
ROUND = SettleSpinRequest(TABLE, "17", [BET], round_id="first")
SLIP = ValidateBetsRequest(TABLE, [BET])
OTHER_ROUNDS = {
    "round id": replace(ROUND, round_id=None),
    "spin": replace(ROUND, spin="18"),
    "number of results": replace(ROUND, bets=[BET, BET]),
    "number of carried": replace(ROUND, carried=[CarriedBet(position="red", stake=2, prison_depth=1)]),
    "rule set": replace(ROUND, table=Table("french")),
    "payout table": replace(ROUND, table=Table("en-prison", "multiplier")),
}


def faulty_cache():
    """Gives every request to a path the first answer that it saw there."""
    answers = {}
    return lambda path, body: (200, answers.setdefault(path, body))


def test_a_stale_answer_is_refused_by_every_call(server, open_client, scheme):
    with meddling_proxy(server, faulty_cache(), scheme) as url, open_client(url) as client:

        def refuses(words, call, first, second):
            call(first)
            with pytest.raises(UnexpectedAnswerError, match=f"not to this request: its {words}"):
                call(second)

        for words, other in OTHER_ROUNDS.items():
            refuses(words, client.settle_spin, ROUND, other)
            refuses(words, client.settle_batch, [ROUND, ROUND], [ROUND, other])
            refuses(words, lambda rounds: list(client.settle_stream(rounds)), [ROUND], [ROUND, other])
        refuses("number of rounds", client.settle_batch, [ROUND, ROUND], [ROUND])
        refuses("number of checks", client.validate_bets, SLIP, replace(SLIP, bets=None))
        refuses("rule set", client.describe_table, TABLE, Table("french"))


def test_a_stale_draw_is_refused(server, open_client, scheme):
    first = {"table": TABLE, "round_id": "first", "seeds": Seeds("s" * 32, nonce=0)}
    with meddling_proxy(server, faulty_cache(), scheme) as url, open_client(url) as client:
        client.draw_spin(**first)
        for words, change in [
            ("round id", {"round_id": "second"}),
            ("round id", {"round_id": None}),
            ("commitment", {"seeds": Seeds("t" * 32, nonce=0)}),
            ("commitment", {"seeds": None}),
        ]:
            with pytest.raises(UnexpectedAnswerError, match=f"its {words}"):
                client.draw_spin(**first | change)


def test_a_draw_under_other_rules_is_refused(server):
    with meddling_proxy(server, faulty_cache()) as url, Client(url) as client:
        client.draw_spin(TABLE)
        with pytest.raises(UnexpectedAnswerError, match="its digest"):
            client.draw_spin(replace(TABLE, expect_digest="sha256:0"))


def test_a_draw_that_does_not_state_its_rules_is_refused(server):
    answer = b'{"spin":"1","color":"red","round_id":"","rules_digest":"","boosts":{}}'
    with (
        meddling_proxy(server, lambda *_: (200, answer)) as url,
        Client(url) as client,
        pytest.raises(UnexpectedAnswerError, match="its digest"),
    ):
        client.draw_spin(replace(TABLE, expect_digest="sha256:0"))


def test_a_name_may_come_back_as_the_catalog_writes_it(client):
    table = Table(" En-Prison\n", "MULTIPLIER ")
    for answer in client.describe_table(table), client.settle_spin(replace(ROUND, table=table)):
        assert (answer.rule_set, answer.payout_table) == ("en-prison", "multiplier")


@pytest.mark.parametrize(("method", "asked"), [("settle_spin", ROUND), ("validate_bets", SLIP)])
def test_an_answer_under_other_rules_is_refused(server, method, asked):
    with meddling_proxy(server, faulty_cache()) as url, Client(url) as client:
        getattr(client, method)(asked)
        with pytest.raises(UnexpectedAnswerError, match="its digest"):
            getattr(client, method)(replace(asked, table=replace(TABLE, expect_digest="sha256:0")))


def test_an_empty_answer_is_refused_by_every_call(server, scheme):
    nothing = b"{}" if scheme == "http" else b""
    with meddling_proxy(server, lambda *_: (200, nothing), scheme) as url, Client(url) as client:
        for call in (
            lambda: client.settle_spin(ROUND),
            lambda: client.settle_batch([ROUND]),
            lambda: list(client.settle_stream([ROUND])),
            lambda: client.validate_bets(SLIP),
            lambda: client.describe_table(TABLE),
            lambda: client.draw_spin(TABLE),
            client.list_catalog,
        ):
            with pytest.raises(UnexpectedAnswerError):
                call()


def test_a_spin_may_come_back_as_the_table_writes_it(server, doors):
    round_ = {"table": {"rule_set": "en-prison"}, "spin": "17", "round_id": "first"}
    answer = doors.call("SettleSpin", round_) | {"spin": "Eagle"}
    with meddling_proxy(server, lambda *_: (200, json.dumps(answer).encode())) as url, Client(url) as client:
        assert client.settle_spin(replace(ROUND, spin=" eAGLE\t", bets=None)).spin == "Eagle"


def test_a_slip_may_grow_while_its_answer_is_on_its_way(server):
    bets = [BET]

    def add_a_chip(_, body):
        bets.append(BET)
        return 200, body

    with meddling_proxy(server, add_a_chip) as url, Client(url) as client:
        assert len(client.validate_bets(ValidateBetsRequest(TABLE, bets)).checks) == 1
