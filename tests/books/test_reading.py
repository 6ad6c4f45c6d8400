"""The reader that every command shares, seen through `croupier replay`."""

import errno
import gzip
import os
from codecs import BOM_UTF8
from pathlib import Path

import pytest

from croupier.cli.replay import replay
from croupier.round_log.reader import is_round_log
from tests.books.logs import SAMPLE, Writer, bet, engine_of, found, text_of, verdict_of
from tests.support.server import croupier


@pytest.fixture
def files():
    """Two files of five lines: a header, rules, two settlements and an end."""
    writer = Writer()
    for number in range(4):
        if number == 2:
            writer.rotate()
        writer.settle(f"r{number}", "17", [bet("17", player="Zoë\x01", point=None, free=True)])
    return writer.stop().files


@pytest.fixture
def read(tmp_path):
    """Replays a directory of files with these contents, and gives the count, problems and notes."""

    def read(*contents, **named):
        for name, content in [*((f"{n}.jsonl", each) for n, each in enumerate(contents)), *named.items()]:
            (tmp_path / name).write_bytes(content if isinstance(content, bytes) else text_of(content))
        verdict = verdict_of(replay, tmp_path)
        return verdict["settlements"], found(verdict["problems"]), found(verdict["notes"])

    return read


RESAVED = {
    "as written": lambda text: text,
    "byte-order mark": lambda text: BOM_UTF8 + text,
    "CRLF": lambda text: text.replace(b"\n", b"\r\n"),
    "blank lines": lambda text: b"\n" + text.replace(b"\n", b"\n \r\n\n"),
    "no last line ending": lambda text: text[:-1],
    "all at once": lambda text: BOM_UTF8 + text.replace(b"\n", b"\r\n\r\n")[:-4],
    "blanks from a trial write": lambda text: text + b" " * 100,
}


@pytest.mark.parametrize("resaved", RESAVED.values(), ids=RESAVED)
@pytest.mark.parametrize("is_joined", [False, True])
def test_saving_again_and_joining_change_nothing(files, read, resaved, is_joined):
    texts = [resaved(text) for text in (text_of(files[1]), SAMPLE.read_bytes(), text_of(files[0]))]
    assert read(*([b"".join(texts)] if is_joined else texts)) == (12, [], [])


def test_gzip_is_read_and_other_names_are_noted(files, read):
    first, second = map(text_of, files)
    named = {"a.jsonl.gz": gzip.compress(first), "b.jsonl.1": second, "c.JSONL": second, "notes.txt": b"x"}
    assert read(**named) == (2, [], [("skipped", None)] * 2)


def test_a_file_that_is_named_is_read_whatever_its_name_and_so_is_a_pipe(files, tmp_path):
    (tmp_path / "log.1").write_bytes(text_of(files[0]))
    run = croupier("replay", tmp_path / "log.1", "-", stdin=text_of(files[1]).decode())
    assert (run.returncode, run.stdout) == (0, "4 settlements, 0 draws, 0 problems.\n")


def test_linked_directories_are_read_once(files, tmp_path):
    (tmp_path / "live").mkdir()
    (tmp_path / "archive").mkdir()
    (tmp_path / "archive/a.jsonl").write_bytes(text_of(files[0]))
    (tmp_path / "live/archive").symlink_to("../archive")
    (tmp_path / "archive/live").symlink_to("../live")
    assert verdict_of(replay, tmp_path / "live")["settlements"] == 2


