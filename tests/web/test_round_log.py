"""The table against a server with a round log, and what the log then shows."""

import json

import pytest
from playwright.sync_api import expect

from tests.support.server import croupier, running_server
from tests.web.table_page import INSECURE_HOST
from tests.web.test_staged_boosts import STAGED_BOOST

pytestmark = pytest.mark.browser


def logged(log):
    lines = [json.loads(line) for file in log.glob("*.jsonl") for line in file.read_text().splitlines()]
    return [line for line in lines if line["type"] in ("draw", "settlement")]


def rounds(log):
    """The types of each round's records, in the order of play."""
    types = {}
    for record in sorted(logged(log), key=lambda record: record["time"]):
        assert record["request"]["tags"] == {"currency": "XTS"}
        types.setdefault(record["request"]["round_id"], []).append(record["type"])
    return list(types.values())


def read(command, log, *flags):
    done = croupier(command, log, "--json", *flags)
    assert done.returncode == 0, done.stdout + done.stderr
    return json.loads(done.stdout)


def lose_answer(table, path):
    """The next request to `path` reaches the server, and its answer never reaches the table."""
    table.page.evaluate(
        """path => {
            const { fetch } = window;
            window.fetch = async (url, request) => {
                const answer = await fetch(url, request);
                if (!url.endsWith(path)) return answer;
                window.fetch = fetch;
                throw new TypeError("Failed to fetch");
            };
        }""",
        path,
    )


def test_every_kind_of_round_has_its_own_id_and_the_report_has_the_banks_gain(open_table, tmp_path):
    with running_server("--round-log", tmp_path) as server:
        table = open_table(server.http_url)
        table.bet("red", counters=10)
        table.spin("no-spin")
        table.spin("0")
        table.surrender("Player 1's 10 on Red, for 5 back")
        expect(table.notice).to_contain_text("surrenders")
        table.bet("odd")
        table.change_table("european", "multiplier-drawn")
        table.bet("odd")
        table.spin("")
        table.page.locator("#boosted").select_option("7")
        table.spin("")
        gain = table.saved_game()["ledger"]["bank"] - 100_000
        table.seat("Ann", box=200)
        table.spin("")

    drawn, staged = ["draw", "settlement"], [["draw"], ["settlement"]]
    assert rounds(tmp_path) == [*[["settlement"]] * 4, drawn, *staged, drawn]
    assert read("audit", tmp_path)["problems"] == []
    rows = read("report", tmp_path, "--by", "round")["rows"]
    assert {row["tag.currency"] for row in rows} == {"XTS"}
    assert sum(row["gain"] for row in rows) == gain


@pytest.mark.parametrize(
    ("host", "first_rounds"),
    [
        pytest.param("127.0.0.1", [["draw", "draw", "settlement", "settlement"]], id="seeded"),
        pytest.param(INSECURE_HOST, [["draw"], ["draw", "settlement", "settlement"]], id="unseeded"),
    ],
)
def test_a_lost_answer_and_a_reload_make_a_retry_but_another_draw_does_not(
    open_table, tmp_path, host, first_rounds
):
    with running_server("--round-log", tmp_path) as server:
        table = open_table(f"http://{host}:{server.http_port}")
        table.change_table("european")
        table.bet("17")
        for path in "/v1/spin", "/v1/settle":
            lose_answer(table, path)
            table.spin_button.click()
            expect(table.notice).to_have_text("The server gave no answer.")
            table.page.reload()
        table.button("Pay the result").click()
        expect(table.call).to_have_text("Place your bets")

        table.bet("red")
        lose_answer(table, "/v1/settle")
        table.button("Rules").click()
        table.page.locator("#rule-set").select_option("french")
        table.button("Change table").click()
        expect(table.page.get_by_role("alert")).to_have_text("The server gave no answer.")
        table.page.reload()
        table.change_table("french")

    assert rounds(tmp_path) == [*first_rounds, ["settlement", "settlement"]]
    audit = read("audit", tmp_path)
    assert (audit["problems"], audit["retries"]) == ([], 2)
    assert [row["stake"] for row in read("report", tmp_path, "--by", "round")["rows"]] == [500, 500]


def test_another_client_seed_or_another_game_never_shares_an_id(open_table, tmp_path):
    log, file = tmp_path / "log", tmp_path / "game.json"
    with running_server("--round-log", log) as server:
        table = open_table(server.http_url)
        lose_answer(table, "/v1/spin")
        table.spin_button.click()
        expect(table.notice).to_have_text("The server gave no answer.")
        table.page.get_by_label("Your seed").fill("another")
        table.button("Set").click()
        table.spin("")

        table.bet("red")
        file.write_text(table.stored())
        for rule_set in "french", "mini":
            table.change_table(rule_set)
            table.open_file(file)

        table.load(STAGED_BOOST)
        table.button("Pay the result").click()
        expect(table.call).to_have_text("Place your bets")

    assert rounds(log) == [["draw"], ["draw", "settlement"], *[["settlement"]] * 3]
