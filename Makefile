PYTHON ?= python3
CORES ?= all
VENV ?= .venv
# More options for Snakemake, as in: make all ARGS="--config train=false"
ARGS ?=
BIN := $(VENV)/bin
INSTALLED := $(VENV)/.installed
SNAKEMAKE := $(BIN)/snakemake --cores $(CORES) --rerun-incomplete --show-failed-logs
# Snakemake keeps only the last --config, so one in ARGS must repeat these.
UNTRAINED := --config train=false standing_seeds=0 fresh_seeds=0

.PHONY: help audit tables smoke untrained standing fresh all results archive test lint

help: ## List these targets
	@grep -E '^[a-z]+:.*## ' Makefile | sed -E 's/:.*## /\t/' | expand -t 11

audit: $(INSTALLED) ## Play KEEP and H-MARL, and print the headline findings (minutes)
	@$(SNAKEMAKE) audit --quiet rules host reason
	@cat output/paper/audit/findings.txt

tables: $(INSTALLED) ## Rebuild the tables, figures, ledger and report in results/ (seconds)
	$(BIN)/cage-audit results results

smoke: export CAGE_AUDIT_CONTAINER ?= never
smoke: $(INSTALLED) ## Run every rule on a tiny study, into output/smoke (minutes)
	$(SNAKEMAKE) all audit archive --configfile config/smoke.yaml --quiet rules host reason $(ARGS)
	$(SNAKEMAKE) all --configfile config/smoke.yaml --report output/smoke/snakemake.html --quiet

untrained: $(INSTALLED) ## Reproduce all of the paper that needs no training, into output/paper (a quarter of an hour)
	$(SNAKEMAKE) all $(UNTRAINED) $(patsubst --config,$(UNTRAINED),$(ARGS))

standing: $(INSTALLED) ## Rank every defender on 1,000 seeds, into output/paper/standing (an hour of CPU)
	$(SNAKEMAKE) standing $(ARGS)

fresh: $(INSTALLED) ## Test the evaluation claims on 1,000 fresh seeds, into output/paper/fresh (an hour of CPU)
	$(SNAKEMAKE) fresh $(ARGS)

all: $(INSTALLED) ## Train and reproduce everything, into output/paper (a day on two cores)
	$(SNAKEMAKE) all $(ARGS)

results: $(INSTALLED) ## Keep the summaries of output/paper in results/, and rebuild it
	$(BIN)/cage-audit results results --from output/paper

archive: $(INSTALLED) ## Pack the finished study for an archive
	$(SNAKEMAKE) archive $(ARGS)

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
