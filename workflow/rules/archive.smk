"""Packing the study for an archive."""
