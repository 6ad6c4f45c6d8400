# Slow proofs of the money, which docs/testing.md describes. Paths start at the repository's root.

.PHONY: test-exhaustive

test-exhaustive: $(DEVELOPMENT) ## Compare every bet under every spin with the model, beyond the part in `make test`.
	$(BIN)/pytest -q -m exhaustive tests/game/test_exhaustive.py $(ARGS)
