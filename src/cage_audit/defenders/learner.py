"""The general PPO with a plain network, for any game. It meets each attacker of the score."""

import torch

from cage_audit.play.vector import VectorGame
from cage_audit.train.general import PPO, Recipe
from cage_audit.train.networks import Mlp
from cage_audit.train.settings import TrainSettings

_RECIPE = Recipe(learning_rate=1e-3, discount=0.97, epochs=2)
BUDGETS = {"smoke": (4, _RECIPE), "small": (128, _RECIPE)}  # episodes against each attacker


class GeneralLearner(PPO):
    def __init__(self, settings: TrainSettings) -> None:
        games, recipe = BUDGETS[settings.budget]
        arm = settings.arm
        layout, steps = arm.rules.layout(arm.settings), max(cell.steps for cell in arm.cells)
        envs = [
            VectorGame(
                arm.game,
                games * len(layout.agents),
                arm.settings._replace(adversary=attacker, steps=steps),
                arm.rules.usual_features,
            )
            for attacker in dict.fromkeys(cell.adversary for cell in arm.cells)
        ]
        torch.manual_seed(settings.seed)
        network = Mlp(len(envs[0].observation_labels()), len(envs[0].action_labels()))
        recipe = recipe.scaled(settings.learning_rate_scale)
        super().__init__(envs, network, recipe, settings.seed, settings.device)