@pytest.mark.parametrize(
    ("name", "spoil", "words"),
    [
        ("a.jsonl", lambda text: text.replace(b"\n", b"\r"), "end in CR alone"),
        ("a.jsonl", lambda text: text.decode().encode("utf-16"), "UTF-16"),
        ("a.jsonl", gzip.compress, "its name does not end in .gz"),
        ("a.jsonl", lambda text: text.partition(b"\n")[2], "does not start with a header"),
        ("a.jsonl", lambda text: text.replace(b'"format":2', b'"format":3'), "has format 3"),
        ("a.jsonl", lambda text: text.replace(b'"writer":"w1",', b""), "lacks its writer"),
        ("a.jsonl", lambda _: b"hello", "does not start with a header"),
        ("a.jsonl", lambda _: b'{"table": {}}\n' * 3, "does not start with a header"),
        ("a.jsonl.gz", lambda text: text, "Not a gzipped file"),
        ("a.jsonl.gz", lambda text: gzip.compress(text)[:-20], "ended before the end-of-stream"),
        ("a.jsonl.gz", lambda text: gzip.compress(text)[:12] + b"\xff" * 99, "decompressing"),
    ],
)
def test_a_file_that_is_no_log_is_one_problem_that_names_the_cause(files, tmp_path, name, spoil, words):
    (tmp_path / name).write_bytes(spoil(text_of(files[0])))
    (problem,) = verdict_of(replay, tmp_path, SAMPLE)["problems"]
    assert (problem["code"], problem["file"]) == ("unreadable", str(tmp_path / name))
    assert words in problem["message"]


def test_only_a_log_is_taken_for_one(tmp_path):
    (tmp_path / "requests.jsonl").write_text('{"table": {}}\n')
    (tmp_path / "log.gz").write_bytes(gzip.compress(SAMPLE.read_bytes()))
    paths = tmp_path / "requests.jsonl", tmp_path / "log.gz", tmp_path
    assert list(map(is_round_log, paths)) == [False, True, True]


@pytest.mark.parametrize("content", [b"", b"\n \n", b"\0" * 100, b'{"type":"hea'])
def test_what_a_crash_leaves_of_a_new_file_is_noted_but_is_no_log(files, read, content):
    settlements, problems, ((code, _),) = read(content)
    assert (settlements, problems, code) == (0, [("unreadable", None)], "open_end")
    assert read(content, files[0])[:2] == (2, [])


def test_no_input_at_all_does_not_pass(read):
    assert read() == (0, [("unreadable", None)], [])
    assert croupier("replay", "-", stdin="").returncode == 1


def test_a_directory_that_may_not_be_read_does_not_pass(files, read, tmp_path, monkeypatch):
    """The refusal is staged, since root may read anything."""

    def scandir(path, real=os.scandir):
        if Path(path) != tmp_path:
            raise PermissionError(errno.EACCES, "Permission denied", path)
        return real(path)

    monkeypatch.setattr(os, "scandir", scandir)
    (tmp_path / "lost+found").mkdir()
    assert read(files[0]) == (2, [], [])
    (tmp_path / "other-server").mkdir()
    assert read(files[0]) == (2, [("unreadable", None)], [])


def test_a_line_may_be_cut_at_any_byte(read):
    writer = Writer()
    writer.settle(
        "r", "0", [{"player": "Zoë\x01😀", "point": {"x": 2.5e2, "y": -1e-7}, "stake": 1, "free": True}]
    )
    header, rules, record = writer.files[0]
    cuts = [
        text_of([header.replace(b"w1", b"%d" % end)]) + record[:end].replace(b'"sequence":3', b'"sequence":2')
        for end in range(1, len(record))
    ]
    assert read(b"".join(cuts)) == (0, [], [("open_end", line) for line in range(2, len(record) + 1)])
    for end in range(1, len(header)):
        assert read(header[:end] + text_of([header, rules, record])) == (1, [], [("open_end", 1)])


@pytest.mark.parametrize("between", [b"", b"\0" * 100, b"\n", b"\r\n\r\n", BOM_UTF8])
def test_a_file_that_was_cut_short_may_be_joined_to_the_next(files, read, between):
    assert read(text_of(files[0][:4])[:-30] + between + text_of(files[1])) == (3, [], [("open_end", 4)])


