"""Run as `forking.py URL STYLE BEFORE`: uses a client, forks, and prints how each process then fared."""

import asyncio
import gc
import os
import signal
import sys

from croupier_client import AsyncClient, Bet, Client, CroupierError, SettleSpinRequest, Table

url, style, before = sys.argv[1:]
loop = asyncio.new_event_loop()


def new_client():
    return (Client if style == "sync" else AsyncClient)(url, timeout=20, retries=0)


def finished(result):
    return result if style == "sync" else loop.run_until_complete(result)


def round_of(stake):
    """Only the amounts differ, so that the client's own check cannot tell one answer from another."""
    return SettleSpinRequest(Table("european"), "17", [Bet(position="17", stake=stake)])


def report(name, stakes):
    try:
        payouts = [finished(client.settle_spin(round_of(stake))).totals.payout for stake in stakes]
        outcome = "right" if payouts == [36 * stake for stake in stakes] else "wrong"
    except CroupierError as error:
        outcome = type(error).__name__
    os.write(1, f"{name}:{outcome}\n".encode())


client = new_client()
if before != "unused":
    finished(client.settle_spin(round_of(1)))
if before == "streaming":
    stream = client.settle_stream([round_of(1), round_of(2)])
    next(stream)

children = []
for number in range(1, 4):
    if child := os.fork():
        children.append(child)
        continue
    signal.alarm(60)
    parents_loop, loop = loop, asyncio.new_event_loop()
    if number == 3:
        client = new_client()
        gc.collect()
    report("child", range(100 * number, 100 * number + 40))
    finished(client.close())
    if before == "streaming":
        stream.close()
    os._exit(0)

report("parent", range(1, 41))
assert [os.waitpid(child, 0)[1] for child in children] == [0, 0, 0]
report("parent", [1])
if before == "streaming":
    assert [result.settlement.totals.payout for result in stream] == [72]
finished(client.close())
