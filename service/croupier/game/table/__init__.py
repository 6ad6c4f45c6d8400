"""A table: its rule files, its spins, and a wager for each spot that it offers."""
