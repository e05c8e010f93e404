# Needs only Python 3.11+ and make. Everything else is installed into .venv.
PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
UV := "$(BIN)/uv"
PIP := $(UV) pip install --quiet --compile-bytecode --python "$(BIN)/python" --constraint constraints.txt
export PATH := $(BIN):$(PATH)

OLD_PANDAS := .venv/old-pandas
OLD_PANDAS_TESTS := tests/api tests/engine tests/library tests/sources tests/values tests/analysis tests/cli

.PHONY: demo test test-python test-old-pandas test-js lint bundle chromium pins

demo: .venv/demo-ready
	"$(BIN)/jupyter" lab notebooks/01_build_a_composite.ipynb $(if $(filter 0,$(shell id -u)),--allow-root) $(LAB_ARGS)

test: test-js test-python test-old-pandas

test-python: bundle chromium
	"$(BIN)/pytest" -n 2 --dist loadfile $(PYTEST_ARGS)

test-old-pandas: .venv/dev-ready
	$(UV) pip install --quiet --compile-bytecode --python "$(BIN)/python" --target $(OLD_PANDAS) --no-deps "pandas==2.2.3" pytz tzdata
	PYTHONPATH="$(CURDIR)/$(OLD_PANDAS)" "$(BIN)/pytest" -n 2 -q $(OLD_PANDAS_TESTS)

test-js: js/node_modules/.ready
	cd js && npm test

lint: js/node_modules/.ready
	"$(BIN)/ruff" check .
	"$(BIN)/ruff" format --check .
	"$(BIN)/mypy"
	cd js && npm run typecheck && npm run lint

bundle: js/node_modules/.ready
	cd js && npm run build

chromium: .venv/dev-ready
	@if command -v chromium >/dev/null; then :; \
	elif [ "$$(id -u)" = 0 ] && grep -qsx ID=debian /etc/os-release; then \
		apt-get update -qq && apt-get install -y -qq chromium >/dev/null; \
	else "$(BIN)/playwright" install chromium; fi

# Rewrites constraints.txt, the versions that development and CI use.
pins: .venv/uv-ready
	$(UV) pip compile --quiet pyproject.toml --all-extras --group dev --universal \
		--python-version 3.11 --no-header --no-annotate --output-file constraints.txt

.venv/uv-ready:
	$(PYTHON) -m venv .venv
	"$(BIN)/python" -m pip install --quiet uv
	touch $@

# The install builds the front end, so it depends on the front end's source.
.venv/demo-ready: .venv/uv-ready pyproject.toml constraints.txt $(shell find js/src -type f)
	$(PIP) --group demo --editable . --reinstall-package composite-widget
	touch $@

.venv/dev-ready: .venv/uv-ready pyproject.toml constraints.txt
	$(PIP) --group dev --editable ".[dask,otel]"
	touch $@

js/node_modules/.ready: .venv/dev-ready js/package-lock.json
	cd js && npm ci --silent
	touch $@
