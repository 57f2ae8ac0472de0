"""The general PPO's settings for CAGE 2. It meets each attacker that the score names."""

import torch

from cage_audit.defenders.cage2.learned import FEATURES
from cage_audit.games.cage2.game import load_adversary
from cage_audit.games.cage2.spec import ACTIONS, LENGTHS
from cage_audit.games.cage2.vector_env import Vector
from cage_audit.train.general import PPO, Recipe
from cage_audit.train.networks import Mlp
from cage_audit.train.settings import TrainSettings

_RECIPE = Recipe(learning_rate=1e-3, discount=0.97, epochs=2)
BUDGETS = {"smoke": (4, _RECIPE), "small": (128, _RECIPE)}  # episodes against each attacker


class GeneralLearner(PPO):
    def __init__(self, settings: TrainSettings) -> None:
        count, recipe = BUDGETS[settings.budget]
        game = settings.model_dump(include={"revision", "scenario"})
        steps = settings.steps or max(LENGTHS)
        envs = [
            Vector(count, adversary=attacker, steps=steps, memory=True, **game)
            for attacker in load_adversary(settings.adversary).attackers
        ]
        torch.manual_seed(settings.seed)
        recipe = recipe.scaled(settings.learning_rate_scale)
        super().__init__(envs, Mlp(FEATURES, ACTIONS), recipe, settings.seed, settings.device)
