"""Notes on a felt that works, but perhaps not as its author thinks. A note never fails a check."""

from collections.abc import Iterator

from croupier.cli.printing import listing
from croupier.game.felt.felt import Felt
from croupier.game.felt.geometry import Rail
from croupier.game.felt.places import MOST_POCKETS_INSIDE


def notes_on_rails(felt: Felt) -> Iterator[str]:
    rows_beside: dict[Rail, set[frozenset[str]]] = {rail: set() for rail in felt.geometry.rails}
    joins: dict[str, None] = {}
    for touch in felt.geometry.every_touch():
        cells, rails = felt.geometry.touched(touch)
        for rail in rails:
            rows_beside[rail].update(felt.rows_of(cells, rail))
        if rails:
            touched = {cell.position for cell in cells}
            joins |= dict.fromkeys(_joined_from_afar(felt, felt.bet_on_rail(cells, rails[0]), touched))
    for rail, rows in rows_beside.items():
        name = f"The rail at {'xy'[rail.axis]} = {rail.at}"
        if not rows:
            yield f"{name} touches no row of pockets, so it makes no bet."
        elif wide := [len(row) for row in rows if len(row) > MOST_POCKETS_INSIDE]:
            yield (
                f"{name} makes no bet on {len(wide)} of its {len(rows)} rows, which have up to {max(wide)} "
                f"pockets. An inside spot has at most {MOST_POCKETS_INSIDE}."
            )
    yield from joins


def _joined_from_afar(felt: Felt, pockets: tuple[str, ...], touched: set[str]) -> Iterator[str]:
    """Everyone expects 0, 00 and 000 to share the top line, but not a green pocket of another name."""
    if extra := [
        each for each in pockets if each in felt.wheel.zeros and each not in touched and each.strip("0")
    ]:
        expected = "-".join(pocket for pocket in pockets if pocket not in extra)
        made = (
            "-".join(pockets)
            if len(pockets) <= MOST_POCKETS_INSIDE
            else "no bet, as that is too many pockets"
        )
        yield (
            f"A chip on a rail beside a zero takes in every green pocket, {listing(extra)} included. "
            f"So in place of {expected} it makes {made}."
        )
