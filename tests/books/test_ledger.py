"""Random histories, read in random parts, against a plain ledger that a back end would keep as it plays."""

import random
from collections import Counter, defaultdict
from datetime import datetime, timedelta

import pytest

from croupier.cli.audit import audit
from tests.books.logs import Writer, bet, rows_of, text_of, verdict_of

PLAYERS, CURRENCIES = ("ann", "bob", ""), ("EUR", "USD")
SPINS = "0", "0", "1", "2", "17", "void"
ODDS = {"17": 35, "red": 1, "black": 1}
WINS_ON = {"17": {"17"}, "red": {"1"}, "black": {"2", "17"}}


def by_the_rule_sheet(spin, bets, prisoners):
    """En prison, with one depth. Gives the amounts of one player's bets, and the bets that stay."""
    amounts, held = Counter(bets=len(bets)), []
    for each in bets:
        position, stake = each["position"], each["stake"]
        amounts["stake"] += stake
        if spin == "void":
            amounts.update(payout=stake, refunded=stake)
        elif spin in WINS_ON[position]:
            amounts["payout"] += stake * (ODDS[position] + 1)
        elif spin == "0" and position != "17":
            held.append(each | {"prison_depth": 1})
    for each in prisoners:
        amounts["carried_in"] += each["stake"]
        if spin in ("void", "0"):
            held.append(each)
        elif spin in WINS_ON[each["position"]]:
            amounts["payout"] += each["stake"]
    amounts["held"] = sum(each["stake"] for each in held)
    return amounts, held


class Studio:
    """Sends each player's part of a round as its own request, to any of three servers."""

    def __init__(self, seed):
        self.random, self.writers = random.Random(seed), [Writer(f"w{number}") for number in range(3)]
        self.now, self.ledger = datetime.fromisoformat("2026-03-14T12:01:00Z"), defaultdict(Counter)
        self.prisoners, self.sent = defaultdict(list), []

    def play(self, round_id):
        parts = {
            (player, currency): [
                bet(
                    self.random.choice(list(ODDS)),
                    self.random.choice([5, 10]),
                    player,
                    id=self.random.choice(["", n]),
                )
                for n in "12"[: self.random.randint(1, 2)]
            ]
            for player in self.random.sample(PLAYERS, 2)
            for currency in self.random.sample(CURRENCIES, self.random.randint(1, 2))
        }
        carried, booked = {key: self.prisoners[key] for key in parts}, {}
        for revision in range(self.random.choice([1, 1, 2, 3])):
            spin = self.random.choice(SPINS)
            self.now += timedelta(hours=self.random.choice([0, 0, 0, 25]))
            for key, amounts in booked.items():
                self.ledger[self.today, *key].subtract(amounts)
            for key, bets in parts.items():
                booked[key], self.prisoners[key] = by_the_rule_sheet(spin, bets, carried[key])
                self.ledger[self.today, *key].update(
                    booked[key], **{"corrections" if revision else "settlements": 1}
                )
                request = {"round_id": round_id, "spin": spin, "bets": bets, "carried": carried[key]}
                self.sent.append((key, request | {"revision": revision, "tags": {"currency": key[1]}}))
                self.send(self.sent[-1][1])
            if self.random.random() < 0.4:  # A retry may be of any earlier request, on any earlier day.
                key, request = self.random.choice(self.sent)
                self.ledger[self.today, *key]["retries"] += 1
                self.send(request)

    @property
    def today(self):
        return self.now.date().isoformat()

    def send(self, request):
        writer = self.random.choice(self.writers)
        if self.random.random() < 0.15:
            writer.rotate()
        writer.time = self.now
        writer.settle(table="en-prison", omit_results=self.random.random() < 0.5, **request)
        self.now = writer.time


@pytest.mark.parametrize("seed", range(12))
def test_however_the_log_is_split_over_runs_the_report_is_the_ledger(tmp_path, seed):
    studio = Studio(seed)
    for number in range(14):
        studio.play(f"r{number}")
    if is_spoiled := seed % 3 == 0:  # One request is paid twice, and has a prisoner that nobody gave out.
        request = studio.sent[-1][1]
        studio.send(request | {"spin": "1", "carried": [bet("red", 77, prison_depth=1)]})
    files = [lines for writer in studio.writers for lines in writer.stop().files]
    studio.random.shuffle(files)
    (whole := tmp_path / "whole").mkdir()
    (live := tmp_path / "live").mkdir()
    books = f"--books={tmp_path / 'books'}"

    for number, lines in enumerate(files):
        (whole / f"{number}.jsonl").write_bytes(text_of(lines))
        for length in sorted({studio.random.randint(1, len(lines)), len(lines)}):
            (live / f"{number}.jsonl").write_bytes(text_of(lines[:length]))
            if studio.random.random() < 0.3:
                verdict_of(audit, live, books)
    in_parts, at_once = verdict_of(audit, live, books), verdict_of(audit, whole)

    assert str(in_parts).replace(str(live), str(whole)) == str(at_once)
    if is_spoiled:
        assert {"settled_twice", "carried_invented"} <= {each["code"] for each in at_once["problems"]}
        return
    rows = rows_of(books, "--by=day", "--by=player")
    assert rows == rows_of(whole, "--by=day", "--by=player")
    columns = (
        "settlements",
        "corrections",
        "retries",
        "bets",
        "stake",
        "carried_in",
        "payout",
        "held",
        "refunded",
    )
    assert {
        (row["day"], row["player"], row["tag.currency"]): [row[name] for name in columns] for row in rows
    } == {key: [amounts[name] for name in columns] for key, amounts in studio.ledger.items()}
