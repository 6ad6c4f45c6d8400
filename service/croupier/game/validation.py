"""Says before the spin whether bets can be accepted, and what they could cost the house."""

from collections import Counter
from collections.abc import Iterable

from croupier.api.answers import Check, Exposure, ValidateBetsResponse
from croupier.api.errors import violation
from croupier.api.requests import ValidateBetsRequest
from croupier.game.fates import WITHOUT_A_POCKET
from croupier.game.layout import read_layout
from croupier.game.table import CompiledTable
from croupier.game.wagers import Wager, boosted

_CLOSED = "The bet was placed before betting opened, or after it closed."


def validate(table: CompiledTable, request: ValidateBetsRequest) -> ValidateBetsResponse:
    layout = read_layout(table, request, may_surrender=True)
    violations = layout.violations | {
        index: violation(f"bets[{index}].placed_at_ms", "BETTING_CLOSED", _CLOSED) for index in layout.late
    }
    max_boost = table.payouts.max_boost
    bets = list(zip(boosted(layout.wagers, max_boost), (bet.stake for bet in layout.bets), strict=True))
    at_risk = Counter(bet for index, bet in enumerate(bets) if index not in violations)
    at_risk.update(
        zip(boosted(layout.carried_wagers, max_boost), (bet.stake for bet in layout.carried), strict=True)
    )

    exposure = dict.fromkeys(table.wheel.pockets, 0)
    max_payouts = {}
    for (wager, stake), copies in at_risk.items():
        payouts = _payouts_by_pocket(wager.shares(stake))
        max_payouts[wager, stake] = max(payouts.values())
        for pocket, payout in payouts.items():
            exposure[pocket] += payout * copies

    checks = [
        Check(
            id=bet.id or "",
            position=wager.position,
            max_payout=0 if index in violations else max_payouts[wager, stake],
            kind=wager.kind,
            violation=violations.get(index),
        )
        for index, (bet, (wager, stake)) in enumerate(zip(layout.bets, bets, strict=True))
    ]
    return ValidateBetsResponse(
        valid=not violations,
        rules_digest=table.digest,
        checks=checks,
        exposure=[Exposure(pocket, payout) for pocket, payout in exposure.items()],
    )


def _payouts_by_pocket(shares: Iterable[tuple[Wager, int]]) -> dict[str, int]:
    payouts: dict[str, int] = {}
    for spot, share in shares:
        for spin, fate in spot.fates.items():
            if spin not in WITHOUT_A_POCKET:
                payouts[spin] = payouts.get(spin, 0) + fate.payout(share)
    return payouts
