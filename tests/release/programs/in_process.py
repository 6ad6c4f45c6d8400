"""Reads rounds, settles and validates them with Engine, and prints the answers."""

import json
import sys
from pathlib import Path

import msgspec

from croupier.engine import Engine
from croupier.game.catalog import load_catalog
from croupier_client import SettleSpinRequest, ValidateBetsRequest

engine = Engine(load_catalog(Path(sys.argv[1])))
rounds = msgspec.convert(json.load(sys.stdin), list[SettleSpinRequest])
slips = [ValidateBetsRequest(each.table, each.bets, each.carried, each.window) for each in rounds]
answers = {
    "SettleSpin": [engine.settle_spin(each) for each in rounds],
    "ValidateBets": [engine.validate_bets(each) for each in slips],
    "SettleBatch": [engine.settle_batch(rounds)],
    "ListCatalog": [engine.list_catalog()],
}
print(msgspec.json.encode(answers).decode())
