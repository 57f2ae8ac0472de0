"""Warden at play. It takes its network's likeliest move."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from cage_audit.defenders.cage2.base import Actions, Alerts, Defender
from cage_audit.defenders.cage2.warden.beliefs import FEATURES, Beliefs
from cage_audit.train.forward import Player
from cage_audit.weights.checkpoint import Checkpoint


class Warden(Defender):
    def __init__(self, weights: Checkpoint, revision: str) -> None:
        self._player, self._revision = Player(weights, FEATURES), revision

    @classmethod
    def for_arm(cls, arm: Any, weights: Any) -> Self:
        return cls(weights, arm.revision)

    def begin(self, seeds: Sequence[int], steps: int) -> None:
        self._beliefs, self._has_acted = Beliefs(len(seeds), self._revision), False

    def act(self, observations: NDArray[np.int8], alerts: Alerts) -> Actions:
        beliefs = self._beliefs
        if self._has_acted:
            beliefs.observe(alerts)
        self._has_acted = True
        logits = np.where(beliefs.masks, self._player.logits(beliefs.features), -np.inf)
        return beliefs.actions(logits.argmax(axis=1))
