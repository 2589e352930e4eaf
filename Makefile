PYTHON ?= python3
BIN := .venv/bin
# A repository's first commit has no parent, so it is compared with the empty tree.
PARENT = $(shell git rev-parse --verify --quiet HEAD~1 || git hash-object -t tree /dev/null)
# The tests start hundreds of processes. Without bytecode, each would compile its modules again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: review test test-lowest test-services lint docs benchmark

review: .venv/.runtime
	$(BIN)/revgraph review --base $(PARENT) --head HEAD $(ARGS)

test: .venv/.dev
	$(BIN)/pytest -n auto --dist worksteal $(ARGS)

# The same tests, with the oldest version of each dependency that pyproject.toml allows.
# An older click words its usage lines differently, so the generated reference is not compared.
test-lowest:
	$(PYTHON) -m venv --clear .venv-lowest
	$(PYTHON) tests/lint/lowest_versions.py > .venv-lowest/constraints.txt
	.venv-lowest/bin/pip install --quiet --disable-pip-version-check \
		--constraint .venv-lowest/constraints.txt --editable '.[dev]'
	.venv-lowest/bin/pytest -n auto --dist worksteal \
		--deselect tests/test_docs.py::test_the_generated_references_are_current $(ARGS)

test-services: .venv/.dev
	$(BIN)/python tests/services/install.py
	$(BIN)/pytest -m services $(ARGS)

lint: .venv/.dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/lint-imports
	$(BIN)/python tests/lint/complexity.py indexer graph agent review cli benchmarks docs tests
	$(BIN)/basedpyright

docs: .venv/.runtime
	$(BIN)/python docs/generate.py

# It measures an ordinary install, since an editable one starts more slowly. Try ARGS=--help.
# Some parts use the tests' fake forge and model, which import pytest.
benchmark: | .benchmark/venv
	rm -rf build
	.benchmark/venv/bin/pip install --quiet --disable-pip-version-check . 'pytest>=8,<10'
	@.benchmark/venv/bin/python -m benchmarks $(ARGS)

.benchmark/venv:
	$(PYTHON) -m venv $@

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || \
		{ echo "revgraph needs Python 3.11 or later. Try: make PYTHON=python3.12" >&2; exit 1; }
	$(PYTHON) -m venv .venv

.venv/.runtime: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check --editable .
	@touch $@

.venv/.dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[dev]'
	@touch .venv/.runtime $@
