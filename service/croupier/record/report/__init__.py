"""The parts of `croupier report`, which sums a history."""