def test_a_line_cut_short_is_harmless_only_as_the_last_of_an_open_file(files, read):
    header, rules, first, second, _ = files[0]
    assert read([header, rules, first[:-9], second])[1] == [("unreadable", 3), ("broken_chain", 4)]
    assert read(text_of([header, rules, first]) + b"garbage")[1] == [("unreadable", 4)]
    assert read(text_of(files[0]) + second[:-9])[1] == [("broken_chain", 6)]
    assert read(text_of(files[0]) + header[:-9])[1:] == ([], [("open_end", 6)])


def test_text_that_looks_like_a_header_is_not_one(read):
    """The sample's rules have the alias `type = "header"`."""
    text = SAMPLE.with_name("format-1-own-games.jsonl").read_bytes()
    start = text.index(b'{"type":"header",', 1)
    assert read(text) == (16, [], [])
    assert read(text[: start + 33]) == (1, [], [("open_end", 4)])


@pytest.mark.parametrize(
    ("change", "line"),
    [
        (lambda lines: lines.pop(2), 3),
        (lambda lines: lines.insert(3, lines[2]), 4),
        (lambda lines: lines.__setitem__(2, lines[2].replace(b"SettleSpin", b"SettleBatch")), 4),
        (lambda lines: lines.__setitem__(2, lines[2] + b" "), 4),
        (lambda lines: lines.__setitem__(3, lines[3].replace(b'"previous"', b'"other"')), 4),
        (lambda lines: lines.__setitem__(0, lines[0].replace(b'"format":2', b'"format":1')), 2),
    ],
    ids=["deleted", "repeated", "edited", "padded", "unlinked", "called format 1"],
)
def test_a_files_own_chain_is_checked(files, read, change, line):
    change(files[0])
    assert read(files[0])[1][0] == ("broken_chain", line)


def test_nothing_may_follow_an_end(read):
    writer = Writer()
    writer.settle("r1", "1")
    writer.add("end")
    writer.settle("r2", "1")
    assert read(*writer.files) == (2, [("broken_chain", 5)], [])


@pytest.mark.parametrize("order", [(0, 1, 2, 3), (3, 2, 1, 0), (1, 3, 0, 2)])
def test_the_longest_copy_counts(files, read, order):
    whole = text_of(files[0])
    copies = [text_of(files[0][:1]), text_of(files[0][:4])[:-30], whole, whole.replace(b"\n", b"\r\n")]
    assert read(*(copies[index] for index in order)) == (2, [], [])


@pytest.mark.parametrize("step", [1, -1])
def test_copies_that_disagree_are_a_problem(files, read, step):
    forged = [*files[0][:2], files[0][2].replace(b"SettleSpin", b"SettleBatch")]
    assert read(*[files[0], forged][::step]) == (2, [("broken_chain", 3)], [])


def test_joined_logs_may_give_one_name_to_different_rules(read, tmp_path_factory):
    files = []
    for name, zero_rule, payout in ("w1", "lose", 0), ("w2", "half", 5):
        rules = tmp_path_factory.mktemp("rules")
        keys = f'name = "acme.vip"\nextends = "european"\nzero_rule = "{zero_rule}"'
        (rules / "vip.toml").write_text(f"[rule_set]\n{keys}")
        writer = Writer(name, engine=engine_of(rules))
        assert writer.settle(name, "0", [bet("red")], "acme.vip")["totals"]["payout"] == payout
        files += writer.files
    assert read(files[0] + files[1]) == (2, [], [])


def test_a_file_cannot_borrow_the_rules_of_the_one_before(files, read):
    borrower = Writer("w2")
    borrower._pairs.add(("european", "standard"))
    borrower.settle("r", "1")
    assert read(files[0] + borrower.files[0]) == (3, [("unreadable", 7)], [])


def test_a_request_finds_the_rules_line_of_its_own_pair_of_names(read):
    writer = Writer()
    for table in "european", {"rule_set": "european", "payout_table": "multiplier"}, "european":
        writer.draw("", table=table)
        writer.settle("", "17", [bet("17")], table)
    assert read(*writer.files) == (3, [], [])
