"""Playing whole episodes with a network, and keeping what PPO learns from.

An agent decides only when it is free, and its action may last several steps. So a decision earns
all the rewards up to the agent's next one, and is discounted by the steps between the two.
"""

import time
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from gymnasium.vector import VectorEnv
from numpy.typing import NDArray
from torch import Tensor

from cage_audit.core.errors import InputError
from cage_audit.play.rewards import OFFICIAL
from cage_audit.train.choices import choose
from cage_audit.train.networks import Caller, Shown, State, like, parts_in
from cage_audit.train.recipe import Recipe


class Rows(NamedTuple):
    """What the network was shown, and what it chose. Only a recurrent one sees busy agents."""

    observations: NDArray
    masks: NDArray[np.bool_]
    agents: NDArray[np.int64]
    is_free: NDArray[np.bool_]
    actions: NDArray[np.int64]
    log_probs: NDArray[np.float32]
    values: NDArray[np.float32]


class Rollout(NamedTuple):
    """One episode in each of a vector's environments."""

    steps: list[Rows]
    shown: NDArray[np.bool_]  # [step, environment]: it has a row
    free: NDArray[np.bool_]  # [step, environment]
    rewards: NDArray[np.float64]  # [step, environment]: those that it learns from
    states: list[State]  # before each run of `unroll` steps
    score: float  # the official one
    game_steps: int
    seconds: dict[str, float]


def play(env: VectorEnv, network: Caller, seed: int, own_rewards: bool, unroll: int) -> Rollout:
    """A recurrent network begins with a new state, and takes in every step."""
    game: Any = env.unwrapped
    count, team = env.num_envs, getattr(game, "agents", 1)
    agents, everyone = np.arange(count) % team, np.ones(count, bool)
    sleeps = getattr(game, "sleep_actions", np.zeros(count, np.int64))
    draws, state = np.random.default_rng([seed, 1]), network.first_state(count)
    frees: list[NDArray[np.bool_]] = []
    states: list[State] = []
    steps, rewards, score, acting = [], [], 0.0, 0.0
    began, is_over = time.perf_counter(), False
    observations, infos = env.reset(seed=seed)
    while not is_over:
        acting -= time.perf_counter()
        free, actions = infos.get("free", everyone).copy(), sleeps.copy()
        if state is not None and len(frees) % unroll == 0:
            states.append(like(state, [part.detach().clone() for part in parts_in(state)]))
        if len(rows := (free if state is None else everyone).nonzero()[0]):
            masks = infos["action_mask"].take(rows, 0).astype(bool, copy=False)
            shown = Shown(observations.take(rows, 0), masks, agents[rows])
            logits, values, state = network.act(shown, state)
            picks, log_probs = choose(logits, masks, draws.random(len(rows)))
            steps.append(Rows(*shown, free[rows], picks, log_probs, values))
            actions[rows] = picks
        acting += time.perf_counter()
        observations, reward, terminated, truncated, infos = env.step(
            np.where(free, actions, sleeps)
        )
        score += infos.get(OFFICIAL, reward).sum() / count
        frees.append(free)
        rewards.append(game.own_rewards() if own_rewards else reward.copy())
        if (is_over := (ended := terminated | truncated).any()) and not ended.all():
            raise InputError("This PPO needs episodes that end together, as vector_env's do.")
    seconds = {"acting": acting, "environment": time.perf_counter() - began - acting}
    free, game_steps = np.array(frees), len(frees) * count // team
    shown_rows = free | (state is not None)
    return Rollout(steps, shown_rows, free, np.array(rewards), states, score, game_steps, seconds)


class Experience:
    """All of an update's rollouts. `returns` are the mean and sd by which values were scaled."""

    def __init__(
        self, rollouts: Sequence[Rollout], returns: Sequence[float], recipe: Recipe, unroll: int
    ) -> None:
        if not any(each.free.any() for each in rollouts):
            raise InputError("No agent was free to act in these episodes. Play longer ones.")
        columns = zip(*(step for each in rollouts for step in each.steps), strict=True)
        self.rows = rows = Rows._make(map(np.concatenate, columns))
        self.values, self.advantages = rows.values * returns[1] + returns[0], 0 * rows.values
        self._state, runs, first = rollouts[0].states[0] if rollouts[0].states else None, [], 0
        for each in rollouts:
            numbers = first + each.shown.cumsum().reshape(each.shown.shape) - 1
            own, first = numbers[each.free], numbers[-1, -1] + 1
            self.advantages[own] = advantages(each.rewards, each.free, self.values[own], recipe)
            runs.append(own[:, None] if self._state is None else _cut(numbers, unroll))
        self.runs = np.concatenate(runs)  # [run, step]: one agent's rows in order, then -1
        states = (parts_in(state) for each in rollouts for state in each.states)
        self._parts: list[Tensor] = [*map(torch.cat, zip(*states, strict=True))]

    def shown(self, rows: NDArray[np.int64]) -> Shown:
        return Shown._make(column.take(rows, 0) for column in self.rows[:3])

    def states_before(self, runs: NDArray[np.int64]) -> State:
        return like(self._state, [part[runs] for part in self._parts])


def _cut(numbers: NDArray[np.int64], length: int) -> NDArray[np.int64]:
    """From [step, environment] to runs of `length` steps, the earliest first."""
    padded = np.pad(numbers, [(0, -len(numbers) % length), (0, 0)], constant_values=-1)
    return padded.reshape(-1, length, numbers.shape[1]).swapaxes(1, 2).reshape(-1, length)


def advantages(rewards: NDArray, free: NDArray, values: NDArray, recipe: Recipe) -> NDArray:
    """GAE over decisions. `rewards` and `free` are [step, environment]; `values` is [decision].

    Nothing is scored after an episode's last step, so the value there is zero.
    """
    worth, gains = np.zeros((2, *free.shape))
    worth[free] = values
    ahead = np.zeros(free.shape[1])  # the return, by way of each agent's next decision
    for step in reversed(range(len(rewards))):
        ahead = rewards[step] + recipe.discount * ahead
        gains[step] = ahead - worth[step]
        ahead = np.where(free[step], worth[step] + recipe.gae_lambda * gains[step], ahead)
    return gains[free].astype(np.float32)
