"""A settlement or a draw as the books keep it, and all that is derived from it."""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from hashlib import sha256
from typing import Any, Final

from msgspec import Raw, Struct, json, to_builtins
from msgspec.structs import astuple, replace

from croupier.books.database import Books
from croupier.game.round.settle import SettledRound, read_round, settle
from croupier.game.table.compiled import CompiledTable
from croupier.game.table.spin import Spin
from croupier.messages.answers import DrawSpinResponse, SettleSpinResponse
from croupier.messages.requests import SettleSpinRequest
from croupier.round_log.lines import Count, PublicDrawRequest
from croupier.round_log.rulebook import LoggedRules, read_rules

NO_ANSWER: Final = Raw(b"null")

_SELECT = """
    select records.id, round_id, is_draw, revision, is_test, has_pocket, time, rules, body,
        is_retry, taken_back_at
    from records
"""
_encode_sorted = json.Encoder(order="sorted").encode


class Body(Struct, array_like=True, gc=False):
    call: str
    request_id: str
    request: Raw
    answer: Raw

    def packed(self) -> bytes:
        return zlib.compress(json.encode(self), 1)


class _BetOwner(Struct, gc=False):
    player: str | None = None


class Labels(Struct, gc=False):
    """The parts of a request that place it in a report. They are read even if the rest cannot be."""

    round_id: str | None = None
    revision: Count | None = None
    tags: dict[str, str] | None = None
    bets: list[_BetOwner] | None = None


@dataclass(eq=False)
class StoredRecord:
    """A row of the table `records`. The request, the table and the spin exist only if it has `rules`."""

    id: int
    round_id: str | None
    is_draw: bool
    revision: int
    is_test: bool
    has_pocket: bool
    time: int
    rules: LoggedRules | None
    packed_body: bytes
    is_retry: bool
    taken_back_at: int | None

    @cached_property
    def body(self) -> Body:
        return json.decode(zlib.decompress(self.packed_body), type=Body)

    @cached_property
    def request(self) -> SettleSpinRequest:
        return json.decode(self.body.request, type=SettleSpinRequest)

    @cached_property
    def draw(self) -> tuple[PublicDrawRequest, DrawSpinResponse]:
        request = json.decode(self.body.request, type=PublicDrawRequest)
        return request, json.decode(self.body.answer, type=DrawSpinResponse)

    @cached_property
    def table(self) -> CompiledTable:
        assert self.rules, "Only a record that can be replayed has a table."
        return self.rules.find(self.draw[0].table if self.is_draw else self.request.table)

    @cached_property
    def spin(self) -> Spin:
        return self.table.spins.read(self.draw[1].spin if self.is_draw else self.request.spin)

    @property
    def kind(self) -> str:
        return "draw" if self.is_draw else "settlement"

    @property
    def currency(self) -> str:
        return (self.request.tags or {}).get("currency", "")

    def settled(self) -> SettledRound:
        return settle(read_round(self.table, self.request))

    def logged_answer(self) -> SettleSpinResponse | None:
        """A settlement's answer is kept only if it is not the replay's."""
        return json.decode(self.body.answer, type=SettleSpinResponse | None)

    @property
    def literal_fingerprint(self) -> str:
        """Equal for a settlement and its exact repeats, even if one of them cannot be replayed."""
        logged = None if self.rules else self.logged_answer()
        digest = logged.rules_digest if logged else self.table.digest
        return sha256(bytes(self.body.request) + digest.encode()).hexdigest()

    @cached_property
    def fingerprint(self) -> str:
        """Equal for a settlement and its retries, however each spells a default and whatever it omits."""
        if self.is_draw:
            return sha256(bytes(self.body.request) + bytes(self.body.answer)).hexdigest()
        if not self.rules:
            return self.literal_fingerprint
        request = self.request
        # Bets are most of a request, and as rows they take a fifth of the time.
        bets = [
            (bet_id or "", player or "", position, stake, point, placed_at_ms, free or False)
            for bet_id, player, position, stake, point, placed_at_ms, free in map(astuple, request.bets or ())
        ]
        others = replace(
            request,
            # The digest holds every rule, whether the request states it or leaves it to the rule set.
            table=replace(request.table, payout_table=self.table.payouts.name, rules=None),
            spin=self.spin.key,
            bets=None,
            on_invalid=request.on_invalid or "refuse",
            omit_results=False,
            revision=request.revision or None,
        )
        return sha256(
            _encode_sorted([self.table.digest, bets, _without_blanks(to_builtins(others))])
        ).hexdigest()


def select_records(books: Books, clauses: str, *parameters: object) -> Iterator[StoredRecord]:
    """`clauses` are the SQL that follows `from records`."""

    @lru_cache(32)
    def rules_of(rules_id: int) -> LoggedRules:
        return read_rules(
            *books.execute("select format, document from rules where id = ?", rules_id).fetchone()
        )

    for row in books.execute(_SELECT + clauses, *parameters):
        record = StoredRecord(*row)
        record.rules = row[7] and rules_of(row[7])
        yield record


def is_same_currency(one: str, other: str) -> bool:
    """A settlement without the tag matches every currency."""
    return one == other or not (one and other)


def _without_blanks(fields: dict[str, Any]) -> dict[str, Any]:
    """A field of a request that is null or empty means the same as one that is left out."""
    kept = {}
    for name, value in fields.items():
        if type(value) is dict:
            value = _without_blanks(value)
        elif type(value) is list:
            value = list(map(_without_blanks, value))
        if value or type(value) in (int, float, bool):
            kept[name] = value
    return kept
