"""The built-in defenders of CAGE 2."""
