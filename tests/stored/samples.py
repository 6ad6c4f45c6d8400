"""Reads the stored samples, and brings an answer to the form in which they hold it."""

import json
from hashlib import sha256
from pathlib import Path

STORED = Path(__file__).parent
WORDING = {"message", "description"}


def lines_of(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def samples(pattern):
    """The lines of every release's files that match, each under its file and line number."""
    paths = sorted(STORED.glob(f"*/{pattern}.jsonl"))
    assert paths, pattern
    return {
        f"{path.relative_to(STORED)}:{number}": line
        for path in paths
        for number, line in enumerate(lines_of(path), 1)
    }


def comparable(value, key=None):
    """Without wording, which may change, and with whole coordinates as the integers that REST may send."""
    if isinstance(value, dict):
        return {name: comparable(item, name) for name, item in value.items() if name not in WORDING}
    if isinstance(value, list):
        return [comparable(item) for item in value]
    return int(value) if key in ("x", "y") and value == int(value) else value


def hashed(value):
    return f"sha256:{sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()}"


def assert_as_stored(answer, stored):
    """A long list may be stored as its hash."""
    answer = {
        name: hashed(item) if isinstance(item, list) and isinstance(stored.get(name), str) else item
        for name, item in comparable(answer).items()
    }
    assert answer == stored
    # Python holds 72 equal to 72.0, and 1 to True, but a typed client does not.
    assert json.dumps(answer, sort_keys=True) == json.dumps(stored, sort_keys=True)
