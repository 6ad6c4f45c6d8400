"""Seeded bets that a table's limits allow."""

import math
from collections import Counter
from itertools import accumulate
from random import Random
from typing import NamedTuple

from croupier.messages.answers import Spot
from croupier.messages.requests import Bet, Bounds, CarriedBet, Limits
from croupier.messages.vocabulary import INSIDE_KINDS
from croupier_client.load.referee import Position, Referee, odds_of

_BETS_PER_PLAYER = 10
_CHIPS = (10, 10, 50, 50, 100, 100, 100, 500, 2500)
_POPULARITY = {
    "straight": 35,
    "even_money": 20,
    "split": 15,
    "corner": 8,
    "dozen": 8,
    "column": 5,
    "announced": 4,
}
_SHARE_IN_PRISON = 0.2
_ATTEMPTS = 64
_BORROWS_LIMITS_FROM = {"zero_split": "split", "trio": "street"}


class Slip(NamedTuple):
    bets: list[Bet]
    carried: list[CarriedBet]


class _Choice(NamedTuple):
    """A position, and the values that each of its chips may have: multiples of `grain`, from `least`."""

    name: str
    position: Position
    grain: int
    least: int


class SlipMaker:
    def __init__(self, referee: Referee, dice: Random) -> None:
        self._referee, self._table, self._dice = referee, referee.table, dice
        self._limits = referee.table.limits or Limits()
        choices = (self._choice(*each) for each in referee.positions.items())
        self._choices = [each for each in choices if each.least <= self._most(each.position, Counter())]
        if not self._choices:
            raise ValueError("This table offers no bet that its limits allow and that pays whole amounts.")
        sizes = Counter(each.position.kind for each in self._choices)
        kinds = (each.position.kind for each in self._choices)
        self._weights = list(accumulate(_POPULARITY.get(kind, 2) / sizes[kind] for kind in kinds))

    def make(self, size: int, most_spots: int) -> Slip:
        """`size` bets, carried ones included, on no more than `most_spots` spots in all."""
        slip, made, player = Slip([], []), 0, 0
        room_for_each = self._table.max_total_stake // size
        while (left := size - made) > 0:
            wanted = left if left < 2 * _BETS_PER_PLAYER else _BETS_PER_PLAYER
            for choice, stake in self._one_players(wanted, room_for_each, most_spots - size):
                names = f"bet-{made}", f"player-{player}", choice.name
                if self._is_imprisoned(choice):
                    depth = self._dice.randint(1, self._table.rules.max_prison_depth)
                    slip.carried.append(CarriedBet(*names, stake, depth))
                else:
                    slip.bets.append(Bet(*names, stake))
                made += 1
                most_spots -= len(choice.position.chips) - 1
            player += 1
        return slip

    def _is_imprisoned(self, choice: _Choice) -> bool:
        can_be = self._table.rules.zero_rule == "prison" and self._referee.sparing[choice.name]
        return bool(can_be) and self._dice.random() < _SHARE_IN_PRISON

    def _one_players(self, size: int, room_for_each: int, spare_spots: int) -> list[tuple[_Choice, int]]:
        """Up to `size` bets. Stakes double with each attempt, until the player's sums reach the minima."""
        for attempt in range(_ATTEMPTS):
            bets = self._under_the_maxima(size, room_for_each, spare_spots, 2**attempt)
            inside = sum(stake for choice, stake in bets if choice.position.kind in INSIDE_KINDS)
            if sum(stake for _, stake in bets) >= (self._limits.total_min or 1) and (
                not inside or inside >= (self._limits.inside_min or 0)
            ):
                return bets
        raise ValueError(
            f"No slip of {size} for one player was found that meets this table's limits. "
            "Change --bets, or send your own rounds with --from."
        )

    def _under_the_maxima(
        self, size: int, room_for_each: int, spare_spots: int, scale: int
    ) -> list[tuple[_Choice, int]]:
        bets: list[tuple[_Choice, int]] = []
        on_spots, room = Counter[str](), self._limits.total_max or room_for_each * size
        for choice in self._dice.choices(self._choices, cum_weights=self._weights, k=4 * size):
            _, position, grain, least = choice
            most = min(self._most(position, on_spots), min(room, room_for_each) // position.chip_count)
            if least > most or len(position.chips) - 1 > spare_spots:
                continue
            fair_share = room // (size - len(bets)) // position.chip_count
            wanted = min(self._dice.choice(_CHIPS) * scale, fair_share, most)
            chip = max(least, int(wanted) // grain * grain)
            on_spots.update({spot.position: chip * count for spot, count in position.chips})
            room -= chip * position.chip_count
            spare_spots -= len(position.chips) - 1
            bets.append((choice, chip * position.chip_count))
            if len(bets) == size:
                break
        return bets

    def _choice(self, name: str, position: Position) -> _Choice:
        # Winnings and halves come out whole, so no table refuses or rounds the stake.
        is_halved = self._table.rules.zero_rule == "half" and self._referee.sparing[name]
        prices = (price for spot, _ in position.chips for price in (spot.pays, spot.pays_both) if price)
        denominators = (odds_of(price).denominator for price in prices)
        grain = math.lcm(self._limits.step or 1, 2 if is_halved else 1, *denominators)
        grains = (-(-(self._bounds(spot).min or 1) // (count * grain)) for spot, count in position.chips)
        return _Choice(name, position, grain, grain * max(grains))

    def _most(self, position: Position, on_spots: Counter[str]) -> float:
        """The highest value of one more chip that keeps each of the position's spots within its maximum."""
        bounded = ((spot, count, most) for spot, count in position.chips if (most := self._bounds(spot).max))
        return min(
            ((most - on_spots[spot.position]) // count for spot, count, most in bounded), default=math.inf
        )

    def _bounds(self, spot: Spot) -> Bounds:
        limits, by_kind = self._limits, self._limits.by_kind or {}
        own, lent = (
            by_kind.get(kind) or Bounds() for kind in (spot.kind, _BORROWS_LIMITS_FROM.get(spot.kind, ""))
        )
        return Bounds(own.min or lent.min or limits.min, own.max or lent.max or limits.max)
