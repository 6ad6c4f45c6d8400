"""The books at a million rounds, in ten parts that each stand for a day."""

from datetime import UTC, datetime
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import httpx

from tests.benchmarks import history
from tests.support.server import ROOT

DAYS, ROUNDS_IN_A_DAY, PLAYERS_IN_A_ROUND = 10, 100_000, 100_000
MOST_TIMES, MOST_MIB = 1.5, 400


def check_books(servers, scale):
    count, program = max(1, round(ROUNDS_IN_A_DAY * scale)), servers.our_program
    with TemporaryDirectory() as directory:
        log, books = Path(directory, "rounds"), Path(directory, "books")
        audits, reports = [], []
        for day in range(1, DAYS + 1):
            start = datetime.now(UTC).isoformat()
            with servers.fresh("--round-log", log) as server:
                history.play(server, count, first=(day - 1) * count)
            audits.append(history.run(program, "audit", log, "--books", books, count=day * count))
            if day in (1, DAYS):
                reports.append(history.run(program, "report", "--books", books, "--from", start, count=count))
        round_id = history.round_id_of(count // 2)
        replays = [
            history.run(program, "replay", "--books", books, "--round-id", round_id, count=1)
            for _ in range(5)
        ]
        at_once = history.run(program, "report", log, "--by", "round", count=DAYS * count)
        log_bytes, books_bytes = sum(file.stat().st_size for file in log.iterdir()), books.stat().st_size
        one_round = _report_on_one_player(
            servers, Path(directory, "two-balls"), round(PLAYERS_IN_A_ROUND * scale)
        )

    rounds, replay_seconds = DAYS * count, median(each.seconds for each in replays)
    rows = [
        _growth(f"Reading the tenth day of {count:,} rounds", audits[0], audits[-1]),
        _growth("Reporting the tenth day", *reports),
        (
            f"`replay --round-id` among {rounds:,} rounds",
            f"{replay_seconds:.2f} s",
            "1 s",
            replay_seconds < 1,
        ),
        (
            "Bytes for each round",
            f"{books_bytes / rounds:,.0f} in the books, and {log_bytes / rounds:,.0f} in the log",
            "half",
            books_bytes <= log_bytes / 2,
        ),
        _memory(f"`report --by round` straight from the log of {rounds:,} rounds", at_once),
        _memory(
            f"`report --player` on a two-ball round of {PLAYERS_IN_A_ROUND * scale:,.0f} players", one_round
        ),
    ]
    print("\n| Work | Measured | Target |\n|---|---|---|")
    for name, measured, target, is_met in rows:
        print(f"| {name} | {measured} | {target}{'' if is_met else ' MISSED'} |", flush=True)
    return all(row[-1] for row in rows)


def _report_on_one_player(servers, log, players):
    bets = [
        {"player": f"p{number}", "position": "17-20", "stake": 1 + number % 9} for number in range(players)
    ]
    request = {"table": {"rule_set": "example.two-balls"}, "round_id": "r", "spin": "17+5", "bets": bets}
    with servers.fresh("--round-log", log, "--rules-dir", ROOT / "docs/examples") as server:
        httpx.post(
            f"{server.http_url}/v1/settle", json=request, trust_env=False, timeout=60
        ).raise_for_status()
    return history.run(servers.our_program, "report", log, "--player", "p0", count=1)


def _growth(name, first, last):
    times = last.seconds / first.seconds
    return (
        name,
        f"{last.seconds:.1f} s, which is {times:.2f} times the first",
        f"{MOST_TIMES} times",
        times <= MOST_TIMES,
    )


def _memory(name, reading):
    return (
        name,
        f"{reading.peak_mib:.0f} MiB, in {reading.seconds:.0f} s",
        f"{MOST_MIB} MiB",
        reading.peak_mib < MOST_MIB,
    )
