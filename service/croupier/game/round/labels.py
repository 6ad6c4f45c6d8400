"""Checks the caller's own labels for a round: its id and its tags. Neither changes an amount."""

import re

from croupier.game.errors import RefusedError, member, refusal, too_long
from croupier.game.messages.requests import DrawSpinRequest, SettleSpinRequest
from croupier.game.messages.sizes import MAX_NAME_LENGTH, MAX_TAGS

TAG_KEY = re.compile(r"[a-z0-9_]{1,32}")


def check_labels(request: SettleSpinRequest | DrawSpinRequest) -> None:
    if request.round_id and len(request.round_id) > MAX_NAME_LENGTH:
        raise RefusedError([too_long("round_id", request.round_id)])
    if request.tags:
        _check_tags(request.tags)


def _check_tags(tags: dict[str, str]) -> None:
    if len(tags) > MAX_TAGS:
        message = f"A round has at most {MAX_TAGS} tags, and this has {len(tags):,}."
        raise refusal("tags", "MALFORMED", message)
    # The keys are sorted, because a protobuf map has no order and both doors must answer alike.
    for key in sorted(tags):
        if not TAG_KEY.fullmatch(key):
            raise refusal(member("tags", key), "MALFORMED", "A tag's key is 1 to 32 of a-z, 0-9 and _.")
        if not 1 <= len(tags[key]) <= MAX_NAME_LENGTH:
            message = f"A tag's value is 1 to {MAX_NAME_LENGTH} characters."
            raise refusal(member("tags", key), "MALFORMED", message)
