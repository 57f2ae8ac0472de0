"""H-MARL Expert's recipe: ten PPO learners, each on the steps where it was in charge."""

from concurrent.futures import Executor
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from cage_audit.core.fields import load_adversary
from cage_audit.defenders.cage4.hmarl.defender import WIDTH, Hmarl
from cage_audit.defenders.cage4.hmarl.memory import INPUT_SIZES, MAX_INPUTS, Mode
from cage_audit.games.cage4.engine.flat import ACTION_COUNTS
from cage_audit.games.cage4.engine.layout import BLUE_AGENTS
from cage_audit.games.cage4.engine.simulator import Simulator
from cage_audit.train.ppo import MASKED, Learner, derived_seeds, descend, discounted, policy_terms
from cage_audit.train.settings import TrainSettings

DISCOUNT, CLIP, ENTROPY_BONUS = 0.99, 0.3, 0.001
FIRST_KL_WEIGHT, KL_TARGET = 0.2, 0.01


class Effort(NamedTuple):
    epochs: int
    minibatch: int  # steps
    learning_rate: float


@dataclass(frozen=True)
class Budget:
    episodes: int  # an update
    efforts: tuple[Effort, Effort]  # by mode
    reward_scale: float = 0.02
    value_error_cap: float = np.inf
    knows_time: bool = True  # the critic learns only what the clock does not explain


# Recover has few steps, and most to learn. Investigate's own choices hardly show in its returns, so
# with more effort it follows their noise, and plays worse.
BUDGETS = {
    "full": Budget(1000, (Effort(30, 32768, 5e-5),) * 2, 1.0, 10.0, False),  # upstream's
    "small": Budget(64, (Effort(1, 8192, 1e-4), Effort(3, 1024, 5e-4))),
    "steady": Budget(128, (Effort(1, 8192, 5e-5), Effort(2, 1024, 2e-4))),
    "smoke": Budget(4, (Effort(2, 1024, 3e-4),) * 2),
}

_STEP = np.dtype(
    [
        ("mode", "i1"),
        ("waits", "?"),
        ("choice", "i2"),
        ("reward", "f4"),
        ("inputs", "i1", MAX_INPUTS),
    ]
)


class _Experience(NamedTuple):
    """One sub-policy's steps, episode after episode."""

    inputs: Tensor  # all ones on a busy step, as the released wrapper has it
    waits: NDArray[np.bool_]
    choices: Tensor
    rewards: NDArray[np.float32]
    episodes: NDArray[np.intp]
    times: NDArray[np.intp]  # each step's number in its episode
    legal: Tensor  # [episode, action]


def returns_of(rewards: NDArray, episodes: NDArray) -> NDArray[np.float64]:
    """Over one sub-policy's own steps. As in RLlib, nothing follows its last of an episode.

    So Recover gains by clearing an indicator: it is then charged for fewer steps. The returns are
    whole, as the original's are. Cut short by a critic, they teach it Remove, which leaves root.
    """
    return discounted(rewards, DISCOUNT * np.append(np.diff(episodes) == 0, False))


def trend(times: NDArray, returns: NDArray) -> NDArray[np.float64]:
    """The part of each return that its time explains, as a smooth curve."""
    curves = np.polynomial.chebyshev.chebvander(2 * times / max(times.max(), 1) - 1, 6)
    return curves @ np.linalg.lstsq(curves, returns, rcond=None)[0]


def _network(inputs: int, outputs: int) -> nn.Sequential:
    layers = [nn.Linear(inputs, WIDTH), nn.Linear(WIDTH, WIDTH), nn.Linear(WIDTH, outputs)]
    for linear, length in zip(layers, (1.0, 1.0, 0.01), strict=True):
        rows = torch.randn_like(linear.weight)
        linear.weight.data = length * rows / rows.norm(dim=1, keepdim=True)
        linear.bias.data.zero_()
    return nn.Sequential(layers[0], nn.Tanh(), layers[1], nn.Tanh(), layers[2])


class SubPolicy(nn.Module):
    kl_weight: Tensor

    def __init__(self, inputs: int, actions: int) -> None:
        super().__init__()
        self.actor, self.critic = _network(inputs, actions), _network(inputs, 1)
        self.register_buffer("kl_weight", torch.tensor(FIRST_KL_WEIGHT))

    def forward(self, seen: _Experience, steps: NDArray[np.intp]) -> tuple[Tensor, Tensor]:
        """Log-probabilities on the free ones among `steps`, and values on all.

        A busy step leaves the actor no choice, and shows the critic the same input every time.
        """
        waits = seen.waits[steps]
        free = steps[~waits]
        inputs = torch.cat([seen.inputs[free], torch.ones_like(seen.inputs[:1])]).float()
        logits = self.actor(inputs[:-1]).masked_fill(~seen.legal[seen.episodes[free]], MASKED)
        rows = torch.from_numpy(np.where(waits, len(free), np.cumsum(~waits) - 1))
        return logits.log_softmax(1), self.critic(inputs)[:, 0].index_select(0, rows)


