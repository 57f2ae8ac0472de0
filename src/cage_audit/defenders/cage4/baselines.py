"""Defenders that observe nothing, against which the others are measured."""

import numpy as np
from numpy.typing import NDArray

from cage_audit.defenders.cage4.base import Defender
from cage_audit.defenders.cage4.dice import Dice
from cage_audit.games.cage4.engine.flat import (
    ACTION_COUNTS,
    FLAT_ACTIONS,
    SLEEP_INDEX,
    is_available,
)
from cage_audit.games.cage4.engine.layout import BLUE_AGENTS, ZONE_HOSTS
from cage_audit.games.cage4.sight import Sight
from cage_audit.games.policy import Decision
from cage_audit.jit import kernel
from cage_audit.jit.samplers import next_word

CONSTANT_CHOICES = {
    "sleep": SLEEP_INDEX,
    "monitor": (SLEEP_INDEX - 1) // (3 * ZONE_HOSTS) * ZONE_HOSTS,  # it follows the Analyses
    "analyse": np.zeros(BLUE_AGENTS, int),  # the first server, which every network has
}


class Constant(Defender):
    """Always sends the same action."""

    def __init__(self, name: str) -> None:
        self._choices = CONSTANT_CHOICES[name]

    def start(self, sight: Sight) -> None:
        super().start(sight)
        self.decision.choices[:] = self._choices
        self.decision.actions[:] = FLAT_ACTIONS[np.arange(BLUE_AGENTS), self._choices]

    def decide(self, sight: Sight) -> Decision:
        return self.decision


class Random(Defender):
    """Picks evenly among the actions that the mask allows, busy or not."""

    def __init__(self, dice: Dice) -> None:
        self._dice = dice

    def start(self, sight: Sight) -> None:
        super().start(sight)
        self._samplers = self._dice.samplers(sight.seeds)

    def decide(self, sight: Sight) -> Decision:
        _pick(sight.worlds, self._samplers, self.decision.actions, self.decision.choices)
        return self.decision


@kernel
def _pick(worlds: NDArray, samplers: NDArray, actions: NDArray, choices: NDArray) -> None:
    for episode in range(len(worlds)):
        for agent in range(BLUE_AGENTS):
            while True:
                choice = next_word(samplers[episode]) * ACTION_COUNTS[agent] >> 32
                if is_available(worlds[episode], FLAT_ACTIONS[agent, choice]):
                    break
            choices[episode, agent], actions[episode, agent] = choice, FLAT_ACTIONS[agent, choice]
