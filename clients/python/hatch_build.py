"""Adds the messages and their codecs, which live in the service's package, to the client's package."""

from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

SHARED = ["croupier/__init__.py", "croupier/py.typed", "croupier/messages", "croupier/v1"]


class SharedModules(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        # A source archive already holds these modules, and an editable install reads them where they are.
        is_source_archive = Path(self.root, "PKG-INFO").exists()
        if not is_source_archive and version != "editable":
            build_data["force_include"] |= {f"../../service/{path}": path for path in SHARED}
