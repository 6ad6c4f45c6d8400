"""The SVG of a felt, as a browser draws it."""

import json

import pytest

from tests.support.server import ROOT, running_server

LABELS = [
    "Voisins du Zéro et le tiers du cylindre",
    "Первая дюжина",
    "第一打十二个号码全部下注",
    "أحمر أو أسود",
    "WWWWWWWW",
    "m" * 128,
    "A very long label " * 7,
    "<b>&amp;</b>",
    "Snake",
    " ",
]
SHAPES = [(100, 100), (300, 60), (40, 200)]
SPILLS = """groups => groups.flatMap(group => {
  const [cell, ...lines] = [...group.children].map(part => part.getBoundingClientRect());
  const spills = line =>
    line.left < cell.left || line.right > cell.right || line.top < cell.top || line.bottom > cell.bottom;
  return lines.some(spills) ? [group.textContent] : [];
})"""


def labelled_felt():
    boxes = (
        f"{{ x = {600 + 320 * column}, y = {210 * row - 700}, width = {width}, height = {height}, "
        f"label = {json.dumps(label)} }}"
        for row, label in enumerate(LABELS)
        for column, (width, height) in enumerate(SHAPES)
    )
    return f'[rule_set]\nname = "acme.labels"\nextends = "european"\nfelt.cells.red = [{", ".join(boxes)}]'


@pytest.fixture(scope="module")
def tables_url(tmp_path_factory):
    rules = tmp_path_factory.mktemp("rules")
    (rules / "labels.toml").write_text(labelled_felt())
    (rules / "boule.toml").write_text((ROOT / "docs/examples/boule.toml").read_text())
    with running_server("--rules-dir", rules) as server:
        yield f"{server.http_url}/v1/tables"


@pytest.mark.browser
@pytest.mark.parametrize("name", ["triple-zero", "mini", "no-zero", "example.boule", "acme.labels"])
def test_every_label_stays_in_its_cell(visit, tables_url, name):
    groups = visit(f"{tables_url}/{name}/layout.svg").locator("[data-position]")
    assert groups.count() >= 15
    assert groups.evaluate_all(SPILLS) == []


@pytest.mark.browser
def test_a_label_is_whole_and_stays_text(visit, tables_url):
    page = visit(f"{tables_url}/acme.labels/layout.svg")
    drawn = page.locator('[data-position="red"]').all_text_contents()
    assert [text.replace(" ", "") for text in drawn] == [
        label.replace(" ", "") for label in LABELS for _ in SHAPES
    ]
