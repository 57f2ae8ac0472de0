"""The original CAGE 2: a user's checkout of it, and episodes recorded from it."""
