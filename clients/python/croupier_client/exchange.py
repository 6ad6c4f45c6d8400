"""One call's encoding, checking and retries. It does no waiting, so that both clients can share it."""

import random
from typing import Generic

from msgspec import Struct

from croupier.messages.calls import AnswerT
from croupier_client.belonging import check_for
from croupier_client.codec import Codec
from croupier_client.errors import NoAnswerError

_FIRST_PAUSE = 0.2
_LONGEST_PAUSE = 5
_JITTER = 0.1
_LONGEST_RETRY_AFTER = 30


class Exchange(Generic[AnswerT]):
    def __init__(self, codec: Codec, request: Struct, shape: type[AnswerT], retries: int) -> None:
        self.data = codec.encode_request(request)
        self._check = check_for(request)
        self._codec = codec
        self._shape = shape
        self._retries = retries
        self._pause = _FIRST_PAUSE

    def answer_in(self, data: bytes) -> AnswerT:
        answer = self._codec.decode(data, self._shape)
        self._check(answer)
        return answer

    def pause_after(self, error: NoAnswerError) -> float:
        """The seconds to wait before the next attempt. Raises the error if there is to be none."""
        asked = error.retry_after or 0
        if self._retries <= 0 or asked > _LONGEST_RETRY_AFTER:
            raise error
        pause = max(self._pause, asked) + random.uniform(0, _JITTER)
        self._retries -= 1
        self._pause = min(2 * self._pause, _LONGEST_PAUSE)
        return pause
