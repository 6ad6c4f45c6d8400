import json

from tests.support.server import croupier

ROUND = {
    "table": {"rule_set": "milton-bradley-1939"},
    "spin": "0",
    "bets": [
        {"player": "p1", "position": "red", "stake": 10},
        {"player": "\x1b[2J\np2", "position": "0", "stake": 2},
    ],
}


def rows(text):
    return [line.split() for line in text.splitlines()]


def test_settle_gives_the_servers_exact_answer_from_a_file_or_standard_input(tmp_path, http):
    path = tmp_path / "round.json"
    path.write_bytes(json.dumps(ROUND, indent=2).replace("\n", "\r\n").encode("utf-8-sig"))
    expected = http.post("/v1/settle", json=ROUND).text + "\n"

    assert croupier("settle", path, "--json").stdout == expected
    assert croupier("settle", "--json", stdin=json.dumps(ROUND)).stdout == expected


def test_settle_prints_a_table_in_which_names_stay_text():
    printed = rows(croupier("settle", stdin=json.dumps(ROUND)).stdout)

    assert ["p1", "red", "10", "imprisoned", "0", "10"] in printed
    assert ["\\x1b[2J\\np2", "0", "2", "won", "35:1", "72", "0"] in printed
    assert ["Total", "12", "0", "72", "10"] in printed


def test_settle_escapes_what_the_terminal_cannot_show():
    round_ = ROUND | {"bets": [{"player": "\u674e", "position": "1", "stake": 1}]}
    printed = rows(croupier("settle", stdin=json.dumps(round_), env={"PYTHONIOENCODING": "cp1252"}).stdout)
    assert ["\\u674e", "1", "1", "lost", "0", "0"] in printed


def test_settle_explains_a_refusal():
    run = croupier("settle", stdin=json.dumps(ROUND | {"bets": [{"position": "3-4", "stake": 1}]}))
    assert (run.returncode, run.stdout) == (1, "")
    assert run.stderr.startswith("croupier: bets[0].position: The numbers in '3-4' do not touch")


def test_the_odds_sheet():
    printed = rows(croupier("odds", "american").stdout)
    assert ["basket", "1", "5/38", "33:5", "6:1", "3/38", "7.8947%", "35/38", "92.1053%"] in printed


def test_the_odds_of_an_operators_table_as_json(tmp_path):
    (tmp_path / "a.toml").write_text(
        '[rule_set]\nname = "acme.a"\nextends = "french"\nspares.0 = ["red"]\npayout_table = "standard"\n'
        '[payout_table]\nname = "acme.typo"\nextends = "standard"\npayouts.straight = "350:1"'
    )

    run = croupier("odds", "acme.a", "--payout-table=acme.typo", "--rules-dir", tmp_path, "--json")

    kinds = [
        (row["kind"], len(row["positions"]), row["house_edge"]) for row in json.loads(run.stdout)["kinds"]
    ]
    assert {("straight", 37, "-314/37"), ("even_money", 1, "1/74"), ("even_money", 5, "1/37")} <= set(kinds)
    assert "straight bets favour the player" in run.stderr


def test_odds_lists_the_names_for_an_unknown_one():
    run = croupier("odds", "klingon")
    assert (run.returncode, "american, atlantic-city" in run.stderr) == (1, True)
