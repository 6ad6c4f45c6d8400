"""Programs written against the release work with the checkout."""

import sys

import pytest

from tests.release import rounds
from tests.release.allowed import differences
from tests.release.install import run_program
from tests.release.pair import fetch
from tests.release.tables import Dice

pytestmark = pytest.mark.release


@pytest.mark.parametrize("url", ["http_url", "grpc_url"])
def test_the_released_client_plays_on_every_table(pair, url):
    catalog = fetch(pair.checkout, "/v1/catalog")[2]

    assert run_program("play", getattr(pair.checkout, url)) == {
        "rule_sets": [each["name"] for each in catalog["rule_sets"]],
        "payout_tables": [each["name"] for each in catalog["payout_tables"]],
        "refused": [["bets[0].position", "NOT_ON_LAYOUT"]],
        "awaited": 36,
    }


def test_the_engine_answers_in_process_as_it_did(pair, rules_dir):
    mixed = list(rounds.mixed(pair, Dice("in process"), 100, 0))
    accepted = [
        each
        for each in mixed
        if "totals" in pair.ask_release("SettleSpin", each)
        and "checks" in pair.ask_release("ValidateBets", rounds.slip(each))
    ]

    old = run_program("in_process", rules_dir, given=accepted)
    new = run_program("in_process", rules_dir, given=accepted, python=sys.executable)

    assert len(accepted) > 30
    for call in old:
        assert list(differences(old[call], new[call], pair.shape(f"{call}Response"), call)) == []
