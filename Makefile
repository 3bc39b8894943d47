# Needs only make and the Python of .python-version. If that is not on the PATH, add `PYTHON=/path/to/python`.
VERSION := $(shell cat .python-version)
PYTHON ?= python$(VERSION)
VENV = .venv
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

$(VENV)/installed: .python-version pyproject.toml constraints.txt autograder/eigengrade/release/gradescope/pins.txt
	@$(PYTHON) -V 2>/dev/null | grep -qF ' $(VERSION).' || \
		{ echo "eigengrade needs Python $(VERSION): install it, or use Docker (docs/machines.md)."; exit 1; }
	$(PYTHON) -m venv --clear $(VENV)
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@
