# Every target builds into .venv, and needs only Python 3.11 or later and Rust.
PYTHON ?= python3
# Relative, since make cannot take a path with a space in it.
VENV := .venv
BIN := $(VENV)/bin
SOURCES := pyproject.toml Cargo.toml Cargo.lock \
	$(shell find python rust/core rust/binding -type f -not -name '*.pyc')
export PYO3_PYTHON := $(CURDIR)/$(BIN)/python

.PHONY: run test lint bench fuzz

run: $(VENV)/installed
	$(BIN)/digits-knn mnist

test: lint
	cargo test --locked
	$(BIN)/python -m pytest

lint: $(VENV)/with-test
	cargo fmt --all --check
	cargo fmt --check --manifest-path rust/fuzz/Cargo.toml
	cargo clippy --locked --workspace --all-targets -- -D warnings
	cargo clippy --manifest-path rust/fuzz/Cargo.toml --target-dir target -- -D warnings
	$(BIN)/ruff format --check
	$(BIN)/ruff check
	$(BIN)/mypy
	$(BIN)/python -m mypy.stubtest digits_knn._core

bench: $(VENV)/with-bench
	$(BIN)/python benches/run.py $(SECTIONS)

# Needs cargo-fuzz. TARGET is text, idx or table.
fuzz:
	cargo fuzz run --fuzz-dir rust/fuzz --sanitizer none --debug-assertions $(TARGET) \
		-- -max_total_time=600 -max_len=3000

# Marked only once it is whole, so that a half-made one is made again.
$(VENV)/made:
	$(PYTHON) -m venv --clear $(VENV)
	touch $@

$(VENV)/installed: $(SOURCES) $(VENV)/made
	$(BIN)/python -m pip install --quiet .
	touch $@

$(VENV)/with-%: $(SOURCES) $(VENV)/made
	$(BIN)/python -m pip install --quiet '.[$*]'
	touch $@ $(VENV)/installed
