PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
PARTS := city_db formats geometry migrations protocols scenes server whd_client
TREE := build/tree

.PHONY: run test lint lint-python tree

run: .venv/installed
	$(BIN)/townsfolk run $(ARGS)

test: .venv/installed
	$(BIN)/pytest -n 2 $(ARGS)

lint: lint-python

lint-python: .venv/installed tree
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	cd $(TREE) && $(BIN)/mypy --config-file ../../pyproject.toml --cache-dir ../mypy -p townsfolk
	cd $(TREE) && $(BIN)/lint-imports --config ../../pyproject.toml --no-cache

# mypy and import-linter cannot follow the package-dir mapping, so they get the installed layout.
tree:
	rm -rf $(TREE) && mkdir -p $(TREE)/townsfolk
	tar -C app -cf - --exclude __pycache__ . | tar -C $(TREE)/townsfolk -xf -
	tar -cf - --exclude __pycache__ --exclude viewer $(PARTS) | tar -C $(TREE)/townsfolk -xf -

.venv/installed: pyproject.toml
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	touch $@
