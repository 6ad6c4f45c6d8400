"""`croupier audit`: each problem and note, beside the honest history that is most like it."""

import gzip
import json
from codecs import BOM_UTF8

import pytest

from croupier.cli.audit import audit
from tests.books.logs import SAMPLE, SEED, Writer, bet, engine_of, run, text_of, verdict_of

RED = [bet("red", id="1")]
DRAWN = {"rule_set": "european", "payout_table": "multiplier-drawn"}
BOOSTABLE = {"rule_set": "european", "payout_table": "multiplier"}
# Public verifiers give these pockets for the default seeds, by nonce.
POCKETS = "33", "6", "22"


@pytest.fixture
def log():
    return Writer()


@pytest.fixture
def audited(log, tmp_path):
    """Audits the log as it stands. `codes` lists the problems, and then the notes but `unidentified`."""

    def audited(*others, checkpoints=None, seeds=None, stop=True, partial=False):
        if stop:
            log.stop()
        for writer in log, *others:
            writer.save(tmp_path / "logs")
        for number in (number for number, lines in enumerate(log.files, 1) if not lines):
            (tmp_path / f"logs/w1-{number}.jsonl").unlink()
        flags = ["--partial"] * partial
        for name, lines in ("checkpoints", checkpoints), ("seeds", seeds):
            if lines is not None:
                (tmp_path / name).write_text("\n".join(lines))
                flags += [f"--{name}", tmp_path / name]
        verdict = verdict_of(audit, tmp_path / "logs", *flags)
        verdict["notes"] = [each for each in verdict["notes"] if each["code"] != "unidentified"]
        return verdict | {"codes": [each["code"] for each in verdict["problems"] + verdict["notes"]]}

    return audited


def test_an_honest_history_has_no_finding(log, audited):
    log.play("r1", 1, DRAWN)
    log.rotate()
    log.play("r2", 2, DRAWN)
    log.play("r2", 2, DRAWN)
    assert audited(checkpoints=log.checkpoints, seeds=[SEED]) == {
        "settlements": 3,
        "draws": 3,
        "retries": 1,
        "anchored": 6,
        "draws_verified": 3,
        "problems": [],
        "unlisted_problems": 0,
        "accepted": [],
        "notes": [],
        "codes": [],
    }


def test_only_strict_fails_for_a_note_and_each_code_has_advice():
    lenient, strict = run(audit, SAMPLE, "--partial"), run(audit, SAMPLE, "--partial", "--strict")
    assert (lenient.return_value, strict.return_value) == (0, 1)
    assert f"Note: {SAMPLE}:1: This file is of format 1" in lenient.stdout
    assert "unchained (1): Release 1.0 wrote these files." in lenient.stdout
    assert "No checkpoints were given" in lenient.stdout


def test_it_finds_what_replay_finds(log, audited):
    log.draw("r1", 0, forged={"color": "green"})
    log.settle("r1", "1")
    assert audited()["codes"] == ["answer_differs", "spin_differs"]


def test_a_flood_of_one_finding_hides_no_other(log, audited):
    for number in range(1100):
        log.draw(f"r{number}")
    log.settle("x", "0", RED, "en-prison")
    verdict = audited()
    assert (len(verdict["notes"]), verdict["unlisted_notes"]) == (1001, 100)
    assert verdict["codes"][-1] == "carried_unmatched"


# Files


@pytest.fixture
def three_files(log):
    for number in range(6):
        if number in (2, 4):
            log.rotate()
        log.settle(f"r{number}", "17", RED)
    return log.stop().files


