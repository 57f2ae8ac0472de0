"""The general PPO as `train` runs it, for any game. It meets each attacker of the score."""

import torch
from torch import nn

from cage_audit.play.rewards import RewardFile
from cage_audit.play.vector import VectorGame
from cage_audit.train.general import PPO, Recipe
from cage_audit.train.networks import Mlp
from cage_audit.train.settings import TrainSettings

_RECIPE = Recipe(learning_rate=1e-3, discount=0.97, epochs=2)


class GeneralLearner(PPO):
    budgets = {"smoke": (4, _RECIPE), "small": (128, _RECIPE)}  # episodes against each attacker
    environment = VectorGame

    def __init__(self, settings: TrainSettings) -> None:
        games, recipe = settings.tuned(*self.budgets[settings.budget])
        arm, cells = settings.arm, [cell for each in settings.arms for cell in each.cells]
        agents, steps = arm.rules.layout(arm.settings).agents, max(cell.steps for cell in cells)
        attackers = dict.fromkeys(cell.adversary for cell in cells)
        # One attacker's games come in two halves, so that one can step while the other acts.
        counts = [games] if len(attackers) > 1 or games < 2 else [games // 2, games - games // 2]
        envs = [
            self.environment(
                arm.game,
                count * len(agents),
                arm.settings._replace(adversary=attacker, steps=steps),
                arm.rules.usual_features,
                reward=RewardFile(settings.reward).reward if settings.reward else None,
            )
            for attacker in attackers
            for count in counts
        ]
        torch.manual_seed(settings.seed)
        super().__init__(envs, self._new_network(envs[0]), recipe, settings.seed, settings.device)

    def _new_network(self, env: VectorGame) -> nn.Module:
        return Mlp(len(env.observation_labels()), len(env.action_labels()))
