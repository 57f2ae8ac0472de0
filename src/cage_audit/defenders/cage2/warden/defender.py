"""Warden at play. It takes its network's likeliest move."""

import numpy as np

from cage_audit.defenders.cage2.base import Actions, Defender
from cage_audit.defenders.cage2.warden.beliefs import FEATURES, Beliefs
from cage_audit.games.cage2.engine.simulator import Sight
from cage_audit.train.forward import Player
from cage_audit.weights.checkpoint import Checkpoint


class Warden(Defender):
    def __init__(self, weights: Checkpoint, revision: str) -> None:
        self._player, self._revision = Player(weights, FEATURES), revision

    def start(self, sight: Sight) -> None:
        super().start(sight)
        self._beliefs = Beliefs(len(sight), self._revision)

    def act(self, sight: Sight) -> Actions:
        beliefs = self._beliefs
        if sight.steps_played():
            beliefs.observe(sight.alerts())
        logits = np.where(beliefs.masks, self._player.logits(beliefs.features), -np.inf)
        return beliefs.actions(logits.argmax(axis=1))