@pytest.mark.parametrize(
    ("file", "kept", "codes", "anchored"),
    [
        (0, 0, ["open_start", "checkpoint_unseen"], 4),
        (1, 0, ["missing_records", "checkpoint_unseen"], 4),
        (2, 0, ["open_end", "checkpoint_unseen"], 4),
        (1, 3, ["missing_records", "checkpoint_differs", "unanchored"], 4),
        (1, 4, ["missing_records", "checkpoint_differs", "unanchored"], 4),
        (2, 3, ["checkpoint_differs", "open_end", "unanchored"], 4),
    ],
)
def test_a_lost_file_or_end_shows(log, three_files, audited, tmp_path, file, kept, codes, anchored):
    del three_files[file][kept:]
    verdict = audited(checkpoints=log.checkpoints, stop=False, partial=True)
    assert (verdict["codes"], verdict["anchored"]) == (codes, anchored)

    whole = verdict_of(audit, tmp_path / "logs", "--checkpoints", tmp_path / "checkpoints")
    assert ("incomplete" in [each["code"] for each in whole["problems"]]) == (kept == 0)


def test_a_file_with_no_end_may_be_followed_even_if_it_was_cut_short(log, tmp_path):
    log.settle("r1", "17", RED)
    log.next_file()
    log.settle("r2", "17", RED)
    first, _ = log.stop().save(tmp_path)
    (tmp_path / "stderr").write_text(log.checkpoints[-1])
    for tail, notes in (b"", []), (b'{"type":"settl', ["open_end"]):
        first.write_bytes(text_of(log.files[0]) + tail)
        verdict = verdict_of(audit, tmp_path, "--checkpoints", tmp_path / "stderr")
        assert (verdict["problems"], verdict["anchored"]) == ([], 2)
        assert [each["code"] for each in verdict["notes"]] == notes


def test_two_files_with_one_number_are_a_problem(log, tmp_path):
    log.stop().save(tmp_path / "a")
    Writer(time="2026-03-15T00:00:00Z").stop().save(tmp_path / "b")
    assert [each["code"] for each in verdict_of(audit, tmp_path)["problems"]] == ["broken_chain"]


def test_a_history_that_was_written_anew_shows_only_against_checkpoints(log, audited):
    honest = Writer()
    honest.settle("r1", "1", RED)
    log.settle("r1", "2", RED)
    assert audited()["codes"] == []
    verdict = audited(checkpoints=honest.stop().checkpoints, stop=False)
    assert (verdict["codes"], verdict["anchored"]) == (["checkpoint_differs", "unanchored"], 0)


def test_a_checkpoint_anchors_what_an_unbroken_chain_leads_from(log, three_files, audited):
    assert audited(checkpoints=log.checkpoints[-1:], stop=False)["anchored"] == 6
    three_files[1][2] = three_files[1][2].replace(b"SettleSpin", b"SettleBatch")
    assert audited(checkpoints=log.checkpoints[-1:], stop=False)["anchored"] == 3
    assert audited(checkpoints=log.checkpoints, stop=False)["anchored"] == 5


def test_records_after_the_last_checkpoint_are_noted(log, audited):
    log.settle("r1", "1")
    log.checkpoint()
    log.settle("r2", "1")
    log.settle("r3", "1")
    verdict = audited(checkpoints=log.checkpoints, stop=False)
    assert (verdict["codes"], verdict["anchored"]) == (["open_end", "unanchored"], 1)
    assert (verdict["notes"][1]["line"], "2 records" in verdict["notes"][1]["message"]) == (4, True)


def test_checkpoints_are_taken_from_a_servers_log_as_it_is(log, three_files, tmp_path):
    log.save(tmp_path / "logs")
    first, second, third = log.checkpoints
    noise = [
        "Traceback: checkpoint",
        json.dumps({"event": "call", "round_id": "checkpoint"}),
        third[:40],
        "\udcff",
    ]
    lines = [first, *noise, f"[pod/croupier-1/croupier] {second}", f"\x1b[36mcroupier-1  |\x1b[0m {third}"]
    (tmp_path / "a.gz").write_bytes(
        gzip.compress(BOM_UTF8 + "\r\n".join(lines).encode(errors="surrogateescape"))
    )
    (tmp_path / "none").write_text("\n".join(noise[:3]))
    three_files[0][-1] = three_files[1][-1] = three_files[2][-1] = b""
    log.save(tmp_path / "cut")

    def codes(logs, *names):
        verdict = verdict_of(audit, tmp_path / logs, *(f"--checkpoints={tmp_path / name}" for name in names))
        return [each["code"] for each in verdict["problems"]]

    assert codes("logs", "a.gz", "none") == []
    assert codes("cut", "a.gz").count("checkpoint_differs") == 3
    assert codes("logs", "none") == ["unreadable"]


