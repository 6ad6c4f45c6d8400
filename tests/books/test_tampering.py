"""Any change to the lines before a checkpoint is found, even by one who mends the chain afterwards."""

import json
import tempfile
from pathlib import Path

from hypothesis import assume, given, settings
from hypothesis import strategies as st

from croupier.cli.audit import audit
from tests.books.logs import Writer, bet, sha256, text_of, verdict_of


def honest_history():
    writer = Writer()
    for number in range(1, 7):
        if number in (3, 5):
            writer.rotate()
        writer.play(f"r{number}", number)
    writer.settle("last", "0", [bet("17")])
    writer.checkpoint()
    return writer


HONEST = honest_history()
PLACES = st.sampled_from(
    [(file, line) for file, lines in enumerate(HONEST.files) for line in range(len(lines))]
)


@st.composite
def tampered_files(draw):
    files = [list(lines) for lines in HONEST.files]
    (file, line), (other_file, other_line) = draw(PLACES), draw(PLACES)
    lines, other = files[file], files[other_file][other_line]
    match draw(st.sampled_from(["edit", "delete", "insert", "swap"])):
        case "edit":
            at = draw(st.integers(0, len(lines[line]) - 1))
            lines[line] = lines[line][:at] + draw(st.binary(max_size=2)) + lines[line][at + 1 :]
        case "delete":
            del lines[line : line + draw(st.integers(1, 5))]
        case "insert":
            lines.insert(line, other)
        case "swap":
            lines[line], files[other_file][other_line] = other, lines[line]
    return files


def mended(files):
    """The files with every sequence number and link made right again."""
    before, result = None, []
    for lines in files:
        result.append([])
        for sequence, text in enumerate(lines, 1):
            try:
                line = json.loads(text) | {"sequence": sequence} | ({"previous": before} if before else {})
                text = json.dumps(line, separators=(",", ":")).encode()
            except (ValueError, TypeError):
                pass
            result[-1].append(text)
            before = sha256(text)
    return result


def audited(files):
    with tempfile.TemporaryDirectory() as directory:
        for number, lines in enumerate(files):
            Path(directory, f"{number}.jsonl").write_bytes(text_of(lines))
        Path(directory, "stderr").write_text(HONEST.checkpoints[-1])
        return verdict_of(audit, directory, "--checkpoints", Path(directory, "stderr"))


def history_in(files):
    """A header starts a file wherever it stands, and of a file's copies only the longest counts."""
    longest = {}
    for lines in files:
        copies = []
        for line in filter(None, map(bytes.strip, text_of(lines).split(b"\n"))):
            if line.startswith(b'{"type":"header"') or not copies:
                copies.append([])
            copies[-1].append(line)
        for copy in copies:
            longest[copy[0]] = max(copy, longest.get(copy[0], []), key=len)
    checkpointed = HONEST.files[-1]
    # Lines after the checkpoint are not covered.
    del longest.get(checkpointed[0], [])[len(checkpointed) :]
    return longest


def test_the_honest_history_passes_and_needs_no_mending():
    verdict = audited(HONEST.files)
    assert (verdict["problems"], verdict["anchored"]) == ([], 13)
    assert mended(HONEST.files) == HONEST.files


@settings(max_examples=250)
@given(tampered_files(), st.booleans())
def test_any_change_before_a_checkpoint_is_found(files, is_mended):
    files = mended(files) if is_mended else files
    assume(history_in(files) != history_in(HONEST.files))
    verdict = audited(files)
    assert verdict["problems"]
