# `make demo` and `make test` set up all that they need: a virtual environment in .venv, and Chromium if there is none.

PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test test-all lint browser

demo: browser
	$(BIN)/trodden demo

test: browser .venv/installed
	$(BIN)/pytest -q -n 3 --dist worksteal -m "not slow"

test-all: browser .venv/installed
	$(BIN)/pytest -q -n 3 --dist worksteal

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Debian's headless shell where it can be had, as it brings its own libraries; else Playwright's download.
browser: .venv/core
	@$(BIN)/python -c "from trodden.browser.chromium import find_chromium; find_chromium()" 2>/dev/null \
	|| { [ "$$(id -u)" = 0 ] && apt-get update -qq && apt-get install -qq -y chromium-headless-shell; } \
	|| $(BIN)/playwright install --with-deps chromium

.venv/core: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install -q --no-compile -e .
	touch $@

# Every extra, torch among them.
.venv/installed: .venv/core
	$(BIN)/python -m pip install -q --no-compile -e '.[dev]'
	touch $@
