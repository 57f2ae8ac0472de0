"""The built-in defenders, each with its switches and its recipe."""
