"""Auditing a submission: opening it, running it as a guest, and refereeing its episodes."""
