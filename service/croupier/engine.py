"""The calls of the API as methods. The library and the server use this same class."""

from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

import msgspec

from croupier.game.round.intake import check_labels, check_times
from croupier.game.round.placement import count_bets
from croupier.game.round.settle import Round, SettledRound, check_new_round, read_round, settle
from croupier.game.round.validate import validate
from croupier.game.table.cache import TableCache
from croupier.game.table.catalog import Catalog, load_catalog
from croupier.game.table.describe import describe, list_catalog
from croupier.game.table.draw import (
    check_seeds,
    commitment_to,
    draw_spin_and_boosts,
    seeded_words,
    system_words,
)
from croupier.messages import answers, requests
from croupier.messages.errors import RefusedError, Violation, or_refusal, refusal
from croupier.messages.shapes import as_plain, read_as
from croupier.messages.sizes import MAX_BETS, MAX_ROUNDS, TooManyBetsError, too_many_bets, too_many_rounds

RequestT = TypeVar("RequestT")


class CallerLeftError(Exception):
    """The work was stopped, because nobody is waiting for its answer."""


class Answered(msgspec.Struct, gc=False):
    """An answer, with what a server must log and count of it."""

    answer: msgspec.Struct
    rounds: Sequence[SettledRound] = ()
    violations: Sequence[Violation] = ()
    """The violations that the answer reports outside of any settled round."""


