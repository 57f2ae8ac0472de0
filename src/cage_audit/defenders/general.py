"""The defenders that can play any game: Sleep, Random, and a checkpoint of the general PPO."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from cage_audit.defenders.built_in import BuiltIn
from cage_audit.games.policy import NO_CHOICE, Decision, Policy, Sight
from cage_audit.train.forward import Player, sampled
from cage_audit.weights.checkpoint import Checkpoint, WeightsError

if TYPE_CHECKING:
    from cage_audit.train.ppo import Learner


class Sleep(Policy[Sight]):
    def start(self, sight: Sight) -> None:
        self._decision = Decision.of(sight.sleeps())
        self._decision.choices[:] = sight.layout.sleep

    def decide(self, sight: Sight) -> Decision:
        return self._decision


class Random(Policy[Sight]):
    """Each free agent draws one of the actions that its mask allows, by their `logits`."""

    features: Mapping[str, bool] = {}

    def start(self, sight: Sight) -> None:
        self._features = sight.features(**self.features)
        self._features.start()
        self._masks, self._decision = self._features.masks(), Decision.of(sight.sleeps())
        self._start_draws(sight)

    def decide(self, sight: Sight) -> Decision:
        features, decision = self._features, self._decision
        if sight.steps_played():
            features.update()
        observations = features.observe()
        free, draws = self._free(observations), self._draws(sight)
        indices = np.tile(features.layout.sleep, (len(sight), 1))
        indices[free] = sampled(self.logits(observations[free]), self._masks[free], draws[free])
        decision.actions[:] = features.translate(indices)
        decision.choices[:] = np.where(free, indices, NO_CHOICE)
        return decision

    def logits(self, observations: NDArray[np.int8]) -> NDArray[np.float64]:
        return np.zeros((len(observations), self._masks.shape[2]))

    def _free(self, observations: NDArray[np.int8]) -> NDArray[np.bool_]:
        return np.ones(observations.shape[:2], bool)

    def _start_draws(self, sight: Sight) -> None:
        shape = sight.length, len(sight.layout.agents)
        self._numbers = np.stack([np.random.default_rng(s).random(shape) for s in sight.seeds], 1)

    def _draws(self, sight: Sight) -> NDArray[np.float64]:
        """[episode, agent], uniform."""
        return self._numbers[sight.steps_played()]


class Learned(Random):
    """It sees what `vector_env` with the same `features` showed it in training."""

    def __init__(self, weights: Checkpoint, features: Mapping[str, bool]) -> None:
        self._weights, self.features = weights, features

    def start(self, sight: Sight) -> None:
        super().start(sight)
        self._player = self._new_player(self._features.layout.highs.shape[1])
        blank = self._features.observe()[:1, 0]
        if self.logits(blank).shape[1] != self._masks.shape[2]:
            raise WeightsError("These weights have other actions. Give the --network of their run.")

    def _new_player(self, features: int) -> Player:
        return Player(self._weights, features)

    def logits(self, observations: NDArray[np.int8]) -> NDArray[np.float64]:
        return self._player.logits(observations)


def _learned(arm: Any, weights: Checkpoint) -> Learned:
    return Learned(weights, arm.rules.usual_features)


def _learner() -> "type[Learner]":
    from cage_audit.defenders.learner import GeneralLearner

    return GeneralLearner


DEFENDERS = {
    "ppo": BuiltIn("PPO", _learned, has_weights=True, learner=_learner, budgets=("smoke", "small")),
    "random": BuiltIn("Random", lambda *_: Random()),
    "sleep": BuiltIn("Sleep", lambda *_: Sleep()),
}