# Retries, and bets that were settled twice

POINT = {"point": {"x": 250, "y": 150}, "stake": 5}
FIRST = {
    "spin": "17",
    "bets": [bet("red", id="1"), POINT],
    "table": BOOSTABLE | {"payouts": {"split": "16:1", "line": "4:1"}},
    "boosts": {"1": "50:1", "2": "60:1"},
    "tags": {"currency": "EUR", "table": "7"},
}


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ({}, {"omit_results": True}),
        ({}, {"spin": " 17 ", "on_invalid": "refuse", "carried": [], "window": None}),
        ({}, {"bets": [bet("red", id="1", free=None), POINT | {"id": "", "player": "", "free": False}]}),
        ({}, {"boosts": {"2": "60:1", "1": "50:1"}, "tags": {"table": "7", "currency": "EUR"}}),
        ({}, {"table": BOOSTABLE | {"payouts": {"line": "4:1", "split": "16:1"}, "rules": {"offers": {}}}}),
        ({}, {"table": FIRST["table"] | {"rules": {"zero_rule": "lose"}}}),
        ({"tags": None, "boosts": None}, {"tags": {}, "boosts": {}}),
        (
            {"table": "european", "boosts": None},
            {"table": {"rule_set": "european", "payout_table": "standard", "limits": {}}, "boosts": None},
        ),
    ],
)
def test_a_retry_may_be_written_another_way_and_reach_another_writer(log, audited, first, second):
    other = Writer("w2")
    log.settle("r1", **FIRST | first)
    other.settle("r1", **FIRST | second)
    verdict = audited(other.stop())
    assert (verdict["retries"], verdict["codes"]) == (1, [])


@pytest.mark.parametrize(
    "second",
    [
        {"spin": "void"},
        {"tags": {"currency": "EUR"}},
        {"on_invalid": "return"},
        {"table": BOOSTABLE},
        {"bets": [bet("black", 99, id="1")]},
        {"bets": [{"position": "straight 1", "stake": 5}], "omit_results": True},
    ],
)
def test_the_same_bet_in_another_request_is_settled_twice(log, audited, second):
    log.settle("r1", **FIRST)
    log.settle("r1", **FIRST | second)
    verdict = audited()
    assert (verdict["retries"], verdict["codes"]) == (0, ["settled_twice"])
    assert (verdict["problems"][0]["round_id"], verdict["problems"][0]["line"]) == ("r1", 4)


@pytest.mark.parametrize(
    ("round_id", "second"),
    [
        ("", {}),
        ("r1", {"tags": {"currency": "USD", "table": "7"}}),
        ("r1", {"bets": [bet("red", id="1", player="bob"), bet("red", id="2")]}),
        ("r1", {"bets": [POINT | {"stake": 6}, POINT | {"stake": 6}, POINT | {"id": "9"}]}),
        ("r1", {"bets": []}),
    ],
)
def test_a_round_may_be_split_over_several_requests(log, audited, round_id, second):
    log.settle(round_id, **FIRST)
    log.settle(round_id, **FIRST | second)
    verdict = audited()
    assert (verdict["retries"], verdict["codes"]) == (0, [])


def test_paid_and_then_voided_is_told_in_plain_words(log, audited, tmp_path):
    bets = [bet("red", id="1", player="\x00Zoë"), bet("odd", id="2", player="\x00Zoë")]
    for spin in "1", "1", "void":
        log.settle("r1", spin, bets)
    (problem,) = audited()["problems"]
    assert (problem["player"], problem["line"]) == ("\x00Zoë", 5)
    assert problem["message"] == (
        f"The bet '1' of player '\\x00Zoë' was settled 2 times: with the spin 1 at "
        f"{tmp_path}/logs/w1-1.jsonl:3, and with the spin void here. "
        "The requests differ, so this is no retry. This request repeats 2 bets."
    )


