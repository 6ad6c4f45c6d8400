PYTHON ?= python3
# uv is several times as fast as pip, but does not read pip's settings, such as a mirror.
INSTALLER ?= pip
BIN := .venv/bin
RUNTIME := .venv/.runtime
DEVELOPMENT := .venv/.development
NODE_MODULES := clients/typescript/node_modules/.package-lock.json
STUBS ?= service
# A file's tests share servers, so each file stays in one process.
IN_PARALLEL := --numprocesses=2 --dist=loadfile
# The tests start hundreds of processes, and each would otherwise compile the source again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: serve test test-browser test-install test-strain test-typescript
.PHONY: lint format stubs check-stubs pins benchmark environments

serve: $(RUNTIME) ## Install what is needed and start the service. Flags go in ARGS.
	@exec $(BIN)/croupier serve $(ARGS)

test: $(DEVELOPMENT) ## Run the tests that need only Python.
	$(BIN)/pytest -q $(IN_PARALLEL) $(ARGS)

test-browser: $(DEVELOPMENT) ## Test the pages in Chromium, and the main flow in Firefox and WebKit.
	$(BIN)/pytest -q -m browser $(IN_PARALLEL) tests/web $(ARGS)

test-install: $(DEVELOPMENT) ## Install both packages in every way outside the checkout, and use each.
	$(BIN)/pytest -q -m install --numprocesses=2 tests/test_install.py tests/test_wheels.py $(ARGS)

test-strain: $(DEVELOPMENT) ## Flood one worker on loopback, and check its memory and its health checks.
	$(BIN)/pytest -q -m strain $(ARGS)

test-typescript: $(DEVELOPMENT) $(NODE_MODULES) ## Lint and test the TypeScript client, and lint the page.
	cd clients/typescript && npm run check

lint: $(DEVELOPMENT) check-stubs
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/mypy deploy/checks clients/python/examples
	$(BIN)/lint-imports --no-cache
	$(BIN)/buf lint proto

format: $(DEVELOPMENT)
	$(BIN)/ruff format .
	$(BIN)/ruff check --fix .

stubs: $(DEVELOPMENT) ## Regenerate the protobuf stubs.
	$(BIN)/python -m grpc_tools.protoc -Iproto --plugin=$(BIN)/protoc-gen-mypy \
		--python_out=$(STUBS) --grpc_python_out=$(STUBS) --mypy_out=quiet:$(STUBS) \
		--include_source_info --descriptor_set_out=$(STUBS)/croupier/v1/settlement.binpb croupier/v1/settlement.proto

check-stubs: $(DEVELOPMENT)
	rm -rf build/stubs && mkdir -p build/stubs
	$(MAKE) --no-print-directory stubs STUBS=build/stubs
	diff -r -x __init__.py -x __pycache__ build/stubs/croupier/v1 service/croupier/v1

pins: $(DEVELOPMENT) ## Pin dependencies after a change to pyproject.toml. ARGS=--upgrade takes the newest.
	$(PIN) -o requirements.txt
	$(PIN) -o requirements-dev.txt --group dev -c requirements.txt

PIN = $(BIN)/uv pip compile -q pyproject.toml --universal --python-version 3.11 --no-header --no-annotate $(ARGS)

benchmark: $(DEVELOPMENT) ## Measure speed against the baselines. Needs Linux, two cores, Node and h2load.
	$(BIN)/python -m tests.benchmarks $(ARGS)

include deploy/checks.mk tests/proofs.mk

environments: $(DEVELOPMENT) $(NODE_MODULES) ## Install what development needs, and run nothing.

INSTALL = $(if $(filter uv,$(INSTALLER)),$(BIN)/uv pip install --python $(BIN)/python,$(BIN)/pip install) -q

$(BIN)/pip:
	$(PYTHON) -m venv .venv

$(BIN)/uv: | $(BIN)/pip
	$(BIN)/pip install -q -c requirements-dev.txt uv

$(RUNTIME): requirements.txt pyproject.toml | $(BIN)/$(INSTALLER)
	$(INSTALL) -r requirements.txt
	$(INSTALL) --no-deps -e .
	touch $@

$(DEVELOPMENT): requirements-dev.txt $(RUNTIME)
	$(INSTALL) -r requirements-dev.txt
	touch $@

$(NODE_MODULES): clients/typescript/package-lock.json
	cd clients/typescript && npm ci --no-audit --no-fund
