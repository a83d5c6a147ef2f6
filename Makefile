PYTHON ?= python3
BIN := .venv/bin
RUNTIME := hcclcheck/record/runtime

.PHONY: run test lint lint-cpp bench

run: .venv/run.stamp
	$(BIN)/hcclcheck run traces/

test: lint
	$(BIN)/pytest -q -rs -n auto

lint: .venv/test.stamp
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

lint-cpp:
	find hcclcheck examples tests -name '*.cc' -o -name '*.h' -o -name '*.hpp' | xargs clang-format --dry-run -Werror
	printf '%s\n' $(RUNTIME)/*.cc $(RUNTIME)/aiv/*.cc \
	  | xargs -n 1 -P 4 $(CXX) -std=c++17 -Wall -Wextra -Werror -I$(RUNTIME)/include -c -o /dev/null

bench: .venv/run.stamp
	$(BIN)/python -m benchmarks.bench

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/run.stamp: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q -e .
	touch $@

.venv/test.stamp: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q -e '.[dev,numeric,plan]'
	touch $@
