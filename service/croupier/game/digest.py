"""The rules digest. Callers store it, so its canonical form, given in docs/tables.md, never changes.

A rule added later joins the form only when it is off its default.
"""

from collections.abc import Collection
from hashlib import sha256

from croupier.api.vocabulary import Kind
from croupier.game.limits import TableLimits
from croupier.game.odds import odds_text
from croupier.game.rules import PayoutTable, RuleSet
from croupier.game.wheel import WHEELS


def rules_digest(
    rules: RuleSet, payouts: PayoutTable, limits: TableLimits | None, kinds: Collection[Kind]
) -> str:
    """`kinds` are those with a spot on offer: the price or limit of any other can change nothing."""
    facts: dict[str, object] = {
        "wheel": rules.wheel,
        "zero_combinations": str(rules.zero_combinations).lower(),
        "zero_rule": rules.zero_rule,
        "max_prison_depth": rules.max_prison_depth,
        "prison_overflow": rules.prison_overflow,
        "prison_win": rules.prison_win,
        "late_bets": rules.late_bets,
        "rounding": rules.rounding,
        "announced": str("announced" in rules.offers).lower(),
        "max_boost": payouts.max_boost_text,
    }
    facts |= {f"spares.{zero}": ",".join(sorted(rules.spared_by(zero))) for zero in WHEELS[rules.wheel].zeros}
    facts |= {f"pays.{kind}": odds_text(payouts.prices[kind]) for kind in kinds}
    if limits:
        facts["inside_min"] = limits.inside_min
        facts |= {f"min.{kind}": limits.minima.get(kind) for kind in kinds}
        facts |= {f"max.{kind}": limits.maxima.get(kind) for kind in kinds}
    lines = sorted(f"{key}={value}\n" for key, value in facts.items() if value is not None)
    return f"sha256:{sha256(''.join(lines).encode()).hexdigest()}"
