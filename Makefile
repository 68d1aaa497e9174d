PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint docs

# Plans a bundled mission, and writes its report.
demo: .venv/product
	$(BIN)/teamform missions example flood --out .venv/flood.yaml
	$(BIN)/teamform evaluate .venv/flood.yaml --report flood.html

test: .venv/tools
	$(BIN)/pytest -q -n auto --maxprocesses 4

lint: .venv/tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Rewrites the pages that are generated from the product.
docs: .venv/tools
	$(BIN)/python -m docs.generate

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/product: pyproject.toml | $(BIN)/python
	$(BIN)/pip install -q -e .
	touch $@

.venv/tools: pyproject.toml | $(BIN)/python
	$(BIN)/pip install -q -e '.[dev]'
	touch $@ .venv/product
