PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --constraint constraints.txt
PYTEST := OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder

.PHONY: run test quick lint screenshots

run: .venv/installed
	$(BIN)/babelscope

test: lint
	$(PYTEST)

# The tests that need no real model and no browser.
quick: .venv/installed-dev
	$(PYTEST) -m "not model and not browser"

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
	$(BIN)/mypy

# All of them, or as in `make screenshots PICTURES="tour map"`.
screenshots: .venv/installed-dev
	$(BIN)/python -m docs.screenshots $(PICTURES)

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || \
		{ echo "Babelscope needs Python 3.11 or newer. Try: make PYTHON=python3.12"; exit 1; }
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml requirements.txt constraints.txt | $(BIN)/python
	$(INSTALL) --requirement requirements.txt
	touch $@

.venv/installed-dev: .venv/installed requirements-dev.txt
	$(INSTALL) --requirement requirements-dev.txt
	touch $@
