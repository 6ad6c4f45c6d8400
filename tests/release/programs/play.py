"""Plays with the installed client on every table that a server lists, and prints what it played on."""

import asyncio
import json
import sys

from croupier_client import (
    AsyncClient,
    Bet,
    Client,
    Limits,
    RefusedError,
    SettleSpinRequest,
    Table,
    ValidateBetsRequest,
)


def play(client, table):
    described = client.describe_table(table)
    pockets = [each.pocket for each in described.wheel]
    assert client.draw_spin(table).spin in pockets
    stake = 10 if described.limits else 4200  # Every price in the rule files pays 4,200 in whole units.
    bets = [Bet(spot.position, "ann", spot.position, stake) for spot in described.spots]
    validated = client.validate_bets(ValidateBetsRequest(table, bets))
    assert validated.valid or described.limits
    bets = [bet for bet, check in zip(bets, validated.checks, strict=True) if not check.violation]
    assert validated.rules_digest == described.rules_digest
    settled = client.settle_spin(SettleSpinRequest(table, pockets[0], bets))
    covering = {spot.position for spot in described.spots if pockets[0] in spot.pockets}
    assert [each.outcome == "won" for each in settled.results] == [bet.id in covering for bet in bets]
    standing = client.settle_spin(SettleSpinRequest(table, "no-spin", bets[-8:], settled.carried))
    following = SettleSpinRequest(table, pockets[1], None, standing.carried)
    (batched,) = client.settle_batch([following])
    assert list(client.settle_stream([following])) == [batched]
    assert batched.settlement.totals.carried_in == standing.totals.held


def refused(client):
    try:
        client.settle_spin(SettleSpinRequest(Table("french"), "17", [Bet(position="3-4", stake=1)]))
    except RefusedError as error:
        return [[each.field, each.reason] for each in error.violations]


async def awaited(url):
    async with AsyncClient(url) as client:
        round_ = SettleSpinRequest(Table("french"), "17", [Bet(position="17", stake=1)])
        return (await client.settle_spin(round_)).totals.payout


with Client(sys.argv[1], retries=0) as client:
    catalog = client.list_catalog()
    tables = [Table(each.name, allow_player_edge=True) for each in catalog.rule_sets]
    # A payout table may price spots that only its own felt has.
    felts = {each.payout_table: each.name for each in catalog.rule_sets}
    tables += [
        Table(felts.get(each.name, "european"), each.name, allow_player_edge=True)
        for each in catalog.payout_tables
    ]
    for table in [*tables, Table("en-prison", limits=Limits(1, 5000))]:
        try:
            play(client, table)
        except Exception as error:
            error.add_note(f"On {table}")
            raise
    report = {
        "rule_sets": [table.rule_set for table in tables if not table.payout_table],
        "payout_tables": [table.payout_table for table in tables if table.payout_table],
        "refused": refused(client),
        "awaited": asyncio.run(awaited(sys.argv[1])),
    }
print(json.dumps(report))