def test_the_same_request_under_other_rules_is_no_retry(log, audited, tmp_path):
    """The two servers gave different answers, so the player may have been credited twice."""
    writers = []
    for name, zero_rule in ("w2", "lose"), ("w3", "half"):
        (rules := tmp_path / name).mkdir()
        (rules / "vip.toml").write_text(
            f'[rule_set]\nname = "a.vip"\nextends = "european"\nzero_rule = "{zero_rule}"'
        )
        writers.append(Writer(name, engine=engine_of(rules)))
        writers[-1].settle("r1", "0", RED, "a.vip")
    verdict = audited(*(writer.stop() for writer in writers))
    assert (verdict["retries"], verdict["codes"]) == (0, ["settled_twice"])


def test_a_settlement_with_no_currency_matches_every_currency(log, audited):
    log.settle("r1", "1", RED)
    log.settle("r1", "1", RED, tags={"currency": "EUR"})
    assert audited()["codes"] == ["settled_twice"]


# Tables


@pytest.mark.parametrize(
    ("drawn_at", "settled_at", "codes"),
    [
        ("european", "american", ["table_differs"]),
        ("european", DRAWN, ["table_differs"]),
        (DRAWN, BOOSTABLE, []),
        ("european", {"rule_set": "french", "limits": {"max": 99}, "payouts": {"straight": "30:1"}}, []),
    ],
)
def test_a_round_is_settled_at_the_game_that_drew_it(log, audited, drawn_at, settled_at, codes):
    drawn = log.draw("r1", 0, drawn_at)
    boosts = {"1": "49:1"} if settled_at == DRAWN else drawn["boosts"]
    log.settle("r1", drawn["spin"], RED, settled_at, boosts=boosts)
    assert audited()["codes"] == codes


@pytest.mark.parametrize(
    ("round_id", "table", "codes"), [("r1", "mini", ["table_differs"]), ("", "mini", []), ("r1", DRAWN, [])]
)
def test_settlements_of_one_round_share_a_wheel(log, audited, round_id, table, codes):
    log.settle(round_id, "1")
    log.settle(round_id, "void", table=table)
    assert audited()["codes"] == codes


# Draws


@pytest.mark.parametrize(
    ("second", "codes"),
    [
        ({"round_id": "r2"}, ["nonce_reused"]),
        ({"round_id": "r1"}, []),
        ({"round_id": "r2", "client_seed": "bob"}, []),
        ({"round_id": "r2", "seed": SEED[::-1]}, []),
        ({"round_id": ""}, ["draw_unsettled"]),
    ],
)
def test_a_nonce_serves_one_round(log, audited, second, codes):
    log.play("r1", 1)
    log.play(nonce=1, **second)
    assert audited()["codes"] == codes


@pytest.mark.parametrize(
    ("nonces", "gaps"),
    [((0, 1, 2), []), ((2, 1), []), ((2, 3), ["nonce 1,"]), ((0, 2, 6), ["nonce 1,", "nonces 3 to 5,"])],
)
def test_nonces_leave_no_gap(log, audited, nonces, gaps):
    for nonce in nonces:
        log.play(f"r{nonce}", nonce)
    verdict = audited()
    assert verdict["codes"] == ["nonce_skipped"] * len(gaps)
    assert all(gap in note["message"] for gap, note in zip(gaps, verdict["notes"], strict=True))


