"""A round at an `OwnGame`, worked out a second time from the manual's words, with no thought for speed."""

from collections import Counter
from fractions import Fraction

from tests.support.own_games import INSIDE, odds_text


def chips_of(game, position):
    """How many chips a position puts on each spot."""
    if position in game.felt.spots:
        return {position: 1}
    if position in game.named_bets:
        return Counter(game.named_bets[position])
    _, pocket, reach = position.split("-")
    wheel = game.felt.clockwise
    steps = range(-int(reach), int(reach) + 1)
    return {wheel[(wheel.index(pocket) + step) % len(wheel)]: 1 for step in steps}


def shares_of(game, bet):
    chips = chips_of(game, bet["position"])
    return {spot: Fraction(bet["stake"] * count, sum(chips.values())) for spot, count in chips.items()}


def violations(game, limits, bets, carried, is_open=False):
    """Each bet's reason, or None. A bet is late if it was placed at 1."""
    reasons = [_fault(game, limits, bet) for bet in bets]

    def counted(player, upto):
        new = [bet for bet, reason in zip(bets[:upto], reasons, strict=False) if not reason]
        return [bet for bet in carried + new if bet["player"] == player]

    def on_spot(slip, spot):
        return sum(shares_of(game, bet).get(spot, 0) for bet in slip)

    def total(slip):
        return sum(bet["stake"] for bet in slip)

    def is_inside(bet):
        return bet["position"] not in game.felt.spots or game.felt.spots[bet["position"]][0] in INSIDE

    def is_above(bet, slip):
        spots = shares_of(game, bet)
        is_too_much = any(on_spot(slip, spot) > _bound(game, limits, spot, "max", 2**63) for spot in spots)
        return is_too_much or total(slip) > limits.get("total_max", 2**63)

    def is_short(bet, slip):
        if is_inside(bet) and total(filter(is_inside, slip)) < limits.get("inside_min", 0):
            return True
        return any(
            on_spot(slip, spot) < _bound(game, limits, spot, "min", 0) for spot in shares_of(game, bet)
        )

    def is_short_in_all(_, slip):
        return total(slip) < limits.get("total_min", 0)

    for index, bet in enumerate(bets):
        if not reasons[index] and is_above(bet, counted(bet["player"], index + 1)):
            reasons[index] = "ABOVE_MAXIMUM"
    for test in () if is_open else (is_short, is_short_in_all):
        reasons = [
            reason or ("BELOW_MINIMUM" if test(bet, counted(bet["player"], None)) else None)
            for bet, reason in zip(bets, reasons, strict=True)
        ]
    return reasons


def _fault(game, limits, bet):
    if bet["position"] == "nowhere":
        return "UNKNOWN_POSITION"
    if bet["position"] not in game.felt.spots and not game.offers_announced:
        return "NOT_OFFERED"
    whole = [Fraction(bet["stake"], sum(chips_of(game, bet["position"]).values()) * limits.get("step", 1))]
    for spot, share in shares_of(game, bet).items() if game.rounding == "refuse" else ():
        whole.append(share * game.odds(spot))
        if game.zero_rule == "half" and any(spot in spared for spared in game.spares.values()):
            whole.append(share / 2)
    if any(amount.denominator != 1 for amount in whole):
        return "STAKE_NOT_DIVISIBLE"
    return "BETTING_CLOSED" if bet["placed_at_ms"] else None


def _bound(game, limits, spot, name, default):
    kind, by_kind = game.felt.spots[spot][0], limits.get("by_kind", {})
    fallback = {"zero_split": "split", "trio": "street"}.get(kind)
    return ({name: default} | limits | by_kind.get(fallback, {}) | by_kind.get(kind, {}))[name]


def results(game, limits, bets, reasons, carried, spin, boost=None):
    """Those of the carried bets, and then those of the new ones."""
    room = {bet["player"]: limits.get("max_win", 2**63) for bet in carried + bets}
    settled = []
    for bet, reason in zip(carried + bets, [None] * len(carried) + reasons, strict=True):
        result = _uncapped(game, bet, reason, spin, boost)
        for part in result.get("chips", [result]) if result["outcome"] == "won" else ():
            winnings = max(0, part["payout"] - (0 if bet.get("free") else part["stake"]))
            cut = max(0, winnings - room[bet["player"]])
            room[bet["player"]] -= winnings - cut
            result["capped"] += cut
            result["payout"] -= cut
            if part is not result:
                part["payout"] -= cut
        settled.append(result)
    return settled


def _uncapped(game, bet, reason, spin, boost):
    position, stake, free = bet["position"], bet["stake"], bet.get("free", False)
    depth, own = bet.get("prison_depth", 0), 0 if free else stake

    def result(outcome, payout=0, depth=None, **more):
        held = 0 if depth is None else stake
        fields = {"outcome": outcome, "payout": payout, "held": held, "depth": depth, "capped": 0, **more}
        return {"player": bet["player"], "position": position, "stake": stake, "free": free, **fields}

    def odds(spot):
        return boost if boost and spot == spin else game.odds(spot)

    def paid(spot, share):
        return int(share * odds(spot) + (0 if free else share)) if spin in game.felt.spots[spot][1] else 0

    if spin == "void" and not depth:
        return result("returned", own)
    if reason == "BETTING_CLOSED":
        return result("forfeited") if game.late_bets == "forfeit" else result("returned", own)
    if reason:
        return result("rejected", own)
    if spin in ("no-spin", "void"):
        return result("returned") if free else result("stands", depth=depth)
    if position not in game.felt.spots:
        shares = shares_of(game, bet)
        chips = [
            {"position": s, "stake": int(share), "payout": paid(s, share)} for s, share in shares.items()
        ]
        is_won = any(spin in game.felt.spots[spot][1] for spot in shares)
        return result("won" if is_won else "lost", sum(chip["payout"] for chip in chips), chips=chips)
    if spin in game.felt.spots[position][1]:
        if depth > 1:
            return result("imprisoned", depth=depth - 1)
        if depth and game.prison_win == "release":
            return result("released", stake)
        return result("won", paid(position, stake), pays=odds_text(odds(position)))
    if free or game.zero_rule == "lose" or position not in game.spares.get(spin, ()):
        return result("lost")
    if game.zero_rule == "half":
        return result("halved", stake // 2)
    return result("imprisoned", depth=min(depth + 1, game.deepest))


def totals(old, new):
    used_up = [each for each in new if each["free"] and each["outcome"] in ("won", "lost", "forfeited")]
    sums = {name: sum(each[name] for each in old + new) for name in ("payout", "held", "capped")}
    sums["stake"] = sum(each["stake"] for each in new if not each["free"])
    sums["carried_in"] = sum(each["stake"] for each in old)
    sums["free_stake"] = sum(each["stake"] for each in used_up)
    return {name: amount for name, amount in sums.items() if amount or name not in ("free_stake", "capped")}
