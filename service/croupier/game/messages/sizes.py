"""The limits on the size of a request and of a table."""

from typing import Final

MAX_REQUEST_BYTES: Final = 16 * 2**20
MAX_BETS: Final = 100_000
MAX_ROUNDS: Final = 1_000
MAX_NAME_LENGTH: Final = 128
MAX_POSITION_LENGTH: Final = 256
MAX_TAGS: Final = 8
MAX_VIOLATIONS: Final = 100
# JavaScript holds every whole number up to this one exactly.
MAX_EXACT_NUMBER: Final = 2**53 - 1

MAX_POCKETS: Final = 128
MAX_POCKETS_FOR_TWO_BALLS: Final = 64
MAX_SEGMENTS: Final = 1_000
MAX_SPOTS: Final = 2_000
MAX_OWN_NAMES: Final = 2_000
MAX_RULE_FILE_BYTES: Final = 4 * 2**20

# Beyond its bets and its maps' entries, a round with every override and limit holds fewer.
MAX_VALUES_IN_A_ROUND: Final = 150
MAX_ENTRIES_IN_A_ROUND: Final = MAX_SPOTS + MAX_POCKETS + MAX_VALUES_IN_A_ROUND
