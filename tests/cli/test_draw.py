import json
import subprocess

import pytest
from click.testing import CliRunner

from croupier.cli.play import draw
from tests.support.plain_draw import seeded_draw
from tests.support.server import CROUPIER, ROOT, croupier
from tests.support.sheets import EVERY_GAME

SEED = "f7b51b19a4563681f2c1e00ef747884a"


def lines(*arguments, stdin=None):
    run = CliRunner().invoke(draw, arguments, input=stdin)
    assert run.exit_code == 0, run.output
    return run.stdout.splitlines()


def test_the_published_vectors():
    seeds = f"--server-seed={SEED}", "--client-seed=94ffb08138facf8cffa9c376d703aaed"
    assert croupier("draw", "european", "--count=3", *seeds).stdout == "33\n6\n22\n"
    assert lines("european", "--count=2", "--nonce=1", *seeds) == ["6", "22"]


def test_it_prints_what_the_server_draws(doors):
    table = {"rule_set": "triple-zero", "payout_table": "multiplier-drawn"}
    flags = "--table=-", "--count=20", f"--server-seed={SEED}"
    answers = [
        doors.call("DrawSpin", {"table": table, "seeds": {"server_seed": SEED, "nonce": n}})
        for n in range(20)
    ]

    with_boosts = map(str.split, lines(*flags, "--boosts", stdin=json.dumps(table)))

    assert [(spin, dict(each.split("=") for each in boosts)) for spin, *boosts in with_boosts] == [
        (answer["spin"], answer["boosts"]) for answer in answers
    ]
    assert lines(*flags, stdin=json.dumps(table)) == [answer["spin"] for answer in answers]


@pytest.mark.parametrize("name", ["example.money-wheel", "example.shared-boosts", "example.two-balls"])
def test_it_prints_the_models_draws_of_each_kind_of_game(name):
    flags = name, f"--rules-dir={ROOT}/docs/examples", "--count=50", f"--server-seed={SEED}"
    draws = [seeded_draw(EVERY_GAME[name], SEED, "", nonce) for nonce in range(50)]

    assert lines(*flags) == [spin for spin, _ in draws]
    assert lines(*flags, "--boosts") == [
        " ".join([spin, *map("=".join, boosts.items())]) for spin, boosts in draws
    ]


def test_without_seeds_each_run_differs_and_covers_the_wheel():
    one, other = (
        lines("example.boule", f"--rules-dir={ROOT}/docs/examples", "--count=5000") for _ in range(2)
    )
    assert (len(one), set(one), one == other) == (5000, set("123456789"), False)


def test_it_streams_and_stops_quietly_when_its_reader_does():
    command = [CROUPIER, "draw", "mini", f"--count={10**15}"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert int(process.stdout.readline()) in range(13)
        process.stdout.close()
        assert process.stderr.read() == b""


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["klingon"], "known names"),
        (["european", "--nonce=0"], "need --server-seed"),
        (["european", "--server-seed="], "32 to 64"),
        (["european", f"--server-seed={SEED * 3}"], "32 to 64"),
        (["european", f"--server-seed={SEED}", "--client-seed=\udcff"], "not UTF-8"),
        (["european", f"--server-seed={SEED}", f"--nonce={2**53 - 1}", "--count=2"], "last draw's nonce"),
    ],
)
def test_a_mistake_is_named_and_the_seed_is_not(arguments, words):
    run = CliRunner().invoke(draw, arguments)
    assert (run.exit_code > 0, run.stdout, words in run.stderr, SEED in run.stderr) == (True, "", True, False)
