PYTHON ?= python3
CORES ?= all
VENV ?= .venv
# Settings, and options for Snakemake, as in: make all ARGS="--config train=false"
ARGS ?=
BIN := $(VENV)/bin
RUN := $(BIN)/cage-audit run --cores $(CORES)
UNTRAINED := train=false standing_seeds=0 fresh_seeds=0 cage2_seeds=0 leaderboard_seeds=0

# Each target installs only the extras of pyproject.toml that it needs.
STUDY := $(VENV)/.study
TRAIN := $(VENV)/.train
IMAGE := $(VENV)/.image
LLM := $(VENV)/.llm
RL := $(VENV)/.rl
DEV := $(VENV)/.dev

.PHONY: help audit tables smoke untrained standing fresh all results archive extras test test-all lint

help: ## List these targets
	@grep -E '^[a-z-]+:.*## ' Makefile | sed -E 's/:.*## /\t/' | expand -t 11

audit: $(STUDY) ## Play KEEP and H-MARL, and print the headline findings (minutes)
	@$(RUN) audit $(ARGS)

tables: $(STUDY) ## Rebuild the tables, figures, ledger and report in results/ (under a minute)
	@$(BIN)/cage-audit results results

smoke: export CAGE_AUDIT_CONTAINER ?= never
smoke: $(TRAIN) ## Run the whole workflow on a tiny study, into output/smoke (minutes)
	@$(RUN) all audit archive --smoke $(ARGS)
	@$(RUN) all --smoke --report output/smoke/snakemake.html --quiet

untrained: $(STUDY) $(IMAGE) ## Reproduce all of the paper that needs no training, into output/paper (a quarter of an hour)
	@$(RUN) all --config $(UNTRAINED) $(ARGS)

standing: $(STUDY) ## Rank every defender on 1,000 seeds, into output/paper/standing (40 minutes of CPU)
	@$(RUN) standing $(ARGS)

fresh: $(STUDY) ## Test the evaluation claims on 1,000 fresh seeds, into output/paper/fresh (30 minutes of CPU)
	@$(RUN) fresh $(ARGS)

all: $(TRAIN) $(IMAGE) ## Train and reproduce everything, into output/paper (half a day on two cores)
	@$(RUN) all $(ARGS)

results: $(STUDY) ## Keep the summaries of output/paper in results/, and rebuild it
	@$(BIN)/cage-audit results results --from output/paper

archive: $(TRAIN) ## Pack the finished study for an archive
	@$(RUN) archive $(ARGS)

TESTS := -m "not slow"
test: $(TRAIN) $(IMAGE) $(LLM) $(DEV) ## Run the tests that are not slow
	$(BIN)/pytest -n auto --dist worksteal $(TESTS)

extras: $(TRAIN) $(IMAGE) $(LLM) $(RL) $(DEV)

test-all: extras ## Run every test
	$(MAKE) test TESTS=

lint: $(STUDY) $(DEV) ## Check style, types, the layers and the workflow
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/snakefmt --check Snakefile workflow
	$(BIN)/snakemake --lint

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)

# The package allows other versions of torch, but the study's runs were trained with the locks'.
$(TRAIN) $(RL): TORCH = $(shell sed -n 's/^pytorch-cpu==\([^=]*\).*/torch==\1/p' locks/conda.txt)
$(TRAIN): SIZE = It needs $(TORCH). On Linux, pip's default build is about 3 GB. Its CPU build, about 200 MB, is enough: to use that, stop now and install it in $(VENV).
$(STUDY) $(TRAIN) $(IMAGE) $(LLM) $(RL) $(DEV): $(VENV)/.%: pyproject.toml | $(BIN)/pip
	@echo "Installing cage-audit[$*] in $(VENV). $(SIZE)"
	@$(BIN)/pip install --quiet --editable ".[$*]" $(TORCH)
	@touch $@
