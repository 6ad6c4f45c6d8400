"""The rules digest. Callers store it, so its canonical form, given in docs/tables.md, never changes."""

from collections.abc import Container
from typing import TYPE_CHECKING

from croupier.game.messages.rules import RULE_NAMES, ResolvedRules
from croupier.game.table.felt_digest import digest_of, lines_of_coverage
from croupier.game.table.limits import WHOLE_SLIP, TableLimits
from croupier.game.table.odds_text import odds_text
from croupier.game.table.payouts import price_list

if TYPE_CHECKING:
    from croupier.game.table.compiled import CompiledTable

# Any other rule has a line only when it is off its default, so that adding one changes no digest.
_ALWAYS_STATED = ("zero_rule", "max_prison_depth", "prison_overflow", "prison_win", "late_bets", "rounding")
_DEFAULTS = ResolvedRules()


def lines_of_table(table: "CompiledTable") -> list[str]:
    """All but the limits' lines. A kind's price counts only if it has a spot on offer."""
    rules, payouts, prices = table.rule_set, table.payouts, price_list(table.payouts.prices)
    facts = {
        name: getattr(rules, name)
        for name in RULE_NAMES
        if name in _ALWAYS_STATED or getattr(rules, name) != getattr(_DEFAULTS, name)
    }
    facts |= {
        "zero_combinations": str(rules.zero_combinations).lower(),
        "announced": str("announced" in rules.offers).lower(),
        "max_boost": payouts.max_boost_text,
        "balls": None if rules.balls == 1 else rules.balls,
        "boosted_kinds": ",".join(sorted(table.boosted_kinds())) or None,
    }
    facts |= {f"pays.{kind}": prices.get(kind) for kind in table.kinds}
    facts |= {f"both.{kind}": odds_text(odds) for kind, odds in table.both_prices().items()}
    for spot, odds in table.own_prices.items():
        if spot in table.offered and odds != payouts.prices.get(spot.kind):
            facts[f"price.{spot.position}"] = odds_text(odds)
    if plan := payouts.boost_plan:
        facts["boost_counts"] = ",".join(f"{each.count}*{each.weight}" for each in plan.counts)
        facts["boost_odds"] = ",".join(f"{each.odds}*{each.weight}" for each in plan.odds)
    lines = [f"{key}={value}\n" for key, value in facts.items() if value is not None]
    return sorted(lines + lines_of_coverage(table.coverage))


def digest_of_table(lines: list[str], limits: TableLimits | None, kinds: Container[str]) -> str:
    """`kinds` are those with a spot on offer."""
    if limits is None:
        return digest_of(lines)
    return digest_of(
        [
            *lines,
            *[f"{name}={bound}\n" for name in WHOLE_SLIP if (bound := getattr(limits.stated, name))],
            *[f"min.{kind}={bound}\n" for kind, bound in limits.minima.items() if bound and kind in kinds],
            *[f"max.{kind}={bound}\n" for kind, bound in limits.maxima.items() if bound and kind in kinds],
        ]
    )