class HmarlLearner(Learner):
    defender, method = "hmarl", 2

    def __init__(self, settings: TrainSettings) -> None:
        self._settings, self._budget = settings, BUDGETS[settings.budget]
        self._adversary = load_adversary(settings.adversary)
        torch.manual_seed(settings.seed)
        self._policies = {
            (agent, mode): SubPolicy(int(INPUT_SIZES[agent, mode]), int(ACTION_COUNTS[agent]))
            for agent in range(BLUE_AGENTS)
            for mode in Mode
        }
        self.networks = nn.ModuleDict(
            {
                f"agent{agent}": nn.ModuleDict(
                    {mode.name.lower(): self._policies[agent, mode] for mode in Mode}
                )
                for agent in range(BLUE_AGENTS)
            }
        )
        rates = [each.learning_rate * settings.learning_rate_scale for each in self._budget.efforts]
        self.optimisers = [
            torch.optim.Adam(policy.parameters(), rates[mode], fused=True)
            for (_, mode), policy in self._policies.items()
        ]

    def update(self, number: int, threads: Executor | None = None) -> dict[str, float]:
        """The sub-policies share one shuffler, so they learn in turn."""
        steps, legal = self._play(number)
        shuffler = np.random.default_rng([self._settings.seed, number])
        losses = []
        for ((agent, mode), policy), optimiser in zip(
            self._policies.items(), self.optimisers, strict=True
        ):
            in_charge = steps["mode"][agent] == mode
            own, (episodes, times) = steps[agent][in_charge], np.nonzero(in_charge)
            if not own["waits"].all():
                inputs = np.where(own["waits"][:, None], 1, own["inputs"])
                seen = _Experience(
                    torch.from_numpy(inputs[:, : INPUT_SIZES[agent, mode]].astype(np.int8)),
                    own["waits"].copy(),
                    torch.from_numpy(own["choice"].astype(np.int64)),
                    own["reward"] * self._budget.reward_scale,
                    episodes,
                    times,
                    torch.from_numpy(legal[:, agent, mode, : ACTION_COUNTS[agent]]),
                )
                losses += self._learn(policy, optimiser, seen, self._budget.efforts[mode], shuffler)
        policy_loss, value_loss, entropy = np.mean(losses, axis=0)
        return {
            "score": float(steps["reward"][0].sum(axis=1).mean()),
            "policy_loss": policy_loss,
            "value_loss": value_loss,
            "entropy": entropy,
        }

    def _play(self, number: int) -> tuple[NDArray[np.void], NDArray[np.bool_]]:
        """Steps [agent, episode, step], and the legal actions of each episode."""
        settings, episodes = self._settings, self._budget.episodes
        defender = Hmarl(self.actors())
        reads = settings.built_in.reads_with(settings.behaviour)
        assert settings.steps
        steps, legal = np.zeros((BLUE_AGENTS, episodes, settings.steps - 1), _STEP), []
        for first in range(0, episodes, defender.episodes_at_once):
            batch = range(episodes)[first : first + defender.episodes_at_once]
            seeds = [derived_seeds(settings.seed, episodes * number, j) for j in batch]
            worlds = [world for _, world in seeds]
            simulator = Simulator(worlds, self._adversary, settings.steps, settings.scenario)
            simulator.reset()
            sight = simulator.sight(reads, [sampling for sampling, _ in seeds])
            defender.start(sight)
            legal.append(defender.legal)
            for step in range(settings.steps - 1):  # training stops at the end signal
                decision = defender.decide(sight)
                simulator.step(decision.actions, decision.messages)
                now = steps[:, batch.start : batch.stop, step].T
                now["choice"], now["reward"] = decision.choices, simulator.worlds["reward"][:, None]
                for field in ("mode", "waits", "inputs"):
                    now[field] = defender.memories[field]
        return steps, np.concatenate(legal)

    def _targets(self, seen: _Experience, values: NDArray) -> tuple[Tensor, Tensor]:
        """Standardised advantages, and what the critic should have said."""
        returns = returns_of(seen.rewards, seen.episodes)
        advantages = returns - values
        if self._budget.knows_time:
            advantages -= trend(seen.times, advantages)
        standardised = (advantages - advantages.mean()) / max(advantages.std(), 1e-4)
        return torch.tensor(standardised).float(), torch.tensor(advantages + values).float()

    def _learn(
        self,
        policy: SubPolicy,
        optimiser: torch.optim.Optimizer,
        seen: _Experience,
        effort: Effort,
        shuffler: np.random.Generator,
    ) -> list[tuple[float, float, float]]:
        budget, count = self._budget, len(seen.waits)
        minibatches = -(-count // effort.minibatch)
        with torch.no_grad():
            before = [policy(seen, part) for part in np.array_split(np.arange(count), minibatches)]
        old_log_probs, old_values = (torch.cat(parts) for parts in zip(*before, strict=True))
        del before
        advantages, returns = self._targets(seen, old_values.numpy())
        free_row = np.cumsum(~seen.waits) - 1

        losses, divergences = [], []
        for _ in range(effort.epochs):
            for steps in np.array_split(shuffler.permutation(count), minibatches):
                log_probs, values = policy(seen, steps)
                free = steps[~seen.waits[steps]]
                old, choices = old_log_probs[free_row[free]], seen.choices[free]
                old_chosen = old.gather(1, choices[:, None])[:, 0]
                terms = policy_terms(log_probs, choices, old_chosen, advantages[free], CLIP)
                # Means run over every step. A busy one adds nothing to these three.
                surrogate, entropy = (term.sum() / len(steps) for term in terms)
                divergence = (old.exp() * (old - log_probs)).sum() / len(steps)
                error = (values - returns[steps]).square().clamp(max=budget.value_error_cap).mean()
                penalty = policy.kl_weight * divergence - ENTROPY_BONUS * entropy
                descend(error - surrogate + penalty, optimiser)
                losses.append((-surrogate.item(), error.item(), entropy.item()))
                divergences.append(divergence.item())
        if np.mean(divergences) > 2 * KL_TARGET:
            policy.kl_weight *= 1.5
        elif np.mean(divergences) < KL_TARGET / 2:
            policy.kl_weight *= 0.5
        return losses
