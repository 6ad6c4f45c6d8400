"""The facts of one call that may be logged and traced. No player, bet, seed or key is among them."""

import re
from collections.abc import Mapping
from random import getrandbits
from typing import Any, Final

from msgspec import Struct

from croupier.game.errors import RefusedError, clipped
from croupier.game.messages.requests import SettleBatchRequest, SettleStreamRequest
from croupier.game.messages.sizes import MAX_NAME_LENGTH

REQUEST_ID: Final = "x-request-id"

_is_usable = re.compile(r"[!-~]{1,128}").fullmatch


class Visit(Struct, gc=False):
    request_id: str
    headers: Mapping[Any, Any]
    """The call's headers, as text or bytes. Only the trace's parent is read from them."""
    rule_set: str | None = None
    round_id: str | None = None
    bets: int = 0
    rounds: int = 0

    def note(self, request: Any) -> None:
        if type(request) is SettleBatchRequest:
            for round_ in request.rounds:
                self._note_round(round_)
        elif type(request) is SettleStreamRequest:
            self._note_round(request.round)
        elif table := getattr(request, "table", None):
            self.note_names(table.rule_set, getattr(request, "round_id", None))
            self.bets += _count_bets(request)

    def note_names(self, rule_set: str | None, round_id: str | None = None) -> None:
        """The names are not checked yet, so they may be of any length."""
        self.rule_set = clipped(rule_set, MAX_NAME_LENGTH) if rule_set else None
        self.round_id = clipped(round_id, MAX_NAME_LENGTH) if round_id else None

    def _note_round(self, round_: Any) -> None:
        """A batch or a stream has a rule set or a round id only if all its rounds share it."""
        rule_set = round_id = None
        if not isinstance(round_, RefusedError):
            rule_set, round_id = round_.table.rule_set, round_.round_id
            self.bets += _count_bets(round_)
        if self.rounds:
            rule_set = rule_set if rule_set == self.rule_set else None
            round_id = round_id if round_id == self.round_id else None
        self.note_names(rule_set, round_id)
        self.rounds += 1


def visit_of(offered_id: str, headers: Mapping[Any, Any], *, needs_id: bool) -> Visit | None:
    if offered_id and _is_usable(offered_id := offered_id.strip(" \t")):
        return Visit(offered_id, headers)
    # An id is no secret, and this generator needs no system call.
    return Visit(f"{getrandbits(128):032x}", headers) if needs_id else None


def _count_bets(request: object) -> int:
    return len(getattr(request, "bets", None) or ()) + len(getattr(request, "carried", None) or ())
