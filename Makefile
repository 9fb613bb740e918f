PYTHON ?= python3
BIN := .venv/bin
COMPILED := $(wildcard $(shell cat compiled-modules.txt) builtin_policies/*.h builtin_policies/*/*.[ch] \
	builtin_policies/learned/nnue/*.[ch])
PLUGINS := $(wildcard plugins/*/pyproject.toml)

.PHONY: demo test lint build dev clean

demo: build
	$(BIN)/arena match fair_d2 fair_d1

test: dev
	$(BIN)/pytest -n 2 --dist loadgroup

lint: dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/mypy $(dir $(wildcard plugins/*/arena_*/__init__.py)) $(wildcard plugins/*/benchmarks)
	$(BIN)/lint-imports

build: .venv/built

# The tests start hundreds of processes, which should not each compile the source to bytecode.
dev: .venv/built .venv/dev .venv/compiled-chess .venv/compiled-openspiel
	$(BIN)/python -m compileall -q arena builtin_policies $(wildcard plugins/*/arena_*/)

$(BIN)/python:
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --upgrade pip

# Installed interpreted, because the next rule compiles in place.
.venv/installed: pyproject.toml | $(BIN)/python
	ARENA_INTERPRETED=1 $(BIN)/pip install --quiet -e . "mypy>=2.5,<2.6" "setuptools>=77"
	touch $@

# A stale extension would silently shadow edited source, so all of them go first.
.venv/built: .venv/installed setup.py compiled-modules.txt $(COMPILED)
	find arena builtin_policies -name '*.so' -delete
	$(BIN)/python setup.py --quiet build_ext --inplace --parallel 2
	find arena builtin_policies -name '*.so' -exec touch {} +
	touch $@

.venv/dev: .venv/installed $(PLUGINS)
	ARENA_INTERPRETED=1 $(BIN)/pip install --quiet -e ".[dev,cluster]" "pettingzoo[classic]" \
		$(addprefix -e ,$(dir $(PLUGINS)))
	touch $@

.SECONDEXPANSION:
.venv/compiled-%: .venv/dev $$(wildcard plugins/arena-$$*/arena_$$*/*.py)
	find plugins/arena-$* -name '*.so' -delete
	cd plugins/arena-$* && ../../$(BIN)/python setup.py --quiet build_ext --inplace
	touch $@

clean:
	rm -rf .venv build dist *.egg-info
	find arena builtin_policies plugins -name '*.so' -delete
