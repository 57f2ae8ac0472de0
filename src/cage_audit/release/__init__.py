"""The study as an artifact: its image, its provenance and its archive."""
