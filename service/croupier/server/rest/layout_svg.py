"""A table's felt as a picture, in the same coordinates that `point` uses."""

from xml.etree.ElementTree import Element, SubElement, tostring

from croupier.game.messages.answers import Cell, DescribeTableResponse

_BAIZE = "#0d5c3a"
_INK = "#f5eedc"
_FILLS = {"red": "#b3202c", "black": "#17181c", "green": "#128a52", None: _BAIZE}
_MARGIN = 20


def layout_svg(table: DescribeTableResponse) -> str:
    left = min(cell.x for cell in table.cells) - _MARGIN
    top = min(cell.y for cell in table.cells) - _MARGIN
    width = max(cell.x + cell.width for cell in table.cells) + _MARGIN - left
    height = max(cell.y + cell.height for cell in table.cells) + _MARGIN - top
    svg = Element(
        "svg", xmlns="http://www.w3.org/2000/svg", viewBox=f"{left} {top} {width} {height}", role="img"
    )
    _add(svg, "title").text = f"The felt of {table.rule_set}"
    _add(svg, "rect", x=left, y=top, width=width, height=height, rx=_MARGIN, fill=_BAIZE)
    cells = _add(svg, "g", font_family="Georgia, serif", text_anchor="middle", fill=_INK)
    for cell in table.cells:
        _draw(_add(cells, "g", data_position=cell.position), cell)
    return tostring(svg, encoding="unicode")


def _draw(group: Element, cell: Cell) -> None:
    box = {"x": cell.x, "y": cell.y, "width": cell.width, "height": cell.height}
    _add(group, "rect", **box, fill=_FILLS[cell.color], stroke=_INK, stroke_width=3)
    x, y = cell.x + cell.width // 2, cell.y + cell.height // 2
    is_tall = cell.height > cell.width
    size = 40 if is_tall or cell.label.isdigit() else 26
    label = _add(group, "text", x=x, y=y, dy="0.35em", font_size=size)
    label.text = cell.label
    if is_tall:
        label.set("transform", f"rotate(90 {x} {y})")


def _add(parent: Element, tag: str, **attributes: object) -> Element:
    return SubElement(parent, tag, {name.replace("_", "-"): str(value) for name, value in attributes.items()})
