"""One PPO for every game, side and network. An update plays whole episodes, then learns from them.

The work is cut up by the environments alone. Threads only share out the pieces, so they change no
result, unless the network itself draws random numbers.
"""

import time
from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from functools import partial, reduce
from typing import Any

import numpy as np
import torch
from gymnasium.vector import VectorEnv
from numpy.typing import NDArray
from torch import Tensor, nn

from cage_audit.core.errors import InputError, is_whole
from cage_audit.train.choices import MEASURES, Aims, loss_slopes
from cage_audit.train.networks import Caller
from cage_audit.train.ppo import Learner, NonFiniteLossError
from cage_audit.train.recipe import Recipe
from cage_audit.train.rollouts import Experience, Rollout, play
from cage_audit.weights.checkpoint import Checkpoint

__all__ = ["PPO", "Recipe"]

FIRST_SEED = 2**32  # of training episodes, which is beyond any that `evaluate` plays


class PPO(Learner):
    """Trains `network` on one of our vector environments, blue's or red's, or on a list of them.

    The network maps observations to logits and values: see `networks.py` for graphs and for
    recurrence. Gradients flow back through `unroll` steps of a recurrent one.
    """

    defender = "ppo"

    def __init__(
        self,
        envs: VectorEnv | Sequence[VectorEnv],
        network: nn.Module,
        recipe: Recipe = Recipe(),  # noqa: B008 - it is frozen
        seed: int = 0,
        device: str = "cpu",
        unroll: int = 16,
    ) -> None:
        self.envs, self.device = _checked(envs, recipe), usable(device)
        if not is_whole(unroll, 1):
            raise InputError(f"unroll must be a whole number, 1 or more, not {unroll!r}.")
        self.network, self.recipe, self.seed, self.unroll = network, recipe, seed, unroll
        self.networks = nn.ModuleDict({"network": network})
        # Returns shrink a hundredfold as it learns, so the network predicts them standardised.
        self.networks.register_buffer("returns", torch.tensor([0.0, 1.0]))
        self.networks.to(self.device)
        game = self.envs[0].unwrapped
        self._call = Caller(network, getattr(game, "wiring", None), self.device)
        self.optimisers = [torch.optim.Adam(self._call.weights, eps=1e-5, fused=True)]
        if hasattr(game, "features"):  # so that `evaluate` shows it what it was trained on
            vars(network)["FEATURES"] = game.features

    def actors(self) -> Checkpoint:
        return Checkpoint(self.defender, self.weights())

    def update(self, number: int, threads: Executor | None = None) -> dict[str, float]:
        began, share_out = time.perf_counter(), threads.map if threads else map
        seeds = np.random.SeedSequence([self.seed, number]).generate_state(1 + len(self.envs))
        own_seed, *env_seeds = seeds.tolist()
        torch.manual_seed(own_seed)
        self._call.refresh()
        rollouts = [*share_out(self._play, self.envs, env_seeds)]
        played = time.perf_counter()
        scale = self.networks.get_buffer("returns").tolist()
        experience = Experience(rollouts, scale, self.recipe, self.unroll)
        row = self._learn(experience, number, np.random.default_rng(own_seed), share_out)

        ended, steps = time.perf_counter(), sum(each.game_steps for each in rollouts)
        for phase in rollouts[0].seconds:
            row[f"seconds/{phase}"] = sum(each.seconds[phase] for each in rollouts)
        return row | {
            "seconds/learning": ended - played,
            **{f"scores/{index}": float(each.score) for index, each in enumerate(rollouts)},
            "score": float(np.mean([each.score for each in rollouts])),
            "learned_return": float(np.mean([each.rewards.sum(0).mean() for each in rollouts])),
            "game_steps": steps,
            "steps_a_second": steps / (ended - began),
        }

    def _play(self, env: VectorEnv, seed: int) -> Rollout:
        return play(env, self._call, FIRST_SEED + seed, self.recipe.own_rewards, self.unroll)

    def _learn(
        self, experience: Experience, number: int, draws: np.random.Generator, share_out: Callable
    ) -> dict[str, float]:
        recipe, (optimiser,), rows = self.recipe, self.optimisers, experience.rows
        remaining = max(1 - number % recipe.horizon / recipe.horizon, 0.02)
        optimiser.param_groups[0]["lr"] = recipe.learning_rate * remaining

        returns, advantages = experience.values + experience.advantages, experience.advantages
        of_returns, of_advantages = (_spread(each[rows.is_free]) for each in (returns, advantages))
        scale = self.networks.get_buffer("returns")
        scale.lerp_(scale.new_tensor(of_returns), 0.1 if number else 1.0)
        # A bonus for an unlikely choice has the entropy's gradient, with no sum over all actions.
        entropy = -float(rows.log_probs[rows.is_free].mean())
        bonus = -recipe.entropy_weight * remaining * (rows.log_probs + entropy)
        gains = (_scaled(advantages, *of_advantages) + bonus).astype(np.float32)
        targets = _scaled(returns, *scale.tolist())
        aims = Aims(rows.masks, rows.actions, rows.log_probs, gains, targets)

        decisions, sums = int(rows.is_free.sum()), np.zeros(len(MEASURES))
        minibatches = min(max(decisions // recipe.minibatch, 1), len(experience.runs))
        gradients_of = partial(self._gradients, experience, aims, minibatches / decisions)
        for _ in range(recipe.epochs):
            for runs in np.array_split(draws.permutation(len(experience.runs)), minibatches):
                pieces = np.array_split(runs, min(len(self.envs), len(runs), 2))
                by_piece, measured = zip(*share_out(gradients_of, pieces), strict=True)
                for weight, *gradients in zip(self._call.weights, *by_piece, strict=True):
                    weight.grad = reduce(Tensor.add_, gradients)
                nn.utils.clip_grad_norm_(self._call.weights, recipe.max_gradient, foreach=True)
                optimiser.step()
                self._call.refresh()
                sums += sum(measured)

        if not np.isfinite(sums).all():
            raise NonFiniteLossError
        explained = 1 - (of_advantages[1] / of_returns[1]) ** 2
        row = dict(zip(MEASURES, (sums / decisions / recipe.epochs).tolist(), strict=True))
        return row | {"entropy": entropy, "explained_variance": explained}

    def _gradients(
        self, experience: Experience, aims: Aims, weight: float, runs: NDArray[np.int64]
    ) -> tuple[list[Tensor], NDArray[np.float64]]:
        """Of the loss on some runs, in which a decision has `weight`. Also the measures' sums."""
        steps = experience.runs[runs].T
        shown, state = [*map(experience.shown, steps)], experience.states_before(runs)
        logits, values, backward = self._call.unroll(shown, state)
        rows = np.where(experience.rows.is_free[steps], steps, -1).ravel()
        by_logit, by_value, sums = loss_slopes(logits, values, rows, aims, self.recipe, weight)
        return backward(by_logit, by_value), sums


def _spread(values: NDArray) -> tuple[float, float]:
    return float(values.mean()), float(values.std()) + 1e-6


def _scaled(values: NDArray, mean: float, sd: float) -> NDArray:
    return (values - mean) / sd


def _checked(given: Any, recipe: Recipe) -> list[VectorEnv]:
    envs = [*given] if isinstance(given, Sequence) else [given]
    if not envs or not all(isinstance(env, VectorEnv) for env in envs):
        raise InputError(f"PPO takes what vector_env or attack_env makes, and not {given!r:.80}.")
    games: list[Any] = [env.unwrapped for env in envs]
    if len({*map(id, games)}) < len(games):
        raise InputError("An environment is listed twice. Make another.")
    if recipe.own_rewards and not all(hasattr(game, "own_rewards") for game in games):
        raise InputError("This environment gives agents no own rewards. Leave own_rewards out.")
    if recipe.own_rewards and any(game.batch.payer for game in games if hasattr(game, "batch")):
        raise InputError("own_rewards would replace the environment's reward. Leave one out.")
    for env, game in zip(envs[1:], games[1:], strict=True):
        spaces = ("single_observation_space", "single_action_space")
        is_alike = all(getattr(env, each, 0) == getattr(envs[0], each, 0) for each in spaces)
        wirings = (getattr(each, "wiring", None) or [None] for each in (game, games[0]))
        if not (is_alike and all(map(_is_same, *wirings))):
            raise InputError("These environments differ in their features, game or network.")
    return envs


def _is_same(one: Any, other: Any) -> bool:
    return np.array_equal(one, other) if isinstance(one, np.ndarray) else one == other


def usable(device: str) -> torch.device:
    try:
        return torch.zeros(1, device=device).cpu().to(device).device
    except (AssertionError, ImportError, RuntimeError) as error:
        raise InputError(
            f"This torch cannot use the device {device!r}: {str(error).splitlines()[0][:120]}. "
            "Use --device cpu, or install a torch that is built for it."
        ) from None
