"""The random actions that both sides play. A game's are the same in a batch of any size."""

import numpy as np

CAGE4_STEPS, CAGE2_STEPS = 499, 100
CAGE4_CHOICES = (82, 82, 82, 82, 242)


def cage4(games: int) -> np.ndarray:
    """[step, game, agent]"""
    drawn = np.random.default_rng(0).random((games, CAGE4_STEPS, 5)) * CAGE4_CHOICES
    return np.ascontiguousarray(drawn.astype(int).swapaxes(0, 1))


def cage2(games: int, choices: int) -> np.ndarray:
    """[step, game]"""
    drawn = np.random.default_rng(0).random((games, CAGE2_STEPS)) * choices
    return np.ascontiguousarray(drawn.astype(int).T)
