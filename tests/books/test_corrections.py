"""A round that is settled again with a `revision`: in an audit, a report and a replay."""

import pytest

from croupier.cli.audit import audit
from croupier.cli.replay import replay
from tests.books.logs import Writer, bet, codes, rows_of, run, verdict_of
from tests.support.doors import reasons
from tests.support.traffic import round_of

BETS = [bet("17", 100, id="1"), bet("red", 100, id="2")]
RED, EUR, USD = [bet("red", id="1")], {"currency": "EUR"}, {"currency": "USD"}


@pytest.fixture
def log():
    return Writer()


@pytest.fixture
def judged(log, tmp_path):
    def judged(*flags):
        log.save(tmp_path)
        verdict = verdict_of(audit, tmp_path, *flags)
        return codes(verdict["problems"]) + [code for code in codes(verdict["notes"]) if code != "open_end"]

    return judged


@pytest.mark.parametrize("revision", [0, 1, 1000])
def test_a_revision_changes_no_answer(doors, revision):
    request = round_of() | {"round_id": "r"}
    assert doors.call("SettleSpin", request | {"revision": revision}) == doors.call("SettleSpin", request)


@pytest.mark.parametrize("fields", [{"revision": -1}, {"revision": 1001}, {"revision": 1, "round_id": ""}])
def test_any_other_revision_is_malformed(doors, fields):
    answer = doors.call("SettleSpin", round_of() | {"round_id": "r"} | fields)
    assert (reasons(answer), answer["violations"][0]["field"]) == (["MALFORMED"], "revision")


def test_a_dealers_wrong_number_is_corrected(log, judged, tmp_path):
    """17 is black and pays 3,600. 7 is red and pays 200, which is just what was staked."""
    log.settle("r1", "17", BETS)
    for _ in range(2):
        log.settle("r1", "7", BETS, revision=1)

    assert judged() == ["corrected"]
    assert "spin 17 to 7, and the payout by -3400" in run(audit, tmp_path).stdout
    (row,) = rows_of(tmp_path)
    expected = {
        "settlements": 1,
        "corrections": 1,
        "retries": 1,
        "bets": 2,
        "stake": 200,
        "payout": 200,
        "gain": 0,
    }
    assert row.items() >= expected.items()


def test_a_correction_on_the_next_day_leaves_the_first_days_figures(log, tmp_path):
    log.settle("r1", "17", BETS, tags={"table": "a"})
    log.save(tmp_path)
    before = rows_of(tmp_path)
    log.time = log.time.replace(day=15)
    log.settle("r1", "void", BETS, revision=1, tags={"table": "b"})
    log.save(tmp_path)

    first, second = rows_of(tmp_path)
    assert [first] == before
    assert (
        second.items()
        >= {"settlements": 0, "stake": 0, "payout": -3400, "turnover": -200, "deviation": 0}.items()
    )
    by_table = rows_of(tmp_path, "--by=tag.table", "--from=2026-03-15")
    assert [(row["tag.table"], row["payout"]) for row in by_table] == [("a", -3600), ("b", 200)]


def test_a_superseded_settlement_that_arrives_late_is_taken_back_at_once(log, tmp_path):
    log.settle("r1", "7", BETS, revision=1)
    log.time = log.time.replace(day=15)
    log.settle("r1", "17", BETS)
    log.save(tmp_path)
    assert [(row["settlements"], row["payout"]) for row in rows_of(tmp_path)] == [(0, 200), (1, 0)]


def test_a_correction_mends_a_round_that_was_paid_twice(log, judged):
    log.settle("r1", "1", RED)
    log.settle("r1", "2", RED)
    assert judged() == ["spin_differs", "settled_twice"]
    log.settle("r1", "2", RED, revision=1)
    assert judged() == ["corrected"]


def test_a_correction_cannot_overrule_a_logged_draw(log, judged):
    log.play("r1", 0)  # The seed gives 33.
    log.settle("r1", "7", RED, revision=1)
    assert judged() == ["spin_differs", "corrected"]


