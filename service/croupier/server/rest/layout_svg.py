"""A table's felt as a picture, in the same coordinates that `point` uses."""

import textwrap
import unicodedata
from functools import cache
from statistics import median_low
from xml.etree.ElementTree import Element, SubElement, tostring

from croupier.messages.answers import Cell, DescribeTableResponse

_BAIZE = "#0d5c3a"
_INK = "#f5eedc"
_FILLS = {"red": "#b3202c", "black": "#17181c", "green": "#128a52", None: _BAIZE}
# As shares of a cell's side, so that a felt may be drawn to any scale.
_MARGIN, _STROKE, _LARGE_TYPE, _SMALL_TYPE, _ROOM_FOR_TYPE = 0.2, 0.03, 0.4, 0.24, 0.92
_LINE_HEIGHT = 1.25
_MOST_LINES = 8


def layout_svg(table: DescribeTableResponse) -> bytes:
    side = median_low(min(cell.width, cell.height) for cell in table.cells)
    margin = round(side * _MARGIN)
    left = min(cell.x for cell in table.cells) - margin
    top = min(cell.y for cell in table.cells) - margin
    width = max(cell.x + cell.width for cell in table.cells) + margin - left
    height = max(cell.y + cell.height for cell in table.cells) + margin - top
    svg = Element(
        "svg", xmlns="http://www.w3.org/2000/svg", viewBox=f"{left} {top} {width} {height}", role="img"
    )
    _add(svg, "title").text = f"The felt of {table.rule_set}"
    _add(svg, "rect", x=left, y=top, width=width, height=height, rx=margin, fill=_BAIZE)
    cells = _add(svg, "g", font_family="Georgia, serif", text_anchor="middle", fill=_INK)
    pockets = {each.pocket for each in table.wheel}
    for cell in table.cells:
        group = _add(cells, "g", data_position=cell.position)
        if cell.tint:
            group.set("fill", _ink_on(cell.tint))
        box = {"x": cell.x, "y": cell.y, "width": cell.width, "height": cell.height}
        _add(
            group,
            "rect",
            **box,
            fill=cell.tint or _FILLS[cell.color],
            stroke=_INK,
            stroke_width=round(side * _STROKE),
        )
        _write_label(group, cell, is_pocket=cell.position in pockets)
    return tostring(svg, encoding="unicode").encode()


def _ink_on(tint: str) -> str:
    """Black or white, whichever has the higher contrast by the formula of WCAG 2."""
    channels = (each / 255 for each in bytes.fromhex(tint[1:]))
    red, green, blue = (c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels)
    luminance = 0.2126 * red + 0.7152 * green + 0.0722 * blue
    return "#000000" if (luminance + 0.05) / 0.05 > 1.05 / (luminance + 0.05) else "#ffffff"


def _write_label(group: Element, cell: Cell, *, is_pocket: bool) -> None:
    is_turned = cell.height >= 1.5 * cell.width and not (is_pocket and len(cell.label) <= 3)
    along, across = (cell.height, cell.width) if is_turned else (cell.width, cell.height)
    largest = min(along, across) * (_LARGE_TYPE if is_pocket or along >= 1.5 * across else _SMALL_TYPE)
    size, lines = _fit(cell.label, along * _ROOM_FOR_TYPE, across * _ROOM_FOR_TYPE, largest)
    x, y = cell.x + cell.width // 2, cell.y + cell.height // 2
    for number, line in enumerate(lines):
        drop = 0.35 + (number - (len(lines) - 1) / 2) * _LINE_HEIGHT
        text = _add(group, "text", x=x, y=y, dy=f"{drop:g}em", font_size=round(size, 1))
        text.text = line
        if is_turned:
            text.set("transform", f"rotate(90 {x} {y})")


def _fit(label: str, width: float, height: float, largest: float) -> tuple[float, list[str]]:
    """The size and the lines with which `label` reads best in the room given."""

    def size_of(lines: list[str]) -> float:
        return min(largest, width / max(1, *map(_ems, lines)), height / (len(lines) * _LINE_HEIGHT))

    def merit(lines: list[str]) -> float:
        """Each further line must earn its place, and so must breaking a word."""
        return size_of(lines) * 0.9 ** len(lines) * (1 if " ".join(lines).split() == label.split() else 0.6)

    if not label.strip():
        return largest, []
    lengths = dict.fromkeys(-(-len(label) // count) for count in range(2, _MOST_LINES + 1))
    ways = [
        textwrap.wrap(label, length, break_long_words=breaks, break_on_hyphens=False)
        for length in (lengths if _ems(label) * largest > width else ())
        for breaks in (False, True)
    ]
    best = max([[label], *ways], key=merit)
    return size_of(best), best


def _ems(text: str) -> float:
    """A generous guess at a line's width, since the viewer chooses the font."""
    return sum(map(_em, text))


@cache
def _em(character: str) -> float:
    if unicodedata.combining(character):
        return 0
    if character in " .,:;'!|-fijlrt":
        return 0.45
    if character.isascii() and character not in "MWmw@%&#+<=>^~":
        return 0.87 if character.isupper() else 0.66
    is_narrow = character.islower() and character not in "mwæœжмфшщыю"
    return 0.72 if is_narrow else 1.2


def _add(parent: Element, tag: str, **attributes: object) -> Element:
    return SubElement(parent, tag, {name.replace("_", "-"): str(value) for name, value in attributes.items()})
