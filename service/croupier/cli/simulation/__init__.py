"""The arithmetic behind `croupier simulate`."""
