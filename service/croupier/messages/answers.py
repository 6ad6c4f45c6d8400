"""The answers. A field with a default is left out when absent; the others are always printed."""

from msgspec import Struct

from croupier.messages.errors import Violation
from croupier.messages.requests import CarriedBet, Limits, Point
from croupier.messages.vocabulary import (
    Color,
    Kind,
    LateBets,
    Outcome,
    PrisonOverflow,
    PrisonWin,
    Rounding,
    ZeroRule,
)


class _Answer(Struct, omit_defaults=True, gc=False):
    """Answers are trees, so the garbage collector need not track them."""


class Chip(_Answer):
    """An announced bet's share on one spot."""

    position: str
    stake: int
    payout: int


class Result(_Answer):
    """How one bet was settled. If it names no spot, `position` is as sent and `kind` is absent."""

    id: str
    player: str
    position: str
    stake: int
    outcome: Outcome
    payout: int
    held: int
    kind: Kind | None = None
    pays: str | None = None
    chips: list[Chip] | None = None
    violation: Violation | None = None
    free: bool = False
    capped: int = 0


class Totals(_Answer):
    """A round's sums. `stake` is the new bets. The house gains `stake + carried_in - payout - held`."""

    stake: int
    carried_in: int
    payout: int
    held: int
    free_stake: int = 0
    capped: int = 0


class PlayerTotals(_Answer):
    """One player's share of the totals."""

    player: str
    stake: int
    carried_in: int
    payout: int
    held: int
    free_stake: int = 0
    capped: int = 0


class SettleSpinResponse(_Answer, kw_only=True):
    """A settled round. `results` lines up with `bets`, and `carried_results` with the request's `carried`."""

    round_id: str
    rule_set: str
    payout_table: str
    rules_digest: str
    spin: str
    color: Color | None = None
    results: list[Result]
    carried_results: list[Result]
    players: list[PlayerTotals]
    totals: Totals
    carried: list[CarriedBet]


class RoundError(_Answer):
    """Why a round in a batch or stream was refused, with paths relative to that round."""

    violations: list[Violation]


class RoundResult(_Answer):
    """The answer to one round of a batch or stream: a `settlement` or an `error`."""

    settlement: SettleSpinResponse | None = None
    error: RoundError | None = None


class SettleBatchResponse(_Answer):
    """One result for each round, in order."""

    results: list[RoundResult]


class Check(_Answer):
    """The verdict on one bet. `max_payout` is the most that the next spin can hand it."""

    id: str
    position: str
    max_payout: int
    kind: Kind | None = None
    violation: Violation | None = None


class Exposure(_Answer):
    """The total payout if this pocket comes up, at `max_boost`."""

    pocket: str
    payout: int


class ValidateBetsResponse(_Answer):
    """The verdict on a slip. Accept it only when `valid` is true."""

    valid: bool
    rules_digest: str
    checks: list[Check]
    exposure: list[Exposure]


class Spare(_Answer):
    """The even-money bets to which a zero applies the zero rule. It takes the others."""

    pocket: str
    positions: list[str]


class WheelPocket(_Answer):
    """A segment of the wheel. On a money wheel, a pocket has several."""

    pocket: str
    color: Color
    tint: str | None = None


class Cell(_Answer):
    """A rectangle of the felt."""

    position: str
    label: str
    x: int
    y: int
    width: int
    height: int
    color: Color | None = None
    tint: str | None = None


class Spot(_Answer):
    """A place where a chip may lie.

    `house_edge` is an exact fraction, before rounding and boosts, with a prisoner played to its end.
    """

    position: str
    kind: Kind
    pockets: list[str]
    pays: str
    odds_against: str
    house_edge: str
    points: list[Point]
    pays_both: str | None = None
    needs_both: bool = False
    same_pocket: bool = False


class ChipCount(_Answer):
    """A named bet's chips on one spot."""

    position: str
    count: int


class NamedBet(_Answer):
    """An announced bet that has a name of its own, such as `voisins`."""

    position: str
    chips: list[ChipCount]


class WeightedCount(_Answer):
    """How likely a spin is to have this many boosts."""

    count: int
    weight: int


class WeightedOdds(_Answer):
    """How likely a boost is to have these odds."""

    odds: str
    weight: int


class BoostPlan(_Answer):
    """How DrawSpin chooses boosts."""

    counts: list[WeightedCount]
    odds: list[WeightedOdds]


class RulesOfPlay(Struct, frozen=True):
    """The rules that hold one value each. Stored files and digests rely on these defaults."""

    zero_rule: ZeroRule = "lose"
    max_prison_depth: int = 1
    prison_overflow: PrisonOverflow = "stay"
    prison_win: PrisonWin = "release"
    late_bets: LateBets = "return"
    rounding: Rounding = "down"


class ResolvedRules(RulesOfPlay, frozen=True):
    """The rules in force at a table."""

    offers: dict[str, bool] = {}


class DescribeTableResponse(_Answer, kw_only=True):
    """A table with every name and override resolved. `wheel` runs clockwise from 0."""

    rule_set: str
    payout_table: str
    rules_digest: str
    rules: ResolvedRules
    zero_combinations: bool
    spares: list[Spare]
    payouts: dict[str, str]
    max_boost: str | None = None
    limits: Limits | None = None
    wheel: list[WheelPocket]
    cells: list[Cell]
    spots: list[Spot]
    position_payouts: dict[str, str]
    max_total_stake: int
    boost_plan: BoostPlan | None = None
    named_bets: list[NamedBet]
    boosted_kinds: list[str] | None = None
    balls: int | None = None
    both_payouts: dict[str, str] | None = None


class RuleSetEntry(_Answer):
    """A named rule set, with the payout table that it uses by default."""

    name: str
    description: str
    payout_table: str


class PayoutTableEntry(_Answer):
    """A named payout table."""

    name: str
    description: str
    payouts: dict[str, str]
    max_boost: str | None = None
    boosted_kinds: list[str] | None = None
    both_payouts: dict[str, str] | None = None


class ListCatalogResponse(_Answer):
    """The names that a table may use."""

    rule_sets: list[RuleSetEntry]
    payout_tables: list[PayoutTableEntry]


class DrawSpinResponse(_Answer, kw_only=True):
    """A drawn spin. Pass `boosts` on to SettleSpin with it. Two balls have no `color`."""

    spin: str
    color: Color | None = None
    round_id: str
    rules_digest: str
    boosts: dict[str, str]
    commitment: str | None = None


class Problem(Struct):
    """An HTTP error, as in RFC 9457. `violations` holds the first 100 causes of a refusal."""

    type: str
    title: str
    status: int
    detail: str
    violations: list[Violation]
