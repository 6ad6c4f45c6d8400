"""Random tables and slips for property tests."""

from hypothesis import strategies as st

from tests.support.sheets import GAMES, STANDARD

rules = st.fixed_dictionaries(
    {},
    optional={
        "zero_rule": st.sampled_from(["prison", "half", "lose"]),
        "max_prison_depth": st.integers(1, 3),
        "prison_overflow": st.sampled_from(["stay", "lose"]),
        "prison_win": st.sampled_from(["release", "pay"]),
    },
)
odds = st.builds("{}:{}".format, st.integers(1, 60), st.integers(1, 7))


@st.composite
def tables(draw):
    """A table for the request, and the same game as the rule sheets describe it."""
    name, overrides = draw(st.sampled_from(list(GAMES))), draw(rules)
    payouts = draw(st.dictionaries(st.sampled_from(list(STANDARD)), odds, max_size=4))
    table = {"rule_set": name, "rules": overrides, "payouts": payouts, "allow_player_edge": True}
    return table, GAMES[name].overridden(table)


def slips(game, max_size=12):
    positions = st.sampled_from(["red", "black", "odd", "low"]) | st.sampled_from(list(game.spots))
    bet = st.fixed_dictionaries(
        {"player": st.sampled_from(["p1", "p2", "p3"]), "position": positions, "stake": st.integers(1, 999)}
    )
    return st.lists(bet, min_size=1, max_size=max_size)


def spins(game):
    return st.sampled_from(["0", game.pockets[1], "no-spin", "void"]) | st.sampled_from(game.pockets)
