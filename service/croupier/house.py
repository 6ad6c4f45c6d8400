"""The calls of the API as plain methods, for requests that are already of the right types."""

import os
from itertools import repeat

from croupier.game.description import describe, list_catalog
from croupier.game.draw import Words, check_seeds, commitment_to, draw, seeded_words, words_in
from croupier.game.errors import (
    RefusedError,
    TooManyBetsError,
    or_refusal,
    refusal,
    too_many_bets,
    too_many_rounds,
)
from croupier.game.messages import answers, requests
from croupier.game.messages.sizes import MAX_BETS, MAX_ROUNDS
from croupier.game.round.labels import check_labels
from croupier.game.round.placement import count_bets
from croupier.game.round.safeguards import check_new_round, check_times
from croupier.game.round.settlement import Round, SettledRound, read_round, settle
from croupier.game.round.validation import validate
from croupier.game.table.catalog import Catalog
from croupier.game.tables import Tables


def system_words() -> Words:
    """Words from the operating system's generator."""
    return words_in(map(os.urandom, repeat(32)))


class House:
    """Each method takes a request, and returns its answer or raises RefusedError. Safe between threads.

    In a batch or a stream, a round that could not be read comes as its refusal, and keeps its place.
    """

    def __init__(self, catalog: Catalog, *, needs_round_ids: bool = False) -> None:
        self._needs_round_ids = needs_round_ids
        self.catalog = catalog
        self.tables = Tables(catalog)

    def warm_up(self) -> None:
        """Compile each rule set's usual table now, so that no caller waits for a felt to be derived."""
        for name in self.catalog.rule_sets:
            self.tables.find(requests.Table(name, allow_player_edge=True))

    def validate_bets(self, request: requests.ValidateBetsRequest) -> answers.ValidateBetsResponse:
        answer = validate(self.tables.find(request.table), request)
        check_times(request)
        return answer

    def settle_spin(self, request: requests.SettleSpinRequest) -> answers.SettleSpinResponse:
        return self._settle(self._read(request)).answer

    def settle_stream(self, request: requests.SettleStreamRequest) -> answers.RoundResult:
        return self._result_of(or_refusal(self._read, request.round))

    def settle_batch(self, request: requests.SettleBatchRequest) -> answers.SettleBatchResponse:
        if len(request.rounds) > MAX_ROUNDS:
            raise too_many_rounds()
        # Listed bets are counted first, for next to nothing. Announced bets' spots are known only once read.
        size = sum(count_bets(each) for each in request.rounds if not isinstance(each, RefusedError))
        if size > MAX_BETS:
            raise too_many_bets("rounds")
        read = []
        for each in request.rounds:
            read.append(round_ := or_refusal(self._read, each))
            size += round_.placement.size - count_bets(each) if isinstance(round_, Round) else 0
            if size > MAX_BETS or isinstance(round_, TooManyBetsError):
                raise too_many_bets("rounds")
        return answers.SettleBatchResponse([self._result_of(round_) for round_ in read])

    def describe_table(self, request: requests.DescribeTableRequest) -> answers.DescribeTableResponse:
        return describe(self.tables.find(request.table))

    def list_catalog(self, request: requests.ListCatalogRequest) -> answers.ListCatalogResponse:
        return list_catalog(self.catalog)

    def draw_spin(self, request: requests.DrawSpinRequest) -> answers.DrawSpinResponse:
        table, seeds, round_id = self.tables.find(request.table), request.seeds, request.round_id or ""
        self._check_round_id(request.round_id)
        check_labels(request)
        if seeds:
            check_seeds(seeds)
        spin, boosts = draw(table, seeded_words(seeds) if seeds else system_words())
        return answers.DrawSpinResponse(
            spin=spin.text,
            color=table.spins.color_of(spin),
            round_id=round_id,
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

    def _settle(self, round_: Round) -> SettledRound:
        """Every round of every call is settled here."""
        return settle(round_)

    def _read(self, request: requests.SettleSpinRequest | RefusedError) -> Round:
        if isinstance(request, RefusedError):
            raise request
        round_ = read_round(self.tables.find(request.table), request)
        self._check_round_id(request.round_id)
        check_new_round(round_)
        return round_

    def _result_of(self, round_: Round | RefusedError) -> answers.RoundResult:
        settled = or_refusal(self._settle, round_) if isinstance(round_, Round) else round_
        if isinstance(settled, RefusedError):
            return answers.RoundResult(error=answers.RoundError(settled.violations))
        return answers.RoundResult(settled.answer)
