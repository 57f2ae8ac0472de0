"""One PPO for every game and network. An update plays whole episodes, then learns from them.

An agent decides only when it is free, and its action may last several steps. So a decision earns
all the rewards up to the agent's next one, and is discounted by the steps between the two.
"""

import time
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import reduce
from typing import NamedTuple

import numpy as np
import torch
from gymnasium.vector import VectorEnv
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from cage_audit.core.errors import InputError
from cage_audit.train.ppo import MASKED, Learner, NonFiniteLossError
from cage_audit.weights.checkpoint import Checkpoint

FIRST_SEED = 2**32  # of training episodes, which is beyond any that `evaluate` plays


@dataclass(frozen=True)
class Recipe:
    learning_rate: float = 2e-3
    entropy_weight: float = 0.01
    horizon: int = 1000  # over this many updates, those two fall to a fiftieth, then start again
    discount: float = 0.98  # for each step of the game
    gae_lambda: float = 0.9  # for each decision
    epochs: int = 1
    minibatch: int = 1024
    clip: float = 0.2
    value_weight: float = 0.5
    max_gradient: float = 0.5
    own_rewards: bool = False  # each agent learns from `env.own_rewards()`, and not the team's

    def scaled(self, factor: float) -> "Recipe":
        return replace(self, learning_rate=self.learning_rate * factor)


class Decisions(NamedTuple):
    """One row for each step on which an agent was free."""

    observations: Tensor
    masks: Tensor
    actions: Tensor
    log_probs: Tensor
    values: Tensor
    advantages: Tensor

    def joined(self, other: "Decisions") -> "Decisions":
        return Decisions(*map(torch.cat, zip(self, other, strict=True)))


