PYTHON ?= python3
BIN := .venv/bin
unexport PYTHONDONTWRITEBYTECODE # many tests start a process, and each would compile everything again

.PHONY: demo docs test lint lock lowest

demo: .venv/installed
	@$(BIN)/mailbot demo

test: .venv/installed
	$(BIN)/pytest -n auto --dist worksteal

docs: .venv/installed
	$(BIN)/python docs/generate.py

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict
	$(BIN)/lint-imports --no-cache

.venv/installed: pyproject.toml requirements-dev.lock
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "mailbot needs Python 3.11 or newer: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --no-compile --requirement requirements-dev.lock --editable .
	@touch $@

# These two need uv: https://docs.astral.sh/uv/
lock:
	uv pip compile pyproject.toml --extra dev --universal --python-version 3.11 --no-header --no-annotate --output-file requirements-dev.lock

lowest:
	uv venv --clear --python 3.11 build/lowest
	uv pip install --python build/lowest --resolution lowest-direct --editable .
	uv pip install --python build/lowest hypothesis playwright pytest pytest-xdist
	build/lowest/bin/pytest -n auto --dist worksteal
