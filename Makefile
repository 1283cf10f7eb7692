# `make demo` and `make test` set up all that they need: a virtual environment in .venv, and Chromium if there is none.

PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test test-all test-adapters lint browser desktop

demo: browser
	$(BIN)/trodden demo

test: desktop .venv/installed
	$(BIN)/pytest -q -n 3 --dist worksteal -m "not slow"

test-all: desktop .venv/installed
	$(BIN)/pytest -q -n 3 --dist worksteal

# In an environment of their own, as OpenEnv holds mcp below 2.
test-adapters: browser .venv/adapters/installed
	.venv/adapters/bin/pytest -q tests/adapters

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

# A display, the accessibility bus, and GTK for the tests' own small program. After `browser`, as apt runs one at a time.
DESKTOP := xvfb dbus-daemon at-spi2-core python3-gi gir1.2-gtk-3.0 fonts-dejavu-core
desktop: browser
	@[ "$$(uname)" != Linux ] || dpkg -s $(DESKTOP) >/dev/null 2>&1 \
	|| { [ "$$(id -u)" = 0 ] && apt-get update -qq && apt-get install -qq -y --no-install-recommends $(DESKTOP) >/dev/null; } \
	|| echo "The desktop tests need these Debian packages, or their like: $(DESKTOP)"

.venv/core: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install -q --no-compile -e .
	touch $@

.venv/adapters/installed: .venv/core
	$(PYTHON) -m venv .venv/adapters
	.venv/adapters/bin/python -m pip install -q --no-compile -e '.[trl,openenv,browsergym]' torch==2.13.0 aiohttp hypothesis pytest
	.venv/adapters/bin/python -m pip install -q --no-deps browsergym-core==0.14.3
	touch $@

# Every extra but the adapters', torch among them.
.venv/installed: .venv/core
	$(BIN)/python -m pip install -q --no-compile -e '.[dev]'
	touch $@