class Engine:
    """Answers as the doors do, and raises RefusedError where they refuse. Safe to share between threads."""

    def __init__(self, catalog: Catalog | None = None, *, needs_round_ids: bool = False) -> None:
        """With no catalog, it has the built-in rule sets and payout tables."""
        self.catalog = catalog or load_catalog()
        self._tables = TableCache(self.catalog)
        self._needs_round_ids = needs_round_ids

    def warm_up(self) -> None:
        """Compile each rule set's usual table now, and not at its first round."""
        for name in self.catalog.rule_sets:
            self._tables.find(requests.Table(name, allow_player_edge=True))

    def validate_bets(self, request: requests.ValidateBetsRequest) -> answers.ValidateBetsResponse:
        return self._validate(_with_checked_types(request, requests.ValidateBetsRequest))

    def settle_spin(self, request: requests.SettleSpinRequest) -> answers.SettleSpinResponse:
        return settle(self._read_round(_with_checked_types(request, requests.SettleSpinRequest))).answer

    def settle_streamed(self, request: requests.SettleSpinRequest) -> answers.RoundResult:
        """As `settle_spin`, but a refusal is returned in `error` and not raised."""
        checked = or_refusal(_with_checked_types, request, requests.SettleSpinRequest)
        return _as_result(self._settle_or_refuse(checked))

    def settle_batch(self, rounds: Iterable[requests.SettleSpinRequest]) -> answers.SettleBatchResponse:
        checked = [or_refusal(_with_checked_types, each, requests.SettleSpinRequest) for each in rounds]
        return answers.SettleBatchResponse(list(map(_as_result, self._settle_batch(checked, lambda: False))))

    def describe_table(self, table: requests.Table) -> answers.DescribeTableResponse:
        request = _with_checked_types(requests.DescribeTableRequest(table), requests.DescribeTableRequest)
        return describe(self._tables.find(request.table))

    def list_catalog(self) -> answers.ListCatalogResponse:
        return list_catalog(self.catalog)

    def draw_spin(
        self,
        table: requests.Table,
        *,
        round_id: str | None = None,
        seeds: requests.Seeds | None = None,
        tags: dict[str, str] | None = None,
    ) -> answers.DrawSpinResponse:
        request = requests.DrawSpinRequest(table, round_id, seeds, tags)
        return self._draw(_with_checked_types(request, requests.DrawSpinRequest))

    def answer(self, request: msgspec.Struct, has_caller_left: Callable[[], bool]) -> Answered:
        """The server's way in. It takes any request that a codec has read, whose types need no check."""
        match request:
            case requests.SettleSpinRequest():
                settled = settle(self._read_round(request))
                return Answered(settled.answer, [settled])
            case requests.ValidateBetsRequest():
                verdict = self._validate(request)
                checks = () if verdict.valid else verdict.checks
                return Answered(verdict, violations=[each.violation for each in checks if each.violation])
            case requests.SettleStreamRequest():
                outcome = self._settle_or_refuse(request.round)
                return _answered(_as_result(outcome), [outcome])
            case requests.SettleBatchRequest():
                outcomes = self._settle_batch(request.rounds, has_caller_left)
                return _answered(answers.SettleBatchResponse(list(map(_as_result, outcomes))), outcomes)
            case requests.DrawSpinRequest():
                return Answered(self._draw(request))
            case requests.DescribeTableRequest():
                return Answered(describe(self._tables.find(request.table)))
            case requests.ListCatalogRequest():
                return Answered(self.list_catalog())
        raise TypeError(f"No call takes a {type(request).__name__}.")

    def _validate(self, request: requests.ValidateBetsRequest) -> answers.ValidateBetsResponse:
        answer = validate(self._tables.find(request.table), request)
        check_times(request)
        return answer

    def _read_round(self, request: requests.SettleSpinRequest | RefusedError) -> Round:
        """In a batch or a stream, a round that could not be decoded comes as its refusal."""
        if isinstance(request, RefusedError):
            raise request
        round_ = read_round(self._tables.find(request.table), request)
        self._check_round_id(request.round_id)
        check_new_round(round_)
        return round_

    def _settle_or_refuse(self, request: requests.SettleSpinRequest) -> SettledRound | RefusedError:
        return _settle_unless_refused(or_refusal(self._read_round, request))

    def _settle_batch(
        self, rounds: Sequence[requests.SettleSpinRequest], has_caller_left: Callable[[], bool]
    ) -> list[SettledRound | RefusedError]:
        if len(rounds) > MAX_ROUNDS:
            raise too_many_rounds()
        # An announced bet counts once for each of its spots, which are known only once its round is read.
        size = sum(count_bets(each) for each in rounds if not isinstance(each, RefusedError))
        if size > MAX_BETS:
            raise too_many_bets("rounds")
        outcomes = []
        for request in rounds:
            if has_caller_left():  # Each round may bring a new table, so a batch can take many seconds.
                raise CallerLeftError
            round_ = or_refusal(self._read_round, request)
            size += round_.placement.size - count_bets(request) if isinstance(round_, Round) else 0
            if size > MAX_BETS or isinstance(round_, TooManyBetsError):
                raise too_many_bets("rounds")
            outcomes.append(_settle_unless_refused(round_))
        return outcomes

    def _draw(self, request: requests.DrawSpinRequest) -> answers.DrawSpinResponse:
        table, seeds = self._tables.find(request.table), request.seeds
        self._check_round_id(request.round_id)
        check_labels(request)
        if seeds:
            check_seeds(seeds)
        spin, boosts = draw_spin_and_boosts(table, seeded_words(seeds) if seeds else system_words())
        return answers.DrawSpinResponse(
            spin=spin.text,
            color=table.spins.color_of(spin),
            round_id=request.round_id or "",
            rules_digest=table.digest,
            boosts=boosts,
            commitment=commitment_to(seeds) if seeds else None,
        )

    def _check_round_id(self, round_id: str | None) -> None:
        if self._needs_round_ids and not round_id:
            message = (
                "This server logs rounds, so each needs a round_id. Without one, a retry would count twice."
            )
            raise refusal("round_id", "MALFORMED", message)


def _settle_unless_refused(round_: Round | RefusedError) -> SettledRound | RefusedError:
    return or_refusal(settle, round_) if isinstance(round_, Round) else round_


def _as_result(outcome: SettledRound | RefusedError) -> answers.RoundResult:
    if isinstance(outcome, RefusedError):
        return answers.RoundResult(error=answers.RoundError(outcome.violations))
    return answers.RoundResult(outcome.answer)


def _answered(answer: msgspec.Struct, outcomes: list[SettledRound | RefusedError]) -> Answered:
    refusals = [each for each in outcomes if isinstance(each, RefusedError)]
    settled = [each for each in outcomes if isinstance(each, SettledRound)]
    return Answered(answer, settled, [violation for each in refusals for violation in each.violations])


def _with_checked_types(request: object, shape: type[RequestT]) -> RequestT:
    """A copy in which every value has its declared type, which a struct's constructor does not ensure."""
    try:
        plain = as_plain(request)
        msgspec.json.encode(plain)  # Encoding finds text that is not Unicode.
    except (RecursionError, TypeError, ValueError) as error:
        raise refusal(
            "", "MALFORMED", f"A field has the wrong type or an impossible value: {error}"
        ) from None
    return read_as(plain, shape)
