"""How large a request may be."""

from typing import Final

MAX_REQUEST_BYTES: Final = 16 * 2**20
MAX_BETS: Final = 100_000
MAX_ROUNDS: Final = 1_000
MAX_NAME_LENGTH: Final = 128
MAX_POSITION_LENGTH: Final = 256
# At the longest odds, 5000:1, this keeps every amount below 2**53 and so exact in JavaScript.
MAX_TOTAL_STAKE: Final = 10**12
MAX_VIOLATIONS: Final = 100
# Beyond its bets, a round with every override and limit holds fewer.
MAX_VALUES_IN_A_ROUND: Final = 150