@pytest.mark.parametrize(
    ("settlements", "is_noted"),
    [
        ([], True),
        ([("no-spin", [])], True),
        ([("void", RED)], True),
        ([(POCKETS[0], RED), ("void", [bet("red", player="bob")])], True),
        ([(POCKETS[0], RED), ("void", [])], False),
    ],
)
def test_a_draw_is_settled(log, audited, settlements, is_noted):
    log.draw("r1", 0)
    for spin, bets in settlements:
        log.settle("r1", spin, bets)
    log.draw("")
    log.settle("never drawn", "void", RED)
    verdict = audited()
    assert verdict["codes"] == ["draw_unsettled"] * is_noted
    assert all(note["round_id"] == "r1" for note in verdict["notes"])


def test_a_revealed_seed_must_give_the_pocket_and_the_boosts(log, audited):
    assert log.play("honest", 0)["spin"] == POCKETS[0]
    log.play("pocket", 1, forged={"spin": "8"})
    log.play("boosts", 2, DRAWN, forged={"boosts": {"1": "49:1"}})
    assert audited()["codes"] == []
    verdict = audited(seeds=[SEED], stop=False)
    assert (verdict["codes"][:2], verdict["draws_verified"]) == (["draw_differs"] * 2, 1)
    assert verdict["problems"][0]["message"] == f"The revealed seed gives {POCKETS[1]}, and the log has 8."


def test_what_no_seed_verifies_is_noted(log, audited):
    log.play("verified", 1)
    log.play("secret", 1, seed="s" * 32)
    log.play("unseeded")
    log.settle("real wheel", "1")
    log.settle("", "1")
    log.settle("", "2")
    log.settle("void", "void")
    verdict = audited(seeds=[f"\ufeff {SEED}\t\r", "", f"{SEED}\r{'u' * 64}", "too short"])
    assert verdict["codes"] == ["seed_unused"] * 2 + ["unverified"] * 5
    assert [note["line"] for note in verdict["notes"][:2]] == [4, 5]
    assert [note.get("round_id") for note in verdict["notes"][2:]] == [
        "secret",
        "unseeded",
        "real wheel",
        None,
        None,
    ]
    assert "u" * 32 not in json.dumps(verdict)


def test_a_file_with_no_seed_does_not_pass(log, audited):
    assert audited(seeds=["round,seed"])["codes"][0] == "unreadable"


# Carried bets


@pytest.mark.parametrize(
    ("sent_in", "notes"),
    [
        ([{}], 0),
        ([{"position": "ROUGE"}], 0),
        ([], 1),
        ([{}, {}], 1),
        ([{"stake": 20}], 2),
        ([{"player": "bob"}], 2),
        ([{"prison_depth": 0}], 2),
    ],
)
def test_a_carried_bet_comes_back_once(log, audited, sent_in, notes):
    for _ in range(2):
        (prisoner,) = log.settle("r0", "0", RED, "en-prison")["carried"]
    for number, change in enumerate(sent_in, 1):
        for omit_results in False, True, True:
            log.settle(
                f"r{number}", "1", [], "en-prison", carried=[prisoner | change], omit_results=omit_results
            )
    verdict = audited(partial=True)
    assert verdict["codes"] == ["carried_unmatched"] * notes
    assert all(note["player"] in ("ann", "bob") for note in verdict["notes"])
    is_invented = notes == 2 or len(sent_in) == 2
    assert [each["code"] for each in audited(stop=False)["problems"]] == ["carried_invented"] * is_invented


def test_rounds_in_the_test_currency_are_replayed_but_are_no_part_of_the_history(tmp_path):
    writer, test = Writer(), {"tags": {"currency": "XTS"}}
    writer.play("1", nonce=0)
    writer.draw("2", nonce=0, **test)
    writer.settle("1", "0", [bet("red", id="1")], "milton-bradley-1939", **test)
    writer.settle("1", "2", [bet("red", id="1")], **test)
    writer.stop().save(tmp_path / "log")
    (tmp_path / "seeds").write_text(SEED)

    verdict = verdict_of(audit, tmp_path / "log", "--seeds", tmp_path / "seeds")

    assert (verdict["settlements"], verdict["draws_verified"], verdict["problems"], verdict["notes"]) == (
        3,
        2,
        [],
        [],
    )
