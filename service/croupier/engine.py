"""The calls of the API as plain functions: a request in, an answer or a RefusalError out."""

import secrets
from collections.abc import Sequence
from functools import lru_cache

import msgspec

from croupier.api import answers, requests
from croupier.api.errors import RefusalError, TooManyBetsError, refusal, refuse_any, too_many_bets
from croupier.api.sizes import MAX_BETS
from croupier.game.catalog import Catalog, unknown_name
from croupier.game.description import describe
from croupier.game.intake import too_long
from croupier.game.layout import count_bets
from croupier.game.odds import fraction_text
from croupier.game.settlement import Round, read_round, settle
from croupier.game.table import CompiledTable
from croupier.game.validation import validate
from croupier.game.wheel import COLORS

CACHED_TABLES = 128


class Engine:
    """Safe to share between threads."""

    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog
        # Two caches, so that a stream of one-off tables cannot push the named ones out.
        self._named_table = lru_cache(CACHED_TABLES)(self._compile_named)
        self._custom_table = lru_cache(CACHED_TABLES)(self._compile_custom)

    def warm_up(self) -> None:
        """Compile each rule set's usual table now, so that no caller waits for a felt to be derived."""
        for name in self.catalog.rule_sets:
            self._named_table(name, None)

    def validate_bets(self, request: requests.ValidateBetsRequest) -> answers.ValidateBetsResponse:
        return validate(self._table(request.table), request)

    def settle_spin(self, request: requests.SettleSpinRequest) -> answers.SettleSpinResponse:
        return settle(read_round(self._table(request.table), request))

    def settle_streamed(self, request: requests.SettleSpinRequest | RefusalError) -> answers.RoundResult:
        return _result_of(self._read_or_refuse(request))

    def settle_batch(
        self, rounds: Sequence[requests.SettleSpinRequest | RefusalError]
    ) -> answers.SettleBatchResponse:
        """A round that could not be decoded comes as its refusal, and keeps its place in the answer."""
        # Listed bets are counted first, for next to nothing. Announced bets' spots are known only once read.
        size = sum(count_bets(request) for request in rounds if not isinstance(request, RefusalError))
        if size > MAX_BETS:
            raise too_many_bets("rounds")
        read = []
        for request in rounds:
            read.append(round_ := self._read_or_refuse(request))
            size += round_.layout.extra_spots if isinstance(round_, Round) else 0
            if size > MAX_BETS or isinstance(round_, TooManyBetsError):
                raise too_many_bets("rounds")
        return answers.SettleBatchResponse([_result_of(round_) for round_ in read])

    def describe_table(self, request: requests.DescribeTableRequest) -> answers.DescribeTableResponse:
        return describe(self._table(request.table))

    def list_catalog(self) -> answers.ListCatalogResponse:
        return answers.ListCatalogResponse(
            rule_sets=[
                answers.RuleSetEntry(rules.name, rules.description, rules.payout_table)
                for rules in self.catalog.rule_sets.values()
            ],
            payout_tables=[
                answers.PayoutTableEntry(
                    table.name, table.description, table.price_list(), table.max_boost_text
                )
                for table in self.catalog.payout_tables.values()
            ],
        )

    def draw_spin(self, request: requests.DrawSpinRequest) -> answers.DrawSpinResponse:
        pocket = secrets.choice(self._table(request.table).wheel.pockets)
        return answers.DrawSpinResponse(pocket, COLORS[pocket])

    def _read_or_refuse(self, request: requests.SettleSpinRequest | RefusalError) -> Round | RefusalError:
        if isinstance(request, RefusalError):
            return request
        try:
            return read_round(self._table(request.table), request)
        except RefusalError as error:
            # A copy, because the original's traceback would keep the whole round alive.
            return type(error)(error.violations)

    def _table(self, choice: requests.Table) -> CompiledTable:
        if choice.rules is None and choice.limits is None and choice.max_boost is None and not choice.payouts:
            table = self._named_table(choice.rule_set, choice.payout_table)
        else:
            # Maps cannot be hashed, so the key is the JSON of everything that shapes the table.
            shaping = msgspec.structs.replace(choice, expect_digest=None, allow_player_edge=False)
            table = self._custom_table(msgspec.json.encode(shaping))
        if (spot := table.player_edge) and not choice.allow_player_edge:
            message = (
                f"{spot.kind} bets such as {spot.position} favour the player: the house edge is "
                f"{fraction_text(table.edges[spot])}. Correct the odds, or set allow_player_edge."
            )
            raise refusal("table", "PLAYER_EDGE", message)
        if choice.expect_digest is not None and choice.expect_digest != table.digest:
            message = f"The rules are not the ones expected. This table's digest is {table.digest}."
            raise refusal("table.expect_digest", "RULES_CHANGED", message)
        return table

    def _compile_named(self, rule_set: str, payout_table: str | None) -> CompiledTable:
        return self._compile(requests.Table(rule_set, payout_table))

    def _compile_custom(self, choice: bytes) -> CompiledTable:
        return self._compile(msgspec.json.decode(choice, type=requests.Table))

    def _compile(self, choice: requests.Table) -> CompiledTable:
        refuse_any(too_long("table.rule_set", choice.rule_set))
        refuse_any(too_long("table.payout_table", choice.payout_table))
        rule_sets, payout_tables = self.catalog.rule_sets, self.catalog.payout_tables
        if choice.rule_set not in rule_sets:
            raise refusal("table.rule_set", "UNKNOWN_RULE_SET", unknown_name(choice.rule_set, rule_sets))
        rules = rule_sets[choice.rule_set]
        name = rules.payout_table if choice.payout_table is None else choice.payout_table
        if name not in payout_tables:
            raise refusal("table.payout_table", "UNKNOWN_PAYOUT_TABLE", unknown_name(name, payout_tables))
        return CompiledTable(
            rules.overridden(choice.rules or requests.Rules(), "table.rules"),
            payout_tables[name].overridden(choice.payouts, choice.max_boost, "table"),
            choice.limits,
        )


def _result_of(round_: Round | RefusalError) -> answers.RoundResult:
    if isinstance(round_, RefusalError):
        return answers.RoundResult(error=answers.RoundError(round_.violations))
    try:
        return answers.RoundResult(settlement=settle(round_))
    except RefusalError as error:
        return answers.RoundResult(error=answers.RoundError(error.violations))
