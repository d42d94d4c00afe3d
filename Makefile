PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/pip install --quiet --constraint constraints.txt --editable
BOARDS := hmdd-v3.2 both-cold hmdd-v2.0 hmdd-v4.0 hmdd-omim temporal

.PHONY: demo test test-slow lint gate benchmark leaderboard

demo: .venv/installed
	$(BIN)/mdabench run --method katz --method rwrh --method grnmf --method random --out runs/demo

test: .venv/installed-dev
	$(BIN)/pytest --numprocesses 2 --dist worksteal -ra

test-slow: .venv/installed-dev
	$(BIN)/pytest -m slow -ra -s

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	PYTHONPATH=.typing $(BIN)/lint-imports

# The second baseline needs the real data.
gate: .venv/installed
	$(BIN)/mdabench check baselines/synthetic.json
	$(BIN)/mdabench check baselines/hmdd-v3.2.json

benchmark: .venv/installed-dev
	$(INSTALL) '.[benchmark]'
	$(BIN)/pytest tests/benchmarks/test_*.py --benchmark-columns=min,median,rounds

leaderboard: .venv/installed-dev
	for board in $(BOARDS); do \
	  $(BIN)/mdabench run docs/leaderboard/$$board.toml --out runs/$$board || exit; \
	done
	$(BIN)/mdabench report $(BOARDS:%=runs/%) --out docs/leaderboard

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(INSTALL) .
	touch $@

.venv/installed-dev: .venv/installed
	$(INSTALL) '.[dev]'
	touch $@
