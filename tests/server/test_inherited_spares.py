"""A rule set keeps the spares of the one that it extends, except for the zeros that it names."""

import pytest

from tests.support.server import running_server
from tests.support.traffic import doors_of

EVEN_MONEY = ["red", "black", "odd", "even", "low", "high"]
FILES = {
    "acme.silent": 'extends = "milton-bradley-1939"',
    "acme.partial": 'extends = "milton-bradley-1939"\nspares = { "00" = ["red"] }',
    "acme.grandchild": 'extends = "acme.partial"\nspares = { "0" = [] }',
    "acme.single": 'extends = "acme.partial"\nwheel = "single"',
    "acme.triple": 'extends = "acme.single"\nwheel = "triple"',
}
# On the 1939 sheet, 0 spares red, odd and high, and 00 the other three.
SPARED = {
    "acme.silent": {"0": ["red", "odd", "high"], "00": ["black", "even", "low"]},
    "acme.partial": {"0": ["red", "odd", "high"], "00": ["red"]},
    "acme.grandchild": {"0": [], "00": ["red"]},
    "acme.single": {"0": ["red", "odd", "high"]},
    "acme.triple": {"0": ["red", "odd", "high"], "00": ["red"], "000": EVEN_MONEY},
}


@pytest.fixture(scope="module")
def doors(tmp_path_factory):
    directory = tmp_path_factory.mktemp("rules")
    for name, keys in FILES.items():
        (directory / f"{name}.toml").write_text(f'[rule_set]\nname = "{name}"\n{keys}')
    with running_server("--rules-dir", directory) as server, doors_of(server) as both:
        yield both


@pytest.mark.parametrize(("name", "spared"), SPARED.items(), ids=list(SPARED))
def test_spares_are_inherited(doors, name, spared):
    bets = [{"position": position, "stake": 10} for position in EVEN_MONEY]

    assert {each["pocket"]: each["positions"] for each in doors.describe(name)["spares"]} == spared
    for zero, positions in spared.items():
        assert [bet["position"] for bet in doors.settle(name, zero, bets)["carried"]] == positions
