"""Reads a list of texts, and prints those that load as a rule file on their own."""

import json
import sys
import tempfile
from pathlib import Path

from croupier.game.catalog import load_catalog


def loads(text):
    with tempfile.TemporaryDirectory() as directory:
        Path(directory, "rules.toml").write_text(text, encoding="utf-8")
        try:
            load_catalog(Path(directory))
        except Exception:
            return False
    return True


print(json.dumps([text for text in json.load(sys.stdin) if loads(text)]))
