"""Warden's training: the general PPO, on Warden's beliefs, for the nine-way score itself."""

from itertools import product
from typing import Any

import numpy as np
import torch
from gymnasium.vector import VectorEnv
from numpy.typing import NDArray

from cage_audit.core.errors import InputError
from cage_audit.defenders.cage2.warden.beliefs import FEATURES, MOVES, Beliefs
from cage_audit.games.cage2.engine.simulator import Simulator
from cage_audit.games.cage2.spec import LENGTHS, REVISIONS
from cage_audit.train.general import PPO, Recipe
from cage_audit.train.networks import Mlp
from cage_audit.train.settings import TrainSettings

WIDTH = 128
BUDGETS = {  # episodes of each kind in an update, and the recipe
    "smoke": (4, Recipe(discount=1.0)),
    "small": (128, Recipe(1.5e-3, 0.02, 400, discount=1.0, gae_lambda=0.8, minibatch=2048)),
}


class Episodes(VectorEnv):
    """A step's reward counts once for each of the score's lengths that includes it."""

    def __init__(self, count: int, adversary: str, revision: str, scenario: str) -> None:
        self.num_envs, self._revision = count, revision
        self.sleep_actions = np.zeros(count, np.int64)
        self._simulator = Simulator(range(count), adversary, max(LENGTHS), revision, scenario)

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[NDArray, Any]:
        if seed is not None:
            self._simulator.seed(range(seed, seed + self.num_envs))
        self._simulator.reset()
        self._beliefs = Beliefs(self.num_envs, self._revision)
        self._infos = {"action_mask": self._beliefs.masks, "free": np.ones(self.num_envs, bool)}
        return self._beliefs.features, self._infos

    def step(self, actions: NDArray) -> tuple[NDArray, NDArray, NDArray, NDArray, Any]:
        simulator, beliefs = self._simulator, self._beliefs
        weight = np.sum(np.array(LENGTHS) > simulator.steps_played)
        simulator.step(beliefs.actions(actions)[:, None])
        beliefs.observe(simulator.worlds["alert"])
        rewards = weight * simulator.rewards()
        ended = np.full(self.num_envs, simulator.done)
        return beliefs.features, rewards, ended, np.zeros_like(ended), self._infos


class WardenLearner(PPO):
    """One network for both revisions. Against Sleep, its moves can cost nothing."""

    defender = "warden"

    def __init__(self, settings: TrainSettings) -> None:
        if settings.reward:
            raise InputError("Warden learns from the score. Leave --reward out, or train ppo.")
        if (settings.adversary, settings.steps, len(settings.arms)) != ("stock", None, 1):
            raise InputError(
                "Warden trains for the nine-way score. Leave --adversary and --steps out, or use "
                "--defender ppo."
            )
        count, recipe = settings.tuned(*BUDGETS[settings.budget])
        kinds = product(REVISIONS, ("b-line", "meander"))
        envs = [Episodes(count, red, revision, settings.scenario) for revision, red in kinds]
        torch.manual_seed(settings.seed)
        network = Mlp(FEATURES, MOVES, WIDTH)
        super().__init__(envs, network, recipe, settings.seed, settings.device)
