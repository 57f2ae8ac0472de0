PYTHON ?= python3
CORES ?= all
VENV ?= .venv
BIN := $(VENV)/bin
INSTALLED := $(VENV)/.installed
SNAKEMAKE := $(BIN)/snakemake --cores $(CORES) --rerun-incomplete --show-failed-logs

.PHONY: help audit test lint

help: ## List these targets
	@grep -E '^[a-z]+:.*## ' Makefile | sed -E 's/:.*## /\t/' | expand -t 10

audit: $(INSTALLED) ## Play KEEP and H-MARL, and print the headline findings (minutes)
	@$(SNAKEMAKE) audit --quiet rules host reason
	@cat output/paper/audit/findings.txt

test: $(INSTALLED) ## Run the tests
	$(BIN)/pytest

lint: $(INSTALLED) ## Check style, types and the workflow
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/snakefmt --check Snakefile workflow
	$(BIN)/snakemake --lint

$(INSTALLED): pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --editable ".[all,dev]"
	@touch $@
