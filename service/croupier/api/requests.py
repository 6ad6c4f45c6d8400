"""What a caller sends.

Decoding checks types only. Required fields have defaults here so that the engine, which serves both
doors, is the one to report that they are missing. The docstrings are published in the OpenAPI document.
"""

import math
from typing import Annotated

from msgspec import Meta, Struct

from croupier.api.sizes import MAX_NAME_LENGTH, MAX_POSITION_LENGTH, MAX_TOTAL_STAKE
from croupier.api.vocabulary import LateBets, OnInvalid, PrisonOverflow, PrisonWin, Rounding, ZeroRule

Name = Annotated[str, Meta(extra_json_schema={"maxLength": MAX_NAME_LENGTH})]
Position = Annotated[
    str,
    Meta(
        description="Pockets (`17-20`) or a name (`red`, `dozen-1`, `voisins`).",
        extra_json_schema={"maxLength": MAX_POSITION_LENGTH},
    ),
]
Stake = Annotated[
    int,
    Meta(description="Whole minor units.", extra_json_schema={"minimum": 1, "maximum": MAX_TOTAL_STAKE}),
]
Bound = Annotated[int, Meta(description="Whole minor units.", extra_json_schema={"minimum": 1})]
Odds = Annotated[str, Meta(description="Winnings to stake, each from 1 to 5000.", examples=["35:1"])]
Spin = Annotated[str, Meta(description="A pocket, `no-spin` or `void`.", examples=["17", "00"])]


class _Strict(Struct, forbid_unknown_fields=True, omit_defaults=True, frozen=True, gc=False):
    """Refuses unknown fields, so that an old worker never settles while ignoring a new rule."""


class Rules(_Strict, frozen=True):
    """Overrides of a rule set's values. `offers` switches single kinds of bet on or off."""

    zero_rule: ZeroRule | None = None
    max_prison_depth: Annotated[int, Meta(extra_json_schema={"minimum": 1, "maximum": 3})] | None = None
    prison_overflow: PrisonOverflow | None = None
    prison_win: PrisonWin | None = None
    late_bets: LateBets | None = None
    rounding: Rounding | None = None
    offers: dict[str, bool] | None = None


class Bounds(_Strict, frozen=True):
    """The limits of one kind of bet."""

    min: Bound | None = None
    max: Bound | None = None


class Limits(_Strict, frozen=True):
    """Bounds on each player's total on each spot. `inside_min` bounds the sum of a player's inside bets."""

    min: Bound | None = None
    max: Bound | None = None
    inside_min: Bound | None = None
    by_kind: dict[str, Bounds] | None = None


class Table(_Strict, frozen=True):
    """A rule set and a payout table by name, with overrides. `payouts` maps kinds of bet to odds.

    A table that favours the player needs `allow_player_edge`. With `expect_digest`, the request is refused
    unless the table has that `rules_digest`.
    """

    rule_set: Name = ""
    payout_table: Name | None = None
    rules: Rules | None = None
    payouts: dict[str, Odds] | None = None
    max_boost: Odds | None = None
    limits: Limits | None = None
    allow_player_edge: bool | None = False
    expect_digest: str | None = None


class Point(_Strict, frozen=True):
    """A place on the felt, where a number's cell is 100 by 100. x grows rightward and y downward."""

    x: float = math.nan
    y: float = math.nan


class Bet(_Strict, frozen=True):
    """A new bet, with a `position` or a `point` but never both. A window requires `placed_at_ms`."""

    id: Name | None = None
    player: Name | None = None
    position: Position | None = None
    stake: Stake = 0
    point: Point | None = None
    placed_at_ms: int | None = None


class CarriedBet(_Strict, frozen=True):
    """A bet that stays on the table. Send it with the next round, and do not debit it again.

    At a `prison_depth` of 1 or more it is a prisoner, which may `surrender` on `no-spin` or `void`.
    """

    id: Name | None = None
    player: Name | None = None
    position: Position = ""
    stake: Stake = 0
    prison_depth: int | None = None
    surrender: bool | None = False


class Window(_Strict, frozen=True):
    """When betting was open: from `opened_at_ms` up to, but not including, `closed_at_ms`."""

    opened_at_ms: int | None = None
    closed_at_ms: int | None = None


class ValidateBetsRequest(_Strict, frozen=True):
    """Bets to check. Limits concern a player's whole slip, so send all of it."""

    table: Table = Table()
    bets: list[Bet] | None = None
    carried: list[CarriedBet] | None = None
    window: Window | None = None


class SettleSpinRequest(_Strict, frozen=True):
    """One round. `boosts` maps pockets to their straight-up odds for this spin alone.

    A bet violation refuses the whole round, unless `on_invalid` is `return`.
    """

    table: Table = Table()
    spin: Spin = ""
    bets: list[Bet] | None = None
    carried: list[CarriedBet] | None = None
    round_id: Name | None = None
    window: Window | None = None
    boosts: dict[str, Odds] | None = None
    on_invalid: OnInvalid | None = None


class SettleBatchRequest(_Strict, frozen=True):
    """Up to 1,000 independent rounds."""

    rounds: list[SettleSpinRequest]


class SettleStreamRequest(_Strict, frozen=True):
    """One round of a stream."""

    round: SettleSpinRequest = SettleSpinRequest()


class DescribeTableRequest(_Strict, frozen=True):
    """The table to describe."""

    table: Table = Table()


class ListCatalogRequest(_Strict, frozen=True):
    """Asks for the catalog."""


class DrawSpinRequest(_Strict, frozen=True):
    """The table whose wheel to spin."""

    table: Table = Table()
