"""A learned attacker: the general PPO as red, begun from the best script."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import torch

from cage_audit.attackers.space import Point, Space
from cage_audit.games.red import LEARNED
from cage_audit.play.attack import AttackEnv
from cage_audit.train.general import PPO, Recipe
from cage_audit.train.networks import Mlp
from cage_audit.weights.checkpoint import Checkpoint, read_checkpoint

_RECIPE = Recipe(learning_rate=3e-3, discount=0.99, gae_lambda=0.9, minibatch=2048)
_SAVED_EVERY = 5


def learn(
    env: AttackEnv,
    space: Space,
    script: Point,
    updates: int,
    seed: int,
    state: Path,
    show: Callable[[int, str], None],
) -> Checkpoint:
    """It goes on from `state`, a file that it keeps up to date."""
    torch.manual_seed(seed)
    network = Mlp(len(env.observation_labels()), len(env.action_labels()))
    with torch.no_grad():
        network.actions.bias.add_(torch.tensor(space.prior(script)))
    learner, scores = PPO([env], network, replace(_RECIPE, horizon=updates), seed), []
    if state.exists():
        learner.load_state(saved := read_checkpoint(state, LEARNED))
        scores = saved.about["scores"]
    for number in range(updates):
        if number == len(scores):
            scores.append(-float(learner.update(number)["score"]))
            if len(scores) % _SAVED_EVERY == 0 or len(scores) == updates:
                Checkpoint(LEARNED, learner.state(), {"scores": scores}).save(state)
        show(number + 1, f"mean {scores[number]:,.0f}")
    return Checkpoint(
        LEARNED, learner.weights(), {"game": env.game, "features": {**space.features}}
    )
