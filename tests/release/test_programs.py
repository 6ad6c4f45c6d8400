"""Programs written against a release work with the checkout."""

import pytest

from tests.release import rounds
from tests.release.allowed import differences
from tests.release.install import CHECKOUT
from tests.release.pair import fetch
from tests.support.environments import run

pytestmark = pytest.mark.release


@pytest.mark.parametrize("url", ["http_url", "grpc_url"])
def test_the_released_client_plays_on_every_table(release, pair, url):
    catalog = fetch(pair.new, "/v1/catalog")[2]

    assert release.run_program("play", getattr(pair.new, url)) == {
        "rule_sets": [each["name"] for each in catalog["rule_sets"]],
        "payout_tables": [each["name"] for each in catalog["payout_tables"]],
        "refused": [["bets[0].position", "NOT_ON_LAYOUT"]],
        "awaited": 36,
    }


def test_the_released_typescript_client_plays_a_round(release, pair):
    package, modules = release.tree / "clients/typescript", CHECKOUT.tree / "clients/typescript/node_modules"
    (package / "node_modules").unlink(missing_ok=True)
    (package / "node_modules").symlink_to(modules)

    old, new = (
        run(modules / ".bin/tsx", "examples/round.ts", server.http_url, cwd=package)
        for server in pair.servers
    )

    assert "released" in old
    assert new == old


def test_the_engine_answers_in_process_as_it_did(release, pair, rules_dir):
    mixed = list(rounds.mixed(pair, pair.dice("in process"), 100, 0))
    accepted = [
        each
        for each in mixed
        if "totals" in pair.ask_release("SettleSpin", each)
        and "checks" in pair.ask_release("ValidateBets", rounds.slip(each))
    ]

    old = release.run_program("in_process", rules_dir, given=accepted)
    new = CHECKOUT.run_program("in_process", rules_dir, given=accepted)

    assert len(accepted) > 30
    for call in old:
        shape = pair.shape(f"{call}Response")
        assert list(differences(old[call], new[call], shape, call, may_grow=pair.is_first)) == []
