"""The load tester behind `croupier load`."""
