"""Traces: one Parquet file an arm, with a row for each step."""
