"""The bets on the felt before a spin, once they are read and checked."""

from collections.abc import Sequence

from msgspec import Struct

from croupier.game.errors import Violation
from croupier.game.felt.places import Place
from croupier.game.messages.requests import Bet, CarriedBet
from croupier.game.table.compiled import CompiledTable


class Placement(Struct):
    table: CompiledTable
    bets: Sequence[Bet]
    places: list[Place]
    carried: Sequence[CarriedBet]
    carried_places: list[Place]
    stakes: dict[str, int]
    """The total of each player's new bets, free ones too, in order of first appearance."""
    carried_stakes: dict[str, int]
    size: int
    """The number of bets, with an announced one counted once for each of its spots."""
    announced: list[int]
    """These and the rest are indexes of `bets`."""
    free: list[int]
    violations: dict[int, Violation]
    late: set[int]
    """The bets outside the window that have no violation."""
