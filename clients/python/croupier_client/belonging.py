"""Checks that an answer belongs to its request, whatever a proxy, a cache or a connection has done."""

from collections.abc import Callable, Sized
from functools import partial
from hashlib import sha256
from typing import Any

from msgspec import Struct

from croupier.messages.answers import (
    DescribeTableResponse,
    DrawSpinResponse,
    ListCatalogResponse,
    RoundResult,
    SettleBatchResponse,
    SettleSpinResponse,
    ValidateBetsResponse,
)
from croupier.messages.requests import (
    DescribeTableRequest,
    DrawSpinRequest,
    ListCatalogRequest,
    Seeds,
    SettleBatchRequest,
    SettleSpinRequest,
    SettleStreamRequest,
    Table,
    ValidateBetsRequest,
)
from croupier_client.errors import UnexpectedAnswerError

Check = Callable[[Any], None]


def check_for(request: Struct) -> Check:
    """Bets are counted now, because the caller may change a list while the answer is on its way."""
    match request:
        case SettleSpinRequest():
            counts = (0, 0) if request.omit_results else (_count(request.bets), _count(request.carried))
            return partial(_settlement, request, *counts)
        case ValidateBetsRequest():
            return partial(_verdict, request.table, _count(request.bets))
        case SettleStreamRequest():
            return partial(_round_result, check_for(request.round))
        case SettleBatchRequest():
            return partial(_batch, [check_for(round_) for round_ in request.rounds])
        case DescribeTableRequest():
            return partial(_description, request.table)
        case DrawSpinRequest():
            return partial(_draw, request)
        case ListCatalogRequest():
            return _catalog
    raise TypeError(f"A {type(request).__name__} is not a request.")


def _settlement(
    request: SettleSpinRequest, bets: int | None, carried: int | None, answer: SettleSpinResponse
) -> None:
    _expect("round id", answer.round_id, str(request.round_id or ""))
    # The server answers with each pocket as the table writes it, and with no space around it.
    _expect("spin", answer.spin.lower(), "+".join(map(str.strip, str.split(request.spin, "+"))).lower())
    _expect("number of results", len(answer.results), bets)
    _expect("number of carried results", len(answer.carried_results), carried)
    _description(request.table, answer)


def _verdict(table: Table, bets: int | None, answer: ValidateBetsResponse) -> None:
    _expect("number of checks", len(answer.checks), bets)
    _expect("digest", answer.rules_digest, _stated(table, "expect_digest"))


def _round_result(check_settlement: Check, answer: RoundResult) -> None:
    _expect("number of outcomes", (answer.settlement is not None) + (answer.error is not None), 1)
    if answer.settlement:
        check_settlement(answer.settlement)


def _batch(checks: list[Check], answer: SettleBatchResponse) -> None:
    _expect("number of rounds", len(answer.results), len(checks))
    for check_settlement, result in zip(checks, answer.results, strict=True):
        _round_result(check_settlement, result)


def _description(table: Table, answer: DescribeTableResponse | SettleSpinResponse) -> None:
    _expect("rule set", _folded(answer.rule_set), _folded(_stated(table, "rule_set")))
    _expect("payout table", _folded(answer.payout_table), _folded(_stated(table, "payout_table")))
    _expect("digest", answer.rules_digest, _stated(table, "expect_digest"))


def _draw(request: DrawSpinRequest, answer: DrawSpinResponse) -> None:
    if not answer.spin:
        raise UnexpectedAnswerError("The answer names no pocket.")
    _expect("round id", answer.round_id, str(request.round_id or ""))
    commitment = sha256(_stated(request.seeds, "server_seed").encode()).hexdigest() if request.seeds else ""
    _expect("commitment", answer.commitment or "", commitment)
    _expect("digest", answer.rules_digest, _stated(request.table, "expect_digest"))


def _catalog(answer: ListCatalogResponse) -> None:
    if not answer.rule_sets:
        raise UnexpectedAnswerError("The answer names no rule set.")


def _count(bets: object) -> int | None:
    """None for a value that is not a list, which the server will refuse."""
    return len(bets) if isinstance(bets, Sized) else None if bets else 0


def _folded(name: str | None) -> str | None:
    """The server takes a name in any case and with space around it, and answers with its own spelling."""
    return name and name.strip().casefold()


def _stated(message: Table | Seeds | dict[str, object], name: str) -> Any:
    return message.get(name) if isinstance(message, dict) else getattr(message, name)


def _expect(what: str, found: object, asked: object) -> None:
    """`asked` is None where the request leaves the choice to the server."""
    if asked is not None and found != asked:
        raise UnexpectedAnswerError(
            f"The answer is not to this request: its {what} is {found!r:.200}, not {asked!r:.200}."
        )
