"""The rules of each game, and the contract by which all other code meets them: see `game.py`."""
