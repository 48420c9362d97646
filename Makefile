PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
PARALLEL := --numprocesses=logical --maxprocesses=4 --dist=loadfile
# These run a second time as plain Python, where indices are checked and a kernel's lines are counted.
# Hashes overflow on purpose.
INTERPRETED := tests/structures tests/released/test_models.py -W "ignore:overflow encountered" \
	-k "test_best or test_marginals or (k_best and 4) or released_model"

.PHONY: demo test test-interpreted lint

demo: $(VENV)/.has-partwise
	$(BIN)/partwise demo

test: $(VENV)/.has-test
	$(BIN)/pytest $(PARALLEL)

test-interpreted: $(VENV)/.has-test
	NUMBA_DISABLE_JIT=1 $(BIN)/pytest $(PARALLEL) --cov --cov-append --cov-report= $(INTERPRETED)

lint: $(VENV)/.has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(VENV)/.has-partwise: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --disable-pip-version-check --editable .
	touch $@

# The tests run on one version of PyTorch. If you install its CPU build first, that is kept.
$(VENV)/.has-neural: $(VENV)/.has-partwise
	$(BIN)/pip install --quiet --disable-pip-version-check torch==2.13.0 --editable ".[neural]"
	touch $@

$(VENV)/.has-%: $(VENV)/.has-partwise
	$(BIN)/pip install --quiet --disable-pip-version-check --editable ".[$*]"
	touch $@
