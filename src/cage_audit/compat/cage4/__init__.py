"""CybORG's API for CAGE 4, played by our engine. `docs/cyborg.md` lists what it offers.

Only `engine.py` touches the compiled rules. An audit loads the rest in a submission's Python,
which may be 3.10 with only numpy and gymnasium.
"""
