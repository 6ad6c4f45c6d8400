"""The rules digest. Callers store it, so its canonical form, given in docs/tables.md, never changes."""

from hashlib import sha256

from msgspec.structs import asdict

from croupier.game.messages.rules import Play
from croupier.game.table.limits import TableLimits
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
        "wheel": rules.wheel,
        "zero_combinations": str(rules.zero_combinations).lower(),
        "announced": str("announced" in rules.offers).lower(),
        "max_boost": terms.payouts.max_boost_text,
    }
    for zero, spots in terms.spared.items():
        facts[f"spares.{zero}"] = ",".join(sorted(spot.position for spot in spots))
    facts |= {f"pays.{kind}": prices[kind] for kind in terms.kinds}
    return sorted(f"{key}={value}\n" for key, value in facts.items() if value is not None)


def lines_of_limits(limits: TableLimits, terms: Terms) -> list[str]:
    whole_slip = (name for name in limits.stated.__struct_fields__ if name not in ("min", "max", "by_kind"))
    return [
        *(f"{name}={bound}\n" for name in whole_slip if (bound := getattr(limits.stated, name))),
        *[f"min.{kind}={bound}\n" for kind, bound in limits.minima.items() if bound and kind in terms.kinds],
        *[f"max.{kind}={bound}\n" for kind, bound in limits.maxima.items() if bound and kind in terms.kinds],
    ]


def digest_of(lines: list[str]) -> str:
    return f"sha256:{sha256(''.join(sorted(lines)).encode()).hexdigest()}"
