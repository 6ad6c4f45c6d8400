"""The closed sets of words that the API uses."""

from typing import Final, Literal, get_args

Kind = Literal[
    "straight",
    "split",
    "zero_split",
    "street",
    "trio",
    "corner",
    "basket",
    "line",
    "dozen",
    "column",
    "double_dozen",
    "double_column",
    "even_money",
    "announced",
    "special",
]
Outcome = Literal[
    "won",
    "lost",
    "halved",
    "imprisoned",
    "released",
    "surrendered",
    "stands",
    "returned",
    "forfeited",
    "rejected",
]
Reason = Literal[
    # Bet violations, in order of precedence.
    "UNKNOWN_POSITION",
    "NOT_ON_LAYOUT",
    "NOT_OFFERED",
    "STAKE_NOT_DIVISIBLE",
    "BETTING_CLOSED",
    "ABOVE_MAXIMUM",
    "BELOW_MINIMUM",
    # Request violations.
    "MALFORMED",
    "UNKNOWN_RULE_SET",
    "UNKNOWN_PAYOUT_TABLE",
    "INVALID_RULES",
    "PLAYER_EDGE",
    "RULES_CHANGED",
    "INVALID_SPIN",
    "INVALID_STAKE",
    "DUPLICATE_BET_ID",
    "INVALID_CARRIED",
    "TOO_LARGE",
]
Color = Literal["red", "black", "green"]
ZeroRule = Literal["lose", "half", "prison"]
PrisonOverflow = Literal["stay", "lose"]
PrisonWin = Literal["release", "pay"]
LateBets = Literal["forfeit", "return"]
Rounding = Literal["down", "refuse"]
OnInvalid = Literal["refuse", "return"]

KINDS: Final[tuple[Kind, ...]] = get_args(Kind)
# An announced bet is priced and limited through its chips' spots.
SPOT_KINDS: Final[tuple[Kind, ...]] = tuple(kind for kind in KINDS if kind != "announced")
INSIDE_KINDS: Final = frozenset[Kind](
    {"straight", "split", "zero_split", "street", "trio", "corner", "basket", "line", "announced"}
)
OUTCOMES: Final[tuple[Outcome, ...]] = get_args(Outcome)
REASONS: Final[tuple[Reason, ...]] = get_args(Reason)

NO_SPIN: Final = "no-spin"
VOID: Final = "void"
WITHOUT_A_POCKET: Final = (NO_SPIN, VOID)

TEST_CURRENCY: Final = "XTS"
"""ISO 4217 reserves this code for tests. As a round's tag `currency`, it keeps the round out of real sums."""
