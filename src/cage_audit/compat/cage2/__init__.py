"""CybORG's API for CAGE 2, played by our engine. `docs/cyborg.md` lists what it offers."""
