PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --constraint constraints.txt
PYTEST := OMP_NUM_THREADS=1 $(BIN)/pytest --dist loadfile --no-loadscope-reorder

.PHONY: run test quick lint screenshots

run: .venv/installed
	$(BIN)/babelscope

test: lint
	$(PYTEST) --numprocesses 2

# The tests that need no real model and no browser.
quick: .venv/installed-dev
	$(PYTEST) --numprocesses auto --maxprocesses 8 -m "not model and not browser"

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
	$(BIN)/mypy

# All of them, or as in `make screenshots PICTURES="tour map"`.
screenshots: .venv/installed-dev
	$(BIN)/python -m docs.screenshots $(PICTURES)

# Where the pinned versions have wheels. Elsewhere pip would fail late, and not say why.
define CHECK_PLATFORM
import platform, shutil, sys
system, machine = platform.system(), platform.machine().lower()
if not (3, 11) <= sys.version_info[:2] <= (3, 14):
    sys.exit("Babelscope needs Python 3.11 to 3.14. Try: make PYTHON=python3.13")
if system == "Darwin" and machine != "arm64":
    sys.exit("PyTorch has no build for Intel Macs. On Apple silicon, use an arm64 Python.")
if system == "Darwin" and platform.mac_ver()[0].split(".")[0] in ("11", "12", "13"):
    sys.exit("PyTorch needs macOS 14 or newer.")
if system == "Linux" and platform.libc_ver()[0] != "glibc":
    sys.exit("PyTorch needs a Linux with glibc, such as Debian, and not Alpine.")
if (system, machine) == ("Linux", "aarch64"):
    if not shutil.which("c++"):
        sys.exit("On Linux on Arm, openTSNE is built from source. Install a C++ compiler first.")
elif system != "Darwin" and machine not in ("x86_64", "amd64"):
    sys.exit("PyTorch has no build for %s on %s." % (system, machine))
endef
export CHECK_PLATFORM

$(BIN)/python:
	@$(PYTHON) -c "$$CHECK_PLATFORM"
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml requirements.txt constraints.txt | $(BIN)/python
	$(INSTALL) --requirement requirements.txt
	touch $@

.venv/installed-dev: .venv/installed requirements-dev.txt
	$(INSTALL) --requirement requirements-dev.txt
	touch $@