@pytest.mark.parametrize(
    ("original", "correction", "differs"),
    [
        ([(RED, EUR)], [([bet("ROUGE", id="1")], EUR)], False),
        ([(BETS, EUR)], [(BETS[:1], EUR), (BETS[1:], EUR)], False),
        ([(RED, {})], [(RED, EUR)], False),
        ([(RED, EUR)], [(RED, USD)], True),
        ([(RED, EUR), (RED, USD)], [(RED, EUR)], True),
        ([(BETS, EUR)], [(BETS[:1], EUR)], True),
        ([(BETS[:1], EUR)], [(BETS, EUR)], True),
        ([(RED, EUR)], [([bet("red", 11, id="1")], EUR)], True),
        ([(RED, EUR)], [([bet("black", id="1")], EUR)], True),
        ([(RED, EUR)], [([bet("red", id="1", free=True)], EUR)], True),
        ([([bet("red")] * 2, EUR)], [([bet("red")], EUR)], True),
    ],
)
def test_a_correction_has_the_bets_of_revision_0(log, judged, original, correction, differs):
    for revision, requests in enumerate([original, correction]):
        for bets, tags in requests:
            log.settle("r1", str(revision + 1), bets, tags=tags, revision=revision)
    assert judged() == ["correction_differs"] * differs + ["corrected"]


def test_a_correction_needs_its_round_unless_the_log_is_partial(log, judged):
    log.settle("r1", "1", RED, revision=2)
    assert (judged(), judged("--partial")) == (["correction_differs"], ["corrected"])


def test_a_prisoner_may_be_left_out_only_if_its_own_round_was_corrected(log, judged):
    prisoners = log.settle("r1", "0", RED, "en-prison")["carried"]
    log.settle("r2", "1", [], "en-prison", carried=prisoners)
    log.settle("r2", "2", [], "en-prison", revision=1)
    assert judged() == ["correction_differs", "corrected", "carried_unmatched"]
    log.settle("r1", "5", RED, "en-prison", revision=1)
    assert judged() == ["corrected"] * 2


def test_an_earlier_correction_of_an_equal_prisoner_is_no_excuse(log, judged):
    log.settle("r0", "0", RED, "en-prison")
    log.settle("r0", "5", RED, "en-prison", revision=1)
    prisoners = log.settle("r1", "0", RED, "en-prison")["carried"]
    log.settle("r2", "1", [], "en-prison", carried=prisoners)
    log.settle("r2", "2", [], "en-prison", revision=1)
    assert "correction_differs" in judged()


def test_a_correction_has_the_prisoners_of_every_currency(log, judged):
    for tags in (EUR, USD):
        prisoners = log.settle("r1", "0", RED, "en-prison", tags=tags)["carried"]
        log.settle("r2", "1", [], "en-prison", carried=prisoners, tags=tags)
    log.settle("r2", "2", [], "en-prison", carried=prisoners, tags=EUR, revision=1)
    assert "correction_differs" in judged()
    log.settle("r2", "2", [], "en-prison", carried=prisoners, tags=USD, revision=1)
    assert judged() == ["corrected"]


def test_a_prisoner_that_a_correction_withdrew_is_invented_until_the_next_round_is_corrected(log, judged):
    prisoners = log.settle("r1", "0", RED, "en-prison")["carried"]
    log.settle("r2", "1", [], "en-prison", carried=prisoners)
    log.settle("r1", "5", RED, "en-prison", revision=1)
    assert judged() == ["carried_invented", "corrected"]


def test_a_prisoner_belongs_to_its_currency(log, judged):
    prisoners = log.settle("r1", "0", RED, "en-prison", tags=USD)["carried"]
    log.settle("r2", "1", [], "en-prison", carried=prisoners, tags=EUR)
    assert judged() == ["carried_invented", "carried_unmatched"]


def test_a_test_round_corrects_no_real_one(log, judged, tmp_path):
    log.settle("r1", "17", BETS, tags=EUR)
    log.settle("r1", "7", BETS, tags={"currency": "XTS"}, revision=1)
    assert judged() == []
    assert [(row["tag.currency"], row["payout"]) for row in rows_of(tmp_path)] == [
        ("EUR", 3600),
        ("XTS", 200),
    ]


def test_replay_shows_what_each_revision_changed_and_can_keep_to_one_player(log, tmp_path):
    bets = [*BETS, bet("7", 5, "bob")]
    for revision, spin in enumerate(["17", "7", "void"]):
        log.settle("r1", spin, bets, revision=revision)
    log.save(tmp_path)

    rows = [line.split() for line in run(replay, tmp_path, "--round-id=r1").stdout.splitlines()]
    assert all(row in rows for row in (["ann", "3600", "200", "-3400"], ["bob", "0", "180", "+180"]))
    assert ["bob", "180", "5", "-175"] in rows
    for_bob = run(replay, tmp_path, "--round-id=r1", "--player=bob").stdout
    assert ("ann" in for_bob, "3600" in for_bob, for_bob.count("Totals: player bob, stake 5")) == (
        False,
        False,
        3,
    )
