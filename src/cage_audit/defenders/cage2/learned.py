"""A checkpoint of the general PPO at play. It sees what `vector_env` showed it in training."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from cage_audit.defenders.cage2.base import Actions, Alerts, Defender
from cage_audit.games.cage2.spec import OBSERVATION_SIZE
from cage_audit.games.cage2.vector_env import Vector, remember
from cage_audit.train.forward import Player, sampled
from cage_audit.weights.checkpoint import Checkpoint

FEATURES = len(Vector(1, memory=True).observation_labels())


class Learned(Defender):
    def __init__(self, weights: Checkpoint) -> None:
        self._player = Player(weights, FEATURES)

    @classmethod
    def for_arm(cls, arm: Any, weights: Any) -> Self:
        return cls(weights)

    def begin(self, seeds: Sequence[int], steps: int) -> None:
        self._draws = np.stack([np.random.default_rng(seed).random(steps) for seed in seeds], 1)
        self._known, self._step = np.zeros((len(seeds), FEATURES), np.int8), 0
        self._actions = np.zeros(len(seeds), np.int64)

    def act(self, observations: NDArray[np.int8], alerts: Alerts) -> Actions:
        self._known[:, :OBSERVATION_SIZE] = observations
        remember(self._known, self._actions, self._step.bit_length())
        logits = self._player.logits(self._known)
        self._actions = sampled(logits, np.array(True), self._draws[self._step])
        self._step += 1
        return self._actions
