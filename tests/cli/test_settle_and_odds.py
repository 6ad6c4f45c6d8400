import json
from fractions import Fraction

import pytest
from click.testing import CliRunner

from croupier.cli.odds import odds
from croupier.cli.play import settle
from tests.support.plain_table import odds_in
from tests.support.server import ROOT, croupier
from tests.support.sheets import EVERY_GAME

EXAMPLES = f"--rules-dir={ROOT}/docs/examples"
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


def test_settle_prints_free_chips_and_what_a_cap_withheld():
    bets = [
        {"player": "p1", "position": "17", "stake": 100},
        {"player": "p2", "position": "odd", "stake": 10, "free": True},
    ]
    round_ = {"table": {"rule_set": "european", "limits": {"max_win": 1000}}, "spin": "17", "bets": bets}
    printed = rows(croupier("settle", stdin=json.dumps(round_)).stdout)

    assert ["p1", "17", "100", "won", "35:1", "1100", "0", "2500"] in printed
    assert ["p2", "odd", "(free)", "10", "won", "1:1", "10", "0", "0"] in printed
    assert ["Player", "Stake", "Free", "chips", "Carried", "in", "Payout", "Held", "Capped"] in printed
    assert ["Total", "100", "10", "0", "1110", "0", "2500"] in printed


@pytest.mark.parametrize(
    ("name", "fields", "row"),
    [
        ("example.money-wheel", {"spin": "joker"}, "joker 10 won 40:1 410 0"),
        ("example.shared-boosts", {"spin": "17", "boosts": {"17": "499:1"}}, "16-17-18 10 won 497:3 1666 0"),
        ("example.two-balls", {"spin": "20+17"}, "17-20 10 won 16:1 170 0"),
    ],
)
def test_settle_prints_each_kind_of_game(name, fields, row):
    round_ = {"table": {"rule_set": name}, "bets": [{"position": row.split()[0], "stake": 10}]} | fields
    printed = CliRunner().invoke(settle, [EXAMPLES], input=json.dumps(round_)).stdout
    assert printed.startswith(f"Spin: {fields['spin']}")
    assert row.split() in rows(printed)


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
    assert ["basket", "1", "5/38", "33:5", "6:1", "3/38", "7.8947%", "35/38", "92.1053%", "2.3662"] in printed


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


def test_odds_has_the_digest_of_a_live_table(tmp_path, http):
    table = {"rule_set": "french", "rules": {"rounding": "refuse"}, "limits": {"max": 500}}
    path = tmp_path / "table.json"
    path.write_text(json.dumps(table), encoding="utf-8-sig")
    live = http.post("/v1/describe", json={"table": table}).json()["rules_digest"]

    assert json.loads(croupier("odds", "--table", path, "--json").stdout)["rules_digest"] == live


@pytest.mark.parametrize(
    ("arguments", "text", "cause"),
    [
        (["--table=-"], "rule_set = 1", "must be JSON"),
        (["--table=-"], '{"rule_set": "french", "limit": {}}', "limit: "),
        (["--table=-"], json.dumps(ROUND), "Give only its table"),
        (["--table=-"], '{"rule_set": "french", "payouts": {"line": "5"}}', "table.payouts.line: "),
        (["--table=-", "french"], "{}", "either a rule set's name or --table"),
    ],
)
def test_a_faulty_table_is_explained(arguments, text, cause):
    run = croupier("odds", *arguments, stdin=text)
    assert (run.returncode > 0, run.stdout, run.stderr.count("\n")) == (True, "", 1)
    assert cause in run.stderr


def test_odds_gives_a_row_to_each_spot_with_its_own_price_and_lists_limits():
    table = {
        "rule_set": "european",
        "position_payouts": {"first four": "6:1"},
        "limits": {"max_win": 900, "by_kind": {"line": {"min": 5}}},
    }
    printed = rows(croupier("odds", "--table=-", stdin=json.dumps(table)).stdout)

    corners = [row[1:-5] for row in printed if row[:1] == ["corner"] and "4/37" in row]
    assert corners == [
        ["(0-1-2-3)", "1", "4/37", "33:4", "6:1"],
        ["(the", "others)", "22", "4/37", "33:4", "8:1"],
    ]
    assert ["Limits:", "max_win", "900,", "line", "min", "5"] in printed


def test_odds_tells_apart_spots_of_one_kind_and_one_edge_that_differ_in_size(tmp_path):
    (tmp_path / "a.toml").write_text(
        '[rule_set]\nname = "acme.a"\nextends = "mini"\npayout_table = "acme.a"\n'
        'felt.outside = { few = { pockets = "0 12" }, many = { pockets = "0 4 8 12" } }\n'
        '[payout_table]\nname = "acme.a"\npayouts.special = "5:1"\nposition_payouts.many = "2:1"'
    )
    sheet = json.loads(croupier("odds", "acme.a", "--rules-dir", tmp_path, "--json").stdout)
    found = {(row["probability"], row["pays"], row["house_edge"]) for row in sheet["kinds"]}
    assert found == {("2/13", "5:1", "1/13"), ("4/13", "2:1", "1/13")}


