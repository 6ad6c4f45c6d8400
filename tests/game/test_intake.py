import math

from hypothesis import given, settings
from hypothesis import strategies as st

from croupier.api.requests import Bet, Point, Window
from croupier.game.intake import are_well_formed, bet_violations, repeat_an_id

names = st.sampled_from([None, "", "a", "b", "x" * 128])
sound_bets = st.builds(
    Bet, names, names, st.sampled_from(["red", "", "x" * 256]), st.just(1), placed_at_ms=st.just(0)
)
any_bets = st.builds(
    Bet,
    names | st.just("x" * 129),
    names | st.just("x" * 129),
    st.sampled_from(["red", None, "", "x" * 257]),
    st.sampled_from([1, 2, 0, -1]),
    st.sampled_from([None, None, Point(0, 0), Point(math.nan, 0), Point(0, math.inf)]),
    st.sampled_from([0, None]),
)


@settings(max_examples=1000)
@given(st.lists(sound_bets, max_size=3), st.lists(any_bets, max_size=1), st.sampled_from([None, Window()]))
def test_the_quick_check_agrees_with_the_one_that_explains(sound, doubtful, window):
    bets = sound + doubtful
    assert (are_well_formed(bets, window) and not repeat_an_id(bets)) == (
        not list(bet_violations(bets, window))
    )
