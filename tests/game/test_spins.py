"""What the round log and the metrics read from a spin and a settled round."""

from croupier import Table


def spins_at(engine, name):
    return engine.tables.find(Table(name)).spins


def test_a_spins_key_is_the_same_in_any_order_of_the_balls(engine):
    spins = spins_at(engine, "example.two-balls")
    assert [spins.read(text).key for text in ("5+3", "3+5", "void")] == ["3+5", "3+5", "void"]


def test_only_wheels_with_the_same_chances_are_identical(engine):
    names = "european", "french", "example.two-balls", "test.segments", "test.pairs"
    identities = [spins_at(engine, name).identity for name in names]
    assert [identities.index(each) for each in identities] == [0, 0, 2, 3, 4]


def test_a_boost_reaches_only_the_kinds_that_share_it(engine):
    table = engine.tables.find(Table("test.sharing"))
    kinds = {spot.kind for spot in table.spots() if table.wagers[spot].takes_boosts}
    assert kinds == {"straight", "split", "street", "basket"}
