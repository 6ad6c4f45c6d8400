"""The released home of `load_catalog`."""

from croupier.game.table.catalog import Catalog, load_catalog

__all__ = ["Catalog", "load_catalog"]
