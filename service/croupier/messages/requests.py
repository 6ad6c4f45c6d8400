"""The requests.

Decoding checks types only. Required fields have defaults here so that the game, which serves both doors,
is the one to report that they are missing.
"""

import math
from typing import Any, Final

from croupier.messages.shapes import Strict
from croupier.messages.vocabulary import LateBets, OnInvalid, PrisonOverflow, PrisonWin, Rounding, ZeroRule


class Rules(Strict, frozen=True):
    """Overrides of a rule set's values. `offers` switches single kinds of bet on or off."""

    zero_rule: ZeroRule | None = None
    max_prison_depth: int | None = None
    prison_overflow: PrisonOverflow | None = None
    prison_win: PrisonWin | None = None
    late_bets: LateBets | None = None
    rounding: Rounding | None = None
    offers: dict[str, bool] | None = None


RULE_NAMES: Final = tuple(name for name in Rules.__struct_fields__ if name != "offers")
"""The rules that hold one value each."""


class Bounds(Strict, frozen=True):
    """The limits of one kind of bet."""

    min: int | None = None
    max: int | None = None


class Limits(Strict, frozen=True):
    """Bounds on each player's bets: on each spot, on inside spots, in all, and on what they may win."""

    min: int | None = None
    max: int | None = None
    inside_min: int | None = None
    by_kind: dict[str, Bounds] | None = None
    total_min: int | None = None
    total_max: int | None = None
    step: int | None = None
    max_win: int | None = None


class Table(Strict, frozen=True):
    """A rule set and a payout table by name, with overrides. `payouts` maps kinds of bet to odds.

    A table that favours the player needs `allow_player_edge`. With `expect_digest`, the request is refused
    unless the table has that `rules_digest`.
    """

    rule_set: str = ""
    payout_table: str | None = None
    rules: Rules | None = None
    payouts: dict[str, str] | None = None
    max_boost: str | None = None
    limits: Limits | None = None
    allow_player_edge: bool | None = False
    expect_digest: str | None = None
    position_payouts: dict[str, str] | None = None


class Point(Strict, frozen=True):
    """A place on the felt, where a number's cell is 100 by 100. x grows rightward and y downward."""

    x: float = math.nan
    y: float = math.nan


class Bet(Strict, frozen=True):
    """A new bet, with a `position` or a `point` but never both. A window requires `placed_at_ms`."""

    id: str | None = None
    player: str | None = None
    position: str | None = None
    stake: int = 0
    point: Point | None = None
    placed_at_ms: int | None = None
    free: bool | None = False


class CarriedBet(Strict, frozen=True):
    """A bet that stays on the table. Send it with the next round, and do not debit it again.

    At a `prison_depth` of 1 or more it is a prisoner, which may `surrender` on `no-spin` or `void`.
    """

    id: str | None = None
    player: str | None = None
    position: str = ""
    stake: int = 0
    prison_depth: int | None = None
    surrender: bool | None = False
    newer_fields: dict[str, Any] | None = None
    """The fields that a newer server added. A client keeps them here, and sends them back in place."""


class Window(Strict, frozen=True):
    """When betting was open: from `opened_at_ms` up to, but not including, `closed_at_ms`."""

    opened_at_ms: int | None = None
    closed_at_ms: int | None = None


class ValidateBetsRequest(Strict, frozen=True):
    """Bets to check. Limits concern a player's whole slip, so send all of it."""

    table: Table = Table()
    bets: list[Bet] | None = None
    carried: list[CarriedBet] | None = None
    window: Window | None = None
    open: bool | None = False


class SettleSpinRequest(Strict, frozen=True):
    """One round. `boosts` maps pockets to their straight-up odds for this spin alone.

    A bet violation refuses the whole round, unless `on_invalid` is `return`.
    """

    table: Table = Table()
    spin: str = ""
    bets: list[Bet] | None = None
    carried: list[CarriedBet] | None = None
    round_id: str | None = None
    window: Window | None = None
    boosts: dict[str, str] | None = None
    on_invalid: OnInvalid | None = None
    omit_results: bool | None = False
    tags: dict[str, str] | None = None
    revision: int | None = None


class SettleBatchRequest(Strict, frozen=True):
    """Up to 1,000 independent rounds."""

    rounds: list[SettleSpinRequest]


class SettleStreamRequest(Strict, frozen=True):
    """One round of a stream."""

    round: SettleSpinRequest = SettleSpinRequest()


class DescribeTableRequest(Strict, frozen=True):
    """The table to describe."""

    table: Table = Table()


class ListCatalogRequest(Strict, frozen=True):
    """Asks for the catalog."""


class Seeds(Strict, frozen=True):
    """What makes a draw one that a player can check. `server_seed` is secret until it is revealed."""

    server_seed: str = ""
    client_seed: str | None = None
    nonce: int | None = None

    def __repr__(self) -> str:
        return f"Seeds(server_seed=..., client_seed={self.client_seed!r}, nonce={self.nonce!r})"

    def __rich_repr__(self) -> list[tuple[str, object]]:
        return [("client_seed", self.client_seed), ("nonce", self.nonce)]


class DrawSpinRequest(Strict, frozen=True):
    """The table whose wheel to spin. With `seeds`, the draw is a pure function."""

    table: Table = Table()
    round_id: str | None = None
    seeds: Seeds | None = None
    tags: dict[str, str] | None = None
