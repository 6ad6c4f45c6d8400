"""The rules digest. Callers store it, so its form, given in docs/reference/formats.md, never changes."""

from collections.abc import Collection, Container, Iterable, Mapping
from fractions import Fraction
from functools import lru_cache
from hashlib import sha256
from typing import NamedTuple

from croupier.game.felt.felt import Felt
from croupier.game.felt.names import folded, reading_of
from croupier.game.felt.notation import Notation, notation_for
from croupier.game.felt.places import Announced, FeltSpot
from croupier.game.felt.plan import WHEEL_NAMES, built_in_plan, items_of
from croupier.game.table.payouts import PayoutTable, odds_text, price_list
from croupier.game.table.rules import WHOLE_SLIP, RuleSet, TableLimits
from croupier.game.table.spin import Coverage
from croupier.messages.answers import RulesOfPlay
from croupier.messages.requests import RULE_NAMES
from croupier.messages.vocabulary import Kind

# Any other rule has a line only when it is off its default, so that adding one changes no digest.
_ALWAYS_STATED = ("zero_rule", "max_prison_depth", "prison_overflow", "prison_win", "late_bets", "rounding")
_DEFAULTS = RulesOfPlay()


class Offer(NamedTuple):
    """What a table offers. A price counts toward the digest only if some spot on offer pays it."""

    kinds: Collection[Kind]
    own_prices: Mapping[FeltSpot, Fraction]
    both_prices: Mapping[Kind, Fraction]
    boosted_kinds: Collection[Kind]


def lines_of_table(rules: RuleSet, payouts: PayoutTable, coverage: Coverage, offer: Offer) -> list[str]:
    """All of the digest's lines but those of the limits."""
    prices = price_list(payouts.prices)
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
        "boosted_kinds": ",".join(sorted(offer.boosted_kinds)) or None,
    }
    facts |= {f"pays.{kind}": prices.get(kind) for kind in offer.kinds}
    facts |= {f"both.{kind}": odds_text(odds) for kind, odds in offer.both_prices.items()}
    for spot, odds in offer.own_prices.items():
        if odds != payouts.prices.get(spot.kind):
            facts[f"price.{spot.position}"] = odds_text(odds)
    if plan := payouts.boost_plan:
        facts["boost_counts"] = ",".join(f"{each.count}*{each.weight}" for each in plan.counts)
        facts["boost_odds"] = ",".join(f"{each.odds}*{each.weight}" for each in plan.odds)
    lines = [f"{key}={value}\n" for key, value in facts.items() if value is not None]
    return sorted(lines + lines_of_coverage(coverage))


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


def digest_of(lines: Iterable[str]) -> str:
    return f"sha256:{sha256(''.join(sorted(lines)).encode()).hexdigest()}"


@lru_cache(256)
def lines_of_coverage(coverage: Coverage) -> list[str]:
    spares = {zero: sorted(spot.position for spot in spots) for zero, spots in coverage.spared.items()}
    lines = [f"spares.{zero}={','.join(positions)}\n" for zero, positions in spares.items()]
    return lines + _lines_of_felt(coverage.notation)


def _lines_of_felt(notation: Notation) -> list[str]:
    """A file that spells out a built-in wheel, with its felt and sectors, gets that wheel's digest."""
    geometry, names = _geometry(notation.felt), _names(notation)
    wheel = digest_of(geometry)
    for name in WHEEL_NAMES:
        plan = built_in_plan(name)
        if tuple(items_of(plan.wheel.clockwise, "")) == notation.felt.wheel.clockwise:
            built_in = notation_for(plan)
            if _geometry(built_in.felt) == geometry and _names(built_in) <= names:
                wheel, names = name, names - _names(built_in)
    return [f"wheel={wheel}\n", *([f"names={digest_of(names)}\n"] if names else [])]


def _geometry(felt: Felt) -> set[str]:
    wheel = felt.wheel
    return {
        f"clockwise={','.join(wheel.clockwise)}\n",
        *(f"color.{pocket}={color}\n" for pocket, color in wheel.colors.items()),
        *(f"cell.{c.position}={c.x},{c.y},{c.width},{c.height},{c.color or ''}\n" for c in felt.cells),
        *(f"rail.{'xy'[rail.axis]}={rail.at}\n" for rail in felt.geometry.rails),
        *(f"outside.{name}={spot.kind},{','.join(spot.pockets)}\n" for name, spot in felt.outside.items()),
        *(f"same_pocket.{name}=true\n" for name, spot in felt.outside.items() if spot.same_pocket),
    }


def _names(notation: Notation) -> set[str]:
    def as_read(alias: str) -> str:
        return folded(alias) if folded(alias) in notation.names.exact else reading_of(alias)

    def chips_of(bet: Announced) -> str:
        return ",".join(f"{spot.position}*{count}" for spot, count in bet.chips.items())

    return {
        *(f"alias.{as_read(alias)}={place.position}\n" for alias, place in notation.aliases.items()),
        *(f"named.{bet.position}={chips_of(bet)}\n" for bet in notation.names.named_bets),
    }
