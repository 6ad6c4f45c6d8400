"""The names under which older programs catch what Engine raises, and their pickles find Violation."""

from croupier.game.errors import RefusedError, Violation

RefusalError = RefusedError

__all__ = ["RefusalError", "Violation"]
