"""The rules digest. Callers store it, so its canonical form, given in docs/tables.md, never changes."""

from msgspec.structs import asdict

from croupier.game.messages.rules import Play
from croupier.game.table.felt_digest import lines_of_felt
from croupier.game.table.limits import WHOLE_SLIP, TableLimits
from croupier.game.table.odds import odds_text
from croupier.game.table.terms import Terms

# Any other rule has a line only when it is off its default, so that adding one changes no digest.
_ALWAYS_STATED = ("zero_rule", "max_prison_depth", "prison_overflow", "prison_win", "late_bets", "rounding")


def lines_of_terms(terms: Terms) -> list[str]:
    """Prices count only for kinds with a spot on offer: any other can change nothing."""
    rules, prices = terms.rules, terms.payouts.price_list()
    facts = {
        name: value
        for name, value in asdict(terms.play).items()
        if name in _ALWAYS_STATED or value != getattr(Play(), name)
    }
    facts |= {
        "zero_combinations": str(rules.zero_combinations).lower(),
        "announced": str("announced" in rules.offers).lower(),
        "max_boost": terms.payouts.max_boost_text,
    }
    for zero, spots in terms.spared.items():
        facts[f"spares.{zero}"] = ",".join(sorted(spot.position for spot in spots))
    facts |= {f"pays.{kind}": prices.get(kind) for kind in terms.kinds}
    for spot, odds in terms.own_prices.items():
        if spot in terms.offered and odds != terms.payouts.prices.get(spot.kind):
            facts[f"price.{spot.position}"] = odds_text(odds)
    if plan := terms.payouts.boost_plan:
        facts["boost_counts"] = ",".join(f"{each.count}*{each.weight}" for each in plan.counts)
        facts["boost_odds"] = ",".join(f"{each.odds}*{each.weight}" for each in plan.odds)
    lines = [f"{key}={value}\n" for key, value in facts.items() if value is not None]
    return sorted(lines + lines_of_felt(terms.notation))


def lines_of_limits(limits: TableLimits, terms: Terms) -> list[str]:
    return [
        *[f"{name}={bound}\n" for name in WHOLE_SLIP if (bound := getattr(limits.stated, name))],
        *[f"min.{kind}={bound}\n" for kind, bound in limits.minima.items() if bound and kind in terms.kinds],
        *[f"max.{kind}={bound}\n" for kind, bound in limits.maxima.items() if bound and kind in terms.kinds],
    ]
