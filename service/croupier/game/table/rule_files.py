"""Reads a rule file."""

import re
import tomllib
from pathlib import Path
from typing import Literal

from croupier.game.errors import RefusedError, member, quoted, refusal
from croupier.game.messages.shapes import Strict, read_as
from croupier.game.messages.sizes import MAX_RULE_FILE_BYTES
from croupier.game.table.sections import PayoutTableSection, RuleSetSection

_MOST_KEY_PARTS = 16
_KEY_PART = r"""(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"?|'[^'\n]*+'?)"""
_DOT = r"[ \t]*+\.[ \t]*+"
# Comments and long strings are matched too, so that the dots inside them are passed over.
_TOKEN = re.compile(
    r'#.*|"""(?:[^"\\]|\\[\s\S]|"(?!""))*+"{0,5}|' + r"'''(?:[^']|'(?!''))*+'{0,5}|"
    rf"{_KEY_PART}(?:{_DOT}{_KEY_PART}){{0,{_MOST_KEY_PARTS - 1}}}+(?P<further_part>{_DOT}{_KEY_PART})?"
)


class RuleFileError(Exception):
    """Names the file, the key and the cause. `mistakes` has this line, and any others that were found."""

    def __init__(self, path: Path, cause: object) -> None:
        super().__init__(f"{path}: {cause.violations[0] if isinstance(cause, RefusedError) else cause}")
        self.mistakes = [str(self)]


class RuleFile(Strict, frozen=True):
    format: Literal[1] = 1
    rule_set: RuleSetSection | None = None
    payout_table: PayoutTableSection | None = None


def read_rule_file(path: Path) -> RuleFile:
    try:
        if path.stat().st_size > MAX_RULE_FILE_BYTES:
            raise RuleFileError(path, f"A rule file is at most {MAX_RULE_FILE_BYTES // 2**20} MiB.")
        text = path.read_text(encoding="utf-8-sig")
        _check_key_lengths(text)
        document = _parse(text)
        _check_numbers(document, "")
        content = read_as(document, RuleFile)
    except OSError as error:
        raise RuleFileError(path, error.strerror) from None
    except UnicodeDecodeError:
        raise RuleFileError(path, "The file is not UTF-8 text. Save it as UTF-8.") from None
    except RefusedError as error:
        raise RuleFileError(path, error) from None
    except (ValueError, RecursionError) as error:
        raise RuleFileError(path, f"The file is not valid TOML: {error}.") from None
    if content.rule_set is None and content.payout_table is None:
        raise RuleFileError(path, "The file has no [rule_set] or [payout_table] section.")
    if content.rule_set and content.payout_table and content.rule_set.payout_table is None:
        cause = (
            f"Say whether the rule set uses {quoted(content.payout_table.name)}, from this file, or another."
        )
        raise RuleFileError(path, f"rule_set.payout_table: {cause}")
    return content


def _check_key_lengths(text: str) -> None:
    """The memory that `tomllib` takes grows with the square of a dotted key's length."""
    for token in _TOKEN.finditer(text):
        if token["further_part"]:
            line = text.count("\n", 0, token.start()) + 1
            cause = f"The key {quoted(token[0])} at line {line} has more than {_MOST_KEY_PARTS} dotted parts."
            raise refusal("", "MALFORMED", cause)


def _parse(text: str) -> object:
    """A no-break space from a pasted example looks like any other, so an error shows its line, escaped."""
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        if where := re.search(r"at line (\d+), column \d+\)$", str(error)):
            line = text.split("\n")[int(where[1]) - 1]
            raise ValueError(f"{error}, in {quoted(line)}") from None
        raise


def _check_numbers(value: object, key: str) -> None:
    """TOML's whole numbers have 64 bits, but `tomllib` reads longer ones."""
    if isinstance(value, dict):
        for name, each in value.items():
            _check_numbers(each, member(key, name))
    elif isinstance(value, list):
        for each in value:
            _check_numbers(each, key)
    elif isinstance(value, int) and value.bit_length() > 63:
        raise refusal(key, "MALFORMED", "The number does not fit 64 bits.")
