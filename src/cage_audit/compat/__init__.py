"""Answering `import CybORG` with one of our engines. `cage4/` and `cage2/` hold the classes.

An audit loads these modules in a submission's Python, which may be 3.10 with only numpy and
gymnasium.
"""
