"""A user's real CybORG checkout, as an oracle and as a backend."""
