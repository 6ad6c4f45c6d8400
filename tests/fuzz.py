"""Coverage-guided fuzzing, for running at length after a change to a parser. It needs `pip install atheris`.

python -m tests.fuzz position|odds|json|protobuf -max_total_time=300
"""

import re
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["croupier"]):
    from croupier import SettleSpinRequest, load_catalog
    from croupier.engine import Engine
    from croupier.game.felt.notation import notation_for
    from croupier.game.felt.places import FeltSpot, Nowhere
    from croupier.game.felt.plan import WHEEL_NAMES, built_in_plan
    from croupier.game.table.payouts import odds_text, parse_odds
    from croupier.messages import json_codec, proto_codec
    from croupier.messages.errors import RefusedError

from tests.game.test_notation import SPELLINGS
from tests.server.test_omit_results import ROUND

ENGINE = Engine(load_catalog())
SEED = json_codec.decode(json_codec.encode(ROUND), SettleSpinRequest)
RANGES = {"1-18", "19-36", "1-12", "13-24", "25-36"}


def position(data):
    text = data.decode(errors="ignore")[:256]
    for notation in map(notation_for, map(built_in_plan, WHEEL_NAMES)):
        place = notation.read_position(text)
        if isinstance(place, Nowhere):
            assert len(place.message) < 1200
            continue
        assert notation.read_position(place.position) is place
        if not any(map(str.isalpha, text)) and text.strip() not in RANGES:
            assert isinstance(place, FeltSpot)
            assert sorted(re.findall(r"\d+", text)) == sorted(place.pockets), (
                "a list of pockets was corrected"
            )


def odds(data):
    text = data.decode(errors="ignore")
    with suppress(RefusedError):
        parsed = parse_odds(text, "")
        winnings, stake = map(int, text.split(":"))
        assert parsed * stake == winnings
        assert 1 <= min(winnings, stake) <= max(winnings, stake) <= 5000
        assert parse_odds(odds_text(parsed), "") == parsed


def settle(decode):
    def target(data):
        with suppress(RefusedError):
            answer = ENGINE.settle_spin(decode(data))
            assert answer.totals.held == sum(bet.stake for bet in answer.carried)
            assert proto_codec.encode(answer)

    return target


TARGETS = {
    "position": (position, [text.encode() for text in (*SPELLINGS, "neighbours-17-2", "complete-0")]),
    "odds": (odds, [b"35:1", b" 1 : 5000"]),
    "json": (
        settle(lambda data: json_codec.decode(data, SettleSpinRequest)),
        [json_codec.encode(SEED)],
    ),
    "protobuf": (
        settle(lambda data: proto_codec.decode(data, SettleSpinRequest)),
        [proto_codec.encode(SEED)],
    ),
}

if __name__ == "__main__":
    target, seeds = TARGETS[sys.argv.pop(1)]
    corpus = tempfile.mkdtemp(prefix="croupier-corpus-")
    for number, seed in enumerate(seeds):
        Path(corpus, str(number)).write_bytes(seed)
    atheris.Setup([*sys.argv, corpus], atheris.instrument_func(target))
    atheris.Fuzz()
