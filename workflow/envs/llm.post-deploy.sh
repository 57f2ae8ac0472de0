#!/usr/bin/env bash
# Snakemake runs this in the working folder, which must be a checkout.
pip install ".[llm]"