class PPO(Learner):
    """`network` maps observations [decision, feature] to logits [decision, action] and values.

    Each of `envs` is as `cage_audit.vector_env` makes it: its episodes end together, and its infos
    hold `action_mask` and `free`.
    """

    defender = "ppo"

    def __init__(
        self,
        envs: Sequence[VectorEnv],
        network: nn.Module,
        recipe: Recipe = Recipe(),
        seed: int = 0,
        device: str = "cpu",
    ) -> None:
        self.envs, self.recipe, self.seed, self.device = envs, recipe, seed, usable(device)
        self.network = network
        self.networks = nn.ModuleDict({"network": network})
        # Returns shrink a hundredfold as it learns, so the network predicts them standardised.
        self.networks.register_buffer("returns", torch.tensor([0.0, 1.0]))
        self.networks.to(self.device)
        self.optimisers = [torch.optim.Adam(network.parameters(), eps=1e-5, fused=True)]
        self._seconds: Counter[str] = Counter()

    def actors(self) -> Checkpoint:
        return Checkpoint(self.defender, self.weights())

    def update(self, number: int, threads: Executor | None = None) -> dict[str, float]:
        self._seconds.clear()
        began = time.perf_counter()
        seeds = np.random.SeedSequence([self.seed, number]).generate_state(1 + len(self.envs))
        torch_seed, *env_seeds = seeds.tolist()
        torch.manual_seed(torch_seed)
        played = [
            self._play(env, FIRST_SEED + seed)
            for env, seed in zip(self.envs, env_seeds, strict=True)
        ]
        parts, scores, steps = zip(*played, strict=True)
        with self._timing("learning"):
            row = self._learn(reduce(Decisions.joined, parts), number)
        row |= {f"seconds/{phase}": seconds for phase, seconds in self._seconds.items()}
        row |= {f"scores/{index}": score for index, score in enumerate(scores)}
        rate = sum(steps) / (time.perf_counter() - began)
        return row | {"score": np.mean(scores), "game_steps": sum(steps), "steps_a_second": rate}

    @torch.no_grad()
    def _play(self, env: VectorEnv, seed: int) -> tuple[Decisions, float, int]:
        """One episode in each environment. Also returns the mean score, and the games' steps."""
        chosen, free, rewards, score, is_over = [], [], [], 0.0, False
        with self._timing("environment"):
            observations, infos = env.reset(seed=seed)
        while not is_over:
            with self._timing("acting"):
                free.append(infos["free"].copy())
                actions = env.sleep_actions.copy()  # type: ignore[attr-defined]
                if len(deciding := free[-1].nonzero()[0]):
                    seen = self._sent(observations[deciding])
                    masks = self._sent(infos["action_mask"][deciding])
                    logits, values = self._forward(seen, masks)
                    picks, log_probs = _sample(logits)
                    chosen.append((seen, masks, picks, log_probs, values))
                    actions[deciding] = picks.cpu().numpy()
            with self._timing("environment"):
                observations, reward, terminated, truncated, infos = env.step(actions)
                score += reward.mean()
                own = self.recipe.own_rewards
                rewards.append(env.own_rewards() if own else reward.copy())  # type: ignore[attr-defined]
                is_over = terminated[0] or truncated[0]

        with self._timing("advantages"):
            *columns, values = map(torch.cat, zip(*chosen, strict=True))
            mean, sd = self.networks.get_buffer("returns")
            values = mean + sd * values
            gains = advantages(np.array(rewards), np.array(free), values.cpu().numpy(), self.recipe)
        steps = len(rewards) * env.num_envs // getattr(env, "agents", 1)
        decisions = Decisions._make([*columns, values, self._sent(gains)])
        return decisions, score, steps

    def _learn(self, decisions: Decisions, number: int) -> dict[str, float]:
        recipe, (optimiser,) = self.recipe, self.optimisers
        remaining = max(1 - number % recipe.horizon / recipe.horizon, 0.02)
        optimiser.param_groups[0]["lr"] = recipe.learning_rate * remaining

        returns = decisions.values + decisions.advantages
        scale = self.networks.get_buffer("returns")
        scale.lerp_(torch.stack([returns.mean(), _spread(returns)]), 0.1 if number else 1.0)
        targets = (returns - scale[0]) / scale[1]
        gains = (decisions.advantages - decisions.advantages.mean()) / _spread(decisions.advantages)
        # A bonus for an unlikely choice has the entropy's gradient, with no sum over all actions.
        entropy = -decisions.log_probs.mean()
        gains -= recipe.entropy_weight * remaining * (decisions.log_probs + entropy)

        measures = []
        for _ in range(recipe.epochs):
            order = torch.randperm(len(gains), device=self.device)
            for rows in order.tensor_split(max(len(order) // recipe.minibatch, 1)):
                seen, masks, actions, old = (each.index_select(0, rows) for each in decisions[:4])
                logits, values = self._forward(seen, masks)
                shift = -cross_entropy(logits, actions, reduction="none") - old
                ratio, gain = shift.exp(), gains[rows]
                held = ratio.clamp(1 - recipe.clip, 1 + recipe.clip)
                policy_loss = -torch.min(ratio * gain, held * gain).mean()
                value_loss = (values - targets[rows]).square().mean()
                optimiser.zero_grad()
                (policy_loss + recipe.value_weight * value_loss).backward()
                nn.utils.clip_grad_norm_(self.network.parameters(), recipe.max_gradient)
                optimiser.step()

                with torch.no_grad():
                    kl, clipped = (ratio - 1 - shift).mean(), (held != ratio).float().mean()
                    measures.append(torch.stack([policy_loss, value_loss, entropy, kl, clipped]))

        means = torch.stack(measures).mean(0)
        if not means.isfinite().all():
            raise NonFiniteLossError
        names = "policy_loss", "value_loss", "entropy", "kl", "clip_fraction"
        explained = 1 - (_spread(decisions.advantages) / _spread(returns)).item() ** 2
        return dict(zip(names, means.tolist(), strict=True)) | {"explained_variance": explained}

    def _forward(self, observations: Tensor, masks: Tensor) -> tuple[Tensor, Tensor]:
        logits, values = self.network(observations.float())
        return logits.add((~masks).view(torch.uint8), alpha=MASKED), values

    def _sent(self, array: NDArray) -> Tensor:
        return torch.from_numpy(array).to(self.device)

    @contextmanager
    def _timing(self, phase: str) -> Iterator[None]:
        began = time.perf_counter()
        yield
        self._seconds[phase] += time.perf_counter() - began  # type: ignore[assignment]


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


def _sample(logits: Tensor) -> tuple[Tensor, Tensor]:
    """Choices and their log-probabilities. `multinomial` would draw a number for every action."""
    odds = logits.softmax(1)
    totals = odds.cumsum(1)
    picks = torch.searchsorted(totals, (1 - torch.rand_like(totals[:, -1:])) * totals[:, -1:])
    return picks[:, 0], odds.gather(1, picks)[:, 0].log()


def _spread(values: Tensor) -> Tensor:
    return values.std(correction=0) + 1e-6


def usable(device: str) -> torch.device:
    try:
        return torch.zeros(1, device=device).cpu().to(device).device
    except (AssertionError, ImportError, RuntimeError) as error:
        raise InputError(
            f"This torch cannot use the device {device!r}: {str(error).splitlines()[0][:120]}. "
            "Use --device cpu, or install a torch that is built for it."
        ) from None
