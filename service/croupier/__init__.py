"""Croupier: roulette settlement, as a service or in process. These are the library's public names."""

from importlib import import_module
from typing import TYPE_CHECKING

from croupier.messages.answers import (
    DescribeTableResponse,
    DrawSpinResponse,
    ListCatalogResponse,
    RoundResult,
    SettleBatchResponse,
    SettleSpinResponse,
    ValidateBetsResponse,
)
from croupier.messages.errors import CroupierError, RefusedError, Violation
from croupier.messages.requests import (
    Bet,
    Bounds,
    CarriedBet,
    Limits,
    Point,
    Rules,
    Seeds,
    SettleSpinRequest,
    Table,
    ValidateBetsRequest,
    Window,
)

if TYPE_CHECKING:
    from croupier.engine import Engine
    from croupier.game.table.catalog import load_catalog
    from croupier.game.table.rule_files import RuleFileError
else:

    def __getattr__(name: str) -> object:
        """The rules load on first use, because the client shares this package and comes without them."""
        modules = {
            "Engine": "croupier.engine",
            "load_catalog": "croupier.game.table.catalog",
            "RuleFileError": "croupier.game.table.rule_files",
        }
        if name not in modules:
            raise AttributeError(f"module 'croupier' has no attribute {name!r}")
        return getattr(import_module(modules[name]), name)


__version__ = "2.0.0"

__all__ = [
    "Bet",
    "Bounds",
    "CarriedBet",
    "CroupierError",
    "DescribeTableResponse",
    "DrawSpinResponse",
    "Engine",
    "Limits",
    "ListCatalogResponse",
    "Point",
    "RefusedError",
    "RoundResult",
    "RuleFileError",
    "Rules",
    "Seeds",
    "SettleBatchResponse",
    "SettleSpinRequest",
    "SettleSpinResponse",
    "Table",
    "ValidateBetsRequest",
    "ValidateBetsResponse",
    "Violation",
    "Window",
    "load_catalog",
]
