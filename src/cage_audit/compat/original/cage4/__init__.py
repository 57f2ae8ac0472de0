"""The original CybORG as a second backend, run by its own Python in a second process."""
