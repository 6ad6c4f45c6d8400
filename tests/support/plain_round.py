"""A round at a `Game`, worked out a second time from the written rules, with no thought for speed."""

from collections import defaultdict
from fractions import Fraction

from tests.support.plain_table import INSIDE, odds_text


class PlainRound:
    """Bets have canonical positions and a `player`. One is late if it was placed at 1."""

    def __init__(self, game, bets, carried=(), is_open=False):
        self.game, self.bets, self.carried = game, bets, list(carried)
        self._chips = {bet["position"]: game.chips(bet["position"]) for bet in [*bets, *carried]}
        self.reasons = [self._fault_of(bet) for bet in bets]
        """Each new bet's violation, or None."""
        self._apply_maxima()
        if not is_open:
            self._apply_minimum(self._is_short)
            self._apply_minimum(lambda _, slip: _total(slip) < game.limits.get("total_min", 0))

    def _shares(self, bet):
        """The bet's stake on each spot."""
        chips = self._chips[bet["position"]]
        return {spot: bet["stake"] // sum(chips.values()) * count for spot, count in chips.items()}

    def _kind(self, bet):
        if bet["position"] in self.game.layout.spots:
            return self.game.layout.spots[bet["position"]][0]
        return "announced" if self._chips[bet["position"]] else None

    def _fault_of(self, bet):
        game, chips = self.game, self._chips[bet["position"]]
        if not chips:
            return "UNKNOWN_POSITION"
        if not (game.is_offered(self._kind(bet)) and chips.keys() <= game.spots.keys()):
            return "NOT_OFFERED"
        whole = [Fraction(bet["stake"], sum(chips.values()) * game.limits.get("step", 1))]
        for spot, share in self._shares(bet).items() if game.rounding == "refuse" else ():
            whole += [share * odds for odds in game.prices[spot] if odds]
            if game.zero_rule == "half" and game.can_be_spared(spot):
                whole.append(Fraction(share, 2))
        if any(amount.denominator != 1 for amount in whole):
            return "STAKE_NOT_DIVISIBLE"
        return "BETTING_CLOSED" if bet.get("placed_at_ms") else None

    def _on_each_spot(self, bet, slip, name):
        """For each of the bet's spots that has this bound, the slip's total there and the bound."""
        for spot in self._chips[bet["position"]]:
            if bound := self.game.bound(self.game.spots[spot][0], name):
                yield sum(self._shares(each).get(spot, 0) for each in slip), bound

    def _apply_maxima(self):
        slips = _by_player(self.carried)
        for index, bet in enumerate(self.bets):
            if self.reasons[index]:
                continue
            slip = [*slips[bet["player"]], bet]
            totals = [
                *self._on_each_spot(bet, slip, "max"),
                (_total(slip), self.game.limits.get("total_max")),
            ]
            if any(bound and total > bound for total, bound in totals):
                self.reasons[index] = "ABOVE_MAXIMUM"
            else:
                slips[bet["player"]] = slip

    def _is_short(self, bet, slip):
        inside = [each for each in slip if self._kind(each) in (*INSIDE, "announced")]
        if bet in inside and _total(inside) < self.game.limits.get("inside_min", 0):
            return True
        return any(total < bound for total, bound in self._on_each_spot(bet, slip, "min"))

    def _apply_minimum(self, is_short):
        slips = _by_player(self._counted())
        self.reasons = [
            reason or ("BELOW_MINIMUM" if is_short(bet, slips[bet["player"]]) else None)
            for bet, reason in zip(self.bets, self.reasons, strict=True)
        ]

    def _counted(self):
        return self.carried + [bet for bet, reason in zip(self.bets, self.reasons, strict=True) if not reason]

    def settlement(self, spin, boost=None):
        """The answer, but for the table's names and digest. `boost` is that of the pocket that came up."""
        played = [(bet, None) for bet in self.carried] + list(zip(self.bets, self.reasons, strict=True))
        results = [self._result(bet, reason, spin, boost) for bet, reason in played]
        _cap(results, self.game.limits.get("max_win"))
        carried = [
            {key: each[key] for key in ("id", "player", "position", "stake")} | {"prison_depth": depth}
            for each in results
            if (depth := each.pop("depth", None)) is not None
        ]
        old, new = results[: len(self.carried)], results[len(self.carried) :]
        old_of, new_of = _by_player(old), _by_player(new)
        color = {"color": self.game.layout.color_of(spin)} if spin in self.game.pockets else {}
        return color | {
            "spin": spin,
            "results": new,
            "carried_results": old,
            "players": [{"player": each} | _totals(old_of[each], new_of[each]) for each in new_of | old_of],
            "totals": _totals(old, new),
            "carried": carried,
        }

    def _result(self, bet, reason, spin, boost):
        position, stake, free = bet["position"], bet["stake"], bet.get("free", False)
        depth, own, kind = bet.get("prison_depth", 0), 0 if free else stake, self._kind(bet)

        def result(outcome, payout=0, **more):
            fields = {"id": "", "player": bet["player"], "position": position, "stake": stake}
            fields |= {"outcome": outcome, "payout": payout, "held": stake if "depth" in more else 0}
            return fields | more | ({"kind": kind} if kind else {}) | ({"free": True} if free else {})

        def paid(spot, share):
            odds = self.game.winning_odds(spot, spin, boost)
            return int(share * odds) + (0 if free else share) if odds else 0

        if spin == "void" and not depth:
            return result("returned", own)
        if reason == "BETTING_CLOSED":
            return result("forfeited") if self.game.late_bets == "forfeit" else result("returned", own)
        if reason:
            return result("rejected", own, violation=reason)
        if bet.get("surrender"):
            return result("surrendered", stake // 2**depth)
        if spin in ("no-spin", "void"):
            return result("returned") if free else result("stands", depth=depth)
        if kind == "announced":
            shares = self._shares(bet)
            chips = [{"position": spot, "stake": n, "payout": paid(spot, n)} for spot, n in shares.items()]
            is_won = any(self.game.winning_odds(spot, spin, boost) for spot in shares)
            return result("won" if is_won else "lost", sum(chip["payout"] for chip in chips), chips=chips)
        outcome, share, held_at = self.game.fate(position, spin, depth, boost)
        if outcome == "won":
            return result("won", paid(position, stake), pays=odds_text(share - 1))
        if free:
            return result("lost")
        return result(outcome, depth=held_at) if held_at else result(outcome, int(stake * share))

    def validation(self):
        """The answer, but for the digest."""
        game, max_win = self.game, self.game.limits.get("max_win")

        def payout(bets, spin, cap):
            results = [self._result(bet, None, spin, game.max_boost) for bet in bets]
            _cap(results, cap)
            return sum(result["payout"] for result in results)

        checks = []
        for bet, reason in zip(self.bets, self.reasons, strict=True):
            most = 0 if reason else max(payout([bet], spin, max_win) for spin in game.spins)
            optional = {"kind": self._kind(bet), "violation": reason}
            check = {"id": "", "position": bet["position"], "max_payout": most}
            checks.append(check | {key: value for key, value in optional.items() if value})
        counted, exposure = self._counted(), dict.fromkeys(game.pockets, 0)
        for spin in game.spins:
            total = payout(counted, spin, max_win if game.balls == 1 else None)
            for pocket in spin.split("+"):
                exposure[pocket] = max(exposure[pocket], total)
        return {
            "valid": not any(self.reasons),
            "checks": checks,
            "exposure": [{"pocket": pocket, "payout": total} for pocket, total in exposure.items()],
        }


def gain_in(totals):
    """The house's."""
    return totals["stake"] + totals["carried_in"] - totals["payout"] - totals["held"]


def _total(bets):
    return sum(bet["stake"] for bet in bets)


def _by_player(bets):
    slips = defaultdict(list)
    for bet in bets:
        slips[bet["player"]].append(bet)
    return slips


def _cap(results, max_win):
    room = defaultdict(lambda: max_win)
    for result in results if max_win else ():
        for part in result.get("chips", [result]) if result["outcome"] == "won" else ():
            winnings = max(0, part["payout"] - (0 if result.get("free") else part["stake"]))
            cut = max(0, winnings - room[result["player"]])
            room[result["player"]] -= winnings - cut
            if cut:
                result["capped"] = result.get("capped", 0) + cut
                result["payout"] -= cut
                if part is not result:
                    part["payout"] -= cut


def _totals(old, new):
    totals = {"stake": 0, "carried_in": _total(old), "payout": 0, "held": 0}
    for each in old + new:
        totals["payout"] += each["payout"]
        totals["held"] += each["held"]
        if "capped" in each:
            totals["capped"] = totals.get("capped", 0) + each["capped"]
    for each in new:
        if "free" not in each:
            totals["stake"] += each["stake"]
        elif each["outcome"] in ("won", "lost", "forfeited"):
            totals["free_stake"] = totals.get("free_stake", 0) + each["stake"]
    return totals
