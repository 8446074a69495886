PYTHON ?= python3
BIN := .venv/bin
# `make demo CPU=1` takes PyTorch's CPU build, which spares Linux about 3 GB of CUDA libraries.
TORCH_INDEX ?= https://download.pytorch.org/whl/cpu

.PHONY: setup demo test digests tables screenshot

setup: .venv/.installed

.venv/.installed: setup.cfg constraints.txt
	$(PYTHON) -m venv .venv
ifdef CPU
	$(BIN)/pip install --constraint constraints.txt --no-deps --index-url $(TORCH_INDEX) torch
else
	@echo "Installing into .venv. On Linux, PyTorch brings about 3 GB of CUDA libraries; CPU=1 leaves them out."
endif
	$(BIN)/pip install --constraint constraints.txt --editable '.[test]'
	touch $@

demo: setup
	$(BIN)/ece-bench run demo --replace

test: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest --numprocesses auto --maxprocesses 8

# After editing code that models import: checks that no result has moved, then records the new code.
digests: setup
	$(BIN)/python -m tests.drift

# After changing the reference results, the submissions or the report code: remakes the submitted
# rows, the archives that the package ships, and results/tables with the leaderboard page.
tables: setup
	$(BIN)/python -m tests.results.archived_counts
	$(BIN)/python -m tests.report.committed_tables

# Remakes the README's picture of the leaderboard page. It needs Chromium.
screenshot: setup
	$(BIN)/python -m tests.report.chromium
