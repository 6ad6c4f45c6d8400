# Slow proofs of the money, which docs/testing.md describes. Paths start at the repository's root.

.PHONY: test-exhaustive mutants

test-exhaustive: $(DEVELOPMENT) ## Compare every bet under every spin with the model, beyond the part in `make test`.
	$(BIN)/pytest -q -m exhaustive tests/game/test_exhaustive.py $(ARGS)

mutants: .venv/.mutants ## Plant faults in the game and the books, one at a time, and count those that the tests find.
	$(BIN)/python -m tests.mutants $(ARGS)

.venv/.mutants: tests/mutants/requirements.txt $(DEVELOPMENT)
	$(INSTALL) -r $<
	touch $@
