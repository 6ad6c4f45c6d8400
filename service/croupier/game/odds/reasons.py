"""Says in words why a spin gave a stake on one spot its fate."""

from fractions import Fraction

from croupier.game.table.fates import Fate
from croupier.game.table.odds_text import odds_text
from croupier.game.table.spin import Spin
from croupier.game.table.wager import Wager


def reason_for(wager: Wager, spin: Spin, fate: Fate, stake: int, depth: int) -> str:
    """The spin has a pocket, and `depth` is the bet's before it."""
    landing = wager.landing(spin)
    covers = f"It covers {' and '.join(pocket for pocket in spin.pockets if pocket in wager.spot.pockets)}"
    if fate.outcome == "won":
        winnings = f"{fate.winnings(stake)}{rounding_of(stake * fate.exact_return)}"
        comes_back = "no stake comes back" if fate.is_free else "the stake comes back"
        return f"{covers}: {stake} at {odds_paid(wager, spin, fate)} wins {winnings}, and {comes_back}."
    if wager.needs_both:
        return (
            f"It needs both balls {'in one of its pockets together' if wager.spot.same_pocket else 'on it'}."
        )
    if landing == "covered":
        effect = f"it rises to depth {fate.prison_depth}" if fate.held else "its stake is released"
        return f"{covers}, so {effect}."
    if landing == "spared" and depth:
        if fate.prison_depth > depth:
            return f"{spin.text} sends it to depth {fate.prison_depth}."
        return f"{spin.text} can send it no deeper, and prison_overflow is {wager.rule_set.prison_overflow}."
    if fate.outcome == "halved":
        return f"{spin.text} spares it: half comes back{rounding_of(stake * fate.exact_return)}."
    if fate.held:
        return f"{spin.text} spares it: it is held in prison."
    return f"It does not cover {' or '.join(dict.fromkeys(spin.pockets))}."


def odds_paid(wager: Wager, spin: Spin, won: Fate) -> str:
    """The odds of a win, and where they come from if they are not the spot's usual ones."""
    if wager.landing(spin) == "covered twice":
        return f"{won.pays} (for both balls)"
    if spin.boost is None or won.pays == wager.pays:
        return f"{won.pays}"
    boost = f"the boost of {odds_text(spin.boost)}"
    return boost if len(wager.spot.pockets) == 1 else f"{won.pays} (its share of {boost})"


def rounding_of(exact: Fraction) -> str:
    return "" if exact.denominator == 1 else " (rounded down)"
