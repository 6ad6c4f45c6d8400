"""The limits on the size of a request and of a table, and the refusals that name them."""

from typing import Final

from croupier.messages.errors import RefusedError, Violation, refusal, violation

MAX_REQUEST_BYTES: Final = 16 * 2**20
MAX_BETS: Final = 100_000
MAX_ROUNDS: Final = 1_000
MAX_NAME_LENGTH: Final = 128
MAX_POSITION_LENGTH: Final = 256
MAX_TAGS: Final = 8
MAX_REVISION: Final = 1_000
# JavaScript holds every whole number up to this one exactly.
MAX_EXACT_NUMBER: Final = 2**53 - 1

MAX_POCKETS: Final = 128
MAX_POCKETS_FOR_TWO_BALLS: Final = 64
MAX_SEGMENTS: Final = 1_000
MAX_SPOTS: Final = 2_000
MAX_OWN_NAMES: Final = 2_000
MAX_RULE_FILE_BYTES: Final = 4 * 2**20

# More values than any valid round holds, not counting its bets and its maps' entries.
MAX_VALUES_IN_A_ROUND: Final = 150
MAX_ENTRIES_IN_A_ROUND: Final = MAX_SPOTS + MAX_POCKETS + MAX_VALUES_IN_A_ROUND


class TooManyBetsError(RefusedError):
    """A limit on the whole request, so it refuses a batch and not merely one of its rounds."""


def too_long(field: str, text: str, most: int = MAX_NAME_LENGTH) -> Violation:
    return violation(field, "TOO_LARGE", f"This has {len(text):,} characters; the most is {most}.")


def request_too_large() -> RefusedError:
    message = f"A request is at most {MAX_REQUEST_BYTES // 2**20} MiB. Split the round by player."
    return refusal("", "TOO_LARGE", message)


def too_many_bets(field: str) -> RefusedError:
    message = (
        f"A request holds at most {MAX_BETS:,} bets, and an announced bet counts once for each of its spots. "
        "Split the round by player."
    )
    return TooManyBetsError([violation(field, "TOO_LARGE", message)])


def too_many_rounds() -> RefusedError:
    return refusal("rounds", "TOO_LARGE", f"A batch holds at most {MAX_ROUNDS:,} rounds.")


def too_many_values() -> RefusedError:
    message = f"The request holds more values than {MAX_BETS:,} bets in {MAX_ROUNDS:,} rounds can need."
    return refusal("", "TOO_LARGE", message)
