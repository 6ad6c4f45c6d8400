"""Settles one round again and again with the installed client, and prints rounds a second.

Its arguments are a URL and a number of seconds, and it reads the round and its payouts as JSON.
"""

import json
import sys
import time

from croupier_client import Bet, Client, SettleSpinRequest, Table

WARM_UP_CALLS = 5

url, seconds = sys.argv[1], float(sys.argv[2])
round_, payouts = json.load(sys.stdin)
table, bets = Table(**round_["table"]), [Bet(**bet) for bet in round_["bets"]]
request = SettleSpinRequest(table, round_["spin"], bets, round_id=round_["round_id"])

with Client(url, retries=0) as client:

    def settle():
        assert [result.payout for result in client.settle_spin(request).results] == payouts

    for _ in range(WARM_UP_CALLS):
        settle()
    calls, started = 0, time.perf_counter()
    while (taken := time.perf_counter() - started) < seconds:
        settle()
        calls += 1
print(calls / taken)