def test_odds_gives_a_boost_plans_true_return_beside_the_return_without_it():
    run = croupier("odds", "european", "--payout-table=multiplier-drawn")
    straight = next(row for row in rows(run.stdout) if row[:1] == ["straight"])

    assert straight[4:-1] == ["29:1", "1/37", "2.7027%", "36/37", "97.2973%", "81.0811%"]
    assert "49:1 (60%), 99:1 (22%)" in run.stdout


def test_odds_gives_deviations_and_the_edges_of_announced_bets():
    table = {"rule_set": "european", "position_payouts": {"0-2-3": "10:1"}}
    sheet = json.loads(croupier("odds", "--table=-", "--json", stdin=json.dumps(table)).stdout)

    deviations = {row["kind"]: row["standard_deviation"] for row in sheet["kinds"]}
    assert (deviations["straight"], deviations["even_money"]) == pytest.approx(
        (216 / 37, (1368 / 1369) ** 0.5)
    )
    edges = {position: row["house_edge"] for row in sheet["announced"] for position in row["positions"]}
    # The trio's edge is now 4/37. It takes 2 of the 9 chips of voisins, and 3 of the 17 of complete-0.
    assert (edges["voisins"], edges["complete-0"]) == ("5/111", "26/629")
    assert edges["tiers"] == edges["neighbours-0-2"] == edges["finale-7"] == "1/37"


def test_the_deviation_of_a_prison_bet_counts_its_release():
    # The return is 2 with a chance of 18/37, and 1 with a chance of 1/37 * 1/2.
    rows = json.loads(croupier("odds", "en-prison", "--json").stdout)["kinds"]
    assert rows[-1]["standard_deviation"] == pytest.approx((145 / 74 - (73 / 74) ** 2) ** 0.5)


@pytest.mark.parametrize("name", ["example.money-wheel", "example.shared-boosts", "example.two-balls"])
def test_the_sheet_of_each_kind_of_game_has_the_models_figures(name):
    game, sheet = EVERY_GAME[name], json.loads(CliRunner().invoke(odds, [name, EXAMPLES, "--json"]).stdout)

    assert sorted(position for row in sheet["kinds"] for position in row["positions"]) == sorted(game.spots)
    for row in sheet["kinds"]:
        position = row["positions"][-1]
        mean, (usual, both) = game.mean_return(position), game.prices[position]
        assert Fraction(row["probability"]) == game.chance_of_a_win(position)
        assert (Fraction(row["return_to_player"]), Fraction(row["house_edge"])) == (mean, 1 - mean)
        assert row["standard_deviation"] ** 2 == pytest.approx(game.mean_return(position, power=2) - mean**2)
        assert odds_in(row["pays"]) == (usual or both)
        assert odds_in(row.get("pays_both")) == (both or usual if game.balls == 2 else None)


def test_the_printed_sheet_of_two_balls_has_no_price_for_one_where_both_are_needed():
    printed = [row[:6] for row in rows(CliRunner().invoke(odds, ["example.two-balls", EXAMPLES]).stdout)]
    assert ["straight", "37", "73/1369", "1296:73", "17:1", "34:1"] in printed
    assert ["dozen", "3", "144/1369", "1225:144", "8:1", "73/1369"] in printed


def test_odds_gives_the_largest_win_and_the_return_that_max_win_leaves():
    """500 on a number wins 17,500, of which 3,000 is paid. With its stake, that returns 7 times in 37."""
    limits = {"max": 1000, "by_kind": {"straight": {"max": 500}}, "max_win": 3000}
    table = json.dumps({"rule_set": "european", "limits": limits})
    sheet = json.loads(CliRunner().invoke(odds, ["--table=-", "--json"], input=table).stdout)
    largest = {row.get("kind") or row["name"]: row["largest"] for row in sheet["kinds"] + sheet["announced"]}

    assert largest["straight"] == {"stake": 500, "win": 3000, "return_to_player": "7/37"}
    assert largest["dozen"] == {"stake": 1000, "win": 2000}
    # Tiers is six splits of 1,000. Twelve pockets pay one of them, with 3,000 of its 17,000.
    assert largest["tiers"] == {"stake": 6000, "win": 3000, "return_to_player": "8/37"}
    assert ["straight", "500", "3,000", "18.9189%"] in rows(
        CliRunner().invoke(odds, ["--table=-"], input=table).stdout
    )
