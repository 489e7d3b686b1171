PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
# uv does not read pip's settings, and a local folder of wheels is how a CPU build of torch is offered.
UV_FLAGS := --quiet --compile-bytecode $(if $(PIP_FIND_LINKS),--find-links "$(PIP_FIND_LINKS)")
# Three workers keep two cores busy. By default torch's threads spin while they wait, which starves the others.
PYTEST := OMP_WAIT_POLICY=PASSIVE $(BIN)/pytest -n 3

.PHONY: install demo bytecode test lint test-live constraints

install: $(VENV)/.installed

$(BIN)/uv:
	$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("treecall needs Python 3.11 or newer: run make with PYTHON=python3.11")'
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet uv

$(VENV)/.installed: pyproject.toml constraints.txt | $(BIN)/uv
	$(BIN)/uv pip install $(UV_FLAGS) --python $(BIN)/python --constraints constraints.txt --editable '.[dev]'
	@# For the tests of BFCL's multi-turn cases. Its own dependencies are many, and we use none but mpmath.
	$(BIN)/uv pip install $(UV_FLAGS) --python $(BIN)/python --no-deps bfcl-eval==2026.3.23
	touch $@

demo: install
	$(BIN)/treecall demo

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Many tests start treecall as a process. Where Python may not write bytecode, each would compile it anew.
bytecode: install
	$(BIN)/python -m compileall -q treecall

test: lint bytecode
	$(PYTEST) --ignore tests/live

test-live: bytecode
	scripts/live-env.sh
	$(PYTEST) -m live tests/live --dist loadgroup --durations 10

# Pins what the dependencies need today. Local version labels such as +cpu are dropped, so any build fits.
constraints: | $(BIN)/uv
	$(BIN)/uv pip compile --quiet $(if $(PIP_FIND_LINKS),--find-links "$(PIP_FIND_LINKS)") pyproject.toml \
		--extra dev --extra bench --constraints constraints.txt --no-header --no-annotate | sed 's/+.*//' > constraints.new
	mv constraints.new constraints.txt
