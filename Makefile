# Needs only make and Python 3.11 or later. Choose another Python with `make test PYTHON=python3.13`.
PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin

.PHONY: demo test lint setup

demo: setup
	$(BIN)/eigengrade demo --out demo

test: setup
	$(BIN)/python -m pytest -n auto --dist loadgroup

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# Git holds checks/ once, and each folder under assignments/ gets its copy here.
setup: $(VENV)/installed
	@for folder in assignments/*/checks; do rm -f $$folder/*.py; cp autograder/eigengrade/checks/*.py $$folder; done

$(VENV)/installed: pyproject.toml constraints.txt autograder/eigengrade/release/gradescope/pins.txt
	@$(PYTHON) -c 'import sys; sys.exit("eigengrade needs Python 3.11 or later." if sys.version_info < (3, 11) else 0)'
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@
