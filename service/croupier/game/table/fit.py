"""Refuses rules and prices that are each legal, but not together."""

from typing import TYPE_CHECKING

from croupier.game.errors import refusal
from croupier.game.messages.vocabulary import INSIDE_KINDS

if TYPE_CHECKING:
    from croupier.game.table.compiled import CompiledTable


def check_fit(table: "CompiledTable", rules_path: str, prices_path: str) -> None:
    """This needs no wager, so it runs before any is made."""
    _check_own_prices(table, prices_path)
    _check_spares(table, rules_path)
    _check_balls(table, rules_path, prices_path)


def check_prices_for_both(table: "CompiledTable", path: str) -> None:
    for wager in table.representatives:
        usual, both = wager.prices
        if usual and both and both < usual:
            message = (
                f"One ball would pay {wager.pays} on the {wager.spot.kind} {wager.spot.position}, "
                f"and both only {wager.pays_both}. The price for both may not be the shorter."
            )
            raise refusal(f"{path}.both_payouts.{wager.spot.kind}", "INVALID_RULES", message)


def _check_own_prices(table: "CompiledTable", path: str) -> None:
    most = table.payouts.max_boost
    for spot, odds in table.own_prices.items():
        if most and spot.kind == "straight" and odds > most:
            message = f"The straight-up odds are above max_boost, {table.payouts.max_boost_text}."
            raise refusal(f"{path}.position_payouts.{spot.position}", "INVALID_RULES", message)


def _check_spares(table: "CompiledTable", path: str) -> None:
    for spot, (zero, *_) in table.coverage.sparing.items():
        if table.rule_set.zero_rule == "prison" and spot.kind != "even_money":
            message = f"Only even-money bets can be imprisoned, and {zero} spares {spot.position}."
            raise refusal(f"{path}.zero_rule", "INVALID_RULES", message)
        if spot.kind in INSIDE_KINDS and "announced" in table.rule_set.offers:
            message = f"Announced bets cannot be offered, as {zero} spares the inside spot {spot.position}."
            raise refusal(f"{path}.offers.announced", "INVALID_RULES", message)


def _check_balls(table: "CompiledTable", rules_path: str, prices_path: str) -> None:
    if table.rule_set.balls == 1:
        if table.payouts.both_prices:
            message = (
                f"{table.payouts.name} has a price for both balls, which needs a rule set with balls = 2."
            )
            raise refusal(f"{prices_path}.both_payouts", "INVALID_RULES", message)
    elif table.rule_set.zero_rule != "lose":
        raise refusal(f"{rules_path}.zero_rule", "INVALID_RULES", "With two balls, the zero_rule is lose.")
    elif table.payouts.max_boost:
        message = "Two balls take no boosts, so the payout table and the request may have no max_boost."
        raise refusal(f"{prices_path}.max_boost", "INVALID_RULES", message)
