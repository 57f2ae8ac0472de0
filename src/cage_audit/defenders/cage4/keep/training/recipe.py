"""KEEP's recipe: play some episodes, then train each agent apart, one episode a minibatch."""

from collections.abc import Iterator
from concurrent.futures import Executor
from functools import partial
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from cage_audit.core.fields import load_adversary
from cage_audit.defenders.cage4.keep.defender import Keep
from cage_audit.defenders.cage4.keep.training.batch import Batch, batch_of
from cage_audit.defenders.cage4.keep.training.network import Actor, Critic
from cage_audit.games.cage4.engine.layout import BLUE_AGENTS
from cage_audit.games.cage4.engine.simulator import Simulator
from cage_audit.games.cage4.scenario import as_scenario
from cage_audit.games.policy import NO_CHOICE
from cage_audit.train.ppo import Learner, derived_seeds, descend, discounted, policy_terms
from cage_audit.train.settings import TrainSettings

DISCOUNT, CLIP, VALUE_WEIGHT, ENTROPY_BONUS, EPOCHS = 0.99, 0.2, 0.5, 0.01, 4
ACTOR_RATE, CRITIC_RATE = 3e-4, 1e-3
_PLAYERS = 5  # on threads, this many episodes are played at once


class Rollout(NamedTuple):
    """An episode. The first two are [step, agent]."""

    choices: NDArray[np.int16]
    log_probs: NDArray[np.float32]
    rewards: NDArray[np.float64]


class Transitions(NamedTuple):
    """One agent's decisions in one episode."""

    rewards: NDArray[np.float64]  # in order of play
    is_terminal: NDArray[np.bool_]
    order: NDArray[np.int64]  # the shuffle that the rest is in
    batch: Batch
    choices: Tensor
    log_probs: Tensor


def rewards_of(played: Rollout, decided: NDArray[np.intp]) -> tuple[NDArray, NDArray[np.bool_]]:
    """Each decision's reward, and whether it ends the episode, with the released faults.

    The rewards of busy steps go to the next decision, not to the one that made the agent busy.
    If it is busy on the last step they are lost, and the next episode's return leaks in.
    """
    rewards = np.diff(np.cumsum(played.rewards)[decided], prepend=0)
    return rewards, decided == len(played.rewards) - 1


def _transitions(
    player: Keep, played: Rollout, agent: int, shuffler: torch.Generator
) -> Transitions:
    decided = np.flatnonzero(played.choices[:, agent] != NO_CHOICE)
    order = torch.randperm(len(decided), generator=shuffler).numpy()
    return Transitions(
        *rewards_of(played, decided),
        order,
        batch_of(player.rows(0, agent), agent, order),
        torch.from_numpy(played.choices[decided[order], agent]).long(),
        torch.from_numpy(played.log_probs[decided[order], agent]),
    )


def standardised_returns(episodes: list[Transitions]) -> list[Tensor]:
    rewards = np.concatenate([episode.rewards for episode in episodes])
    goes_on = ~np.concatenate([episode.is_terminal for episode in episodes])
    returns = torch.from_numpy(discounted(rewards, DISCOUNT * goes_on)).float()
    returns = (returns - returns.mean()) / (returns.std() + 1e-5)
    parts = returns.split([len(episode.rewards) for episode in episodes])
    return [part[episode.order] for part, episode in zip(parts, episodes, strict=True)]


class Agent(nn.Module):
    def __init__(self, concatenating_head: bool) -> None:
        super().__init__()
        self.actor, self.critic = Actor(concatenating_head), Critic()

    def losses(self, seen: Transitions, returns: Tensor, advantages: Tensor) -> Tensor:
        """The policy's loss, the value's, and the entropy."""
        log_probs = self.actor(seen.batch.actor, seen.batch.heads)
        terms = policy_terms(log_probs, seen.choices, seen.log_probs, advantages, CLIP)
        error = (self.critic(seen.batch.critic) - returns).square()
        return torch.stack([-terms.surrogate.mean(), error.mean(), terms.entropy.mean()])


class KeepLearner(Learner):
    defender = "keep"

    def __init__(self, settings: TrainSettings) -> None:
        self._settings, self._behaviour = settings, settings.behaviour
        self._adversary = load_adversary(settings.adversary)
        self._scenario = as_scenario(settings.scenario)
        torch.manual_seed(settings.seed)
        self.agents = [Agent(self._behaviour.concatenating_head) for _ in range(BLUE_AGENTS)]
        self.networks = nn.ModuleDict({f"agent{n}": agent for n, agent in enumerate(self.agents)})
        if self._behaviour.flipped_last_bit:
            for parameter in self.networks.parameters():
                parameter.data.view(torch.int32).bitwise_xor_(1)
        scale = settings.learning_rate_scale
        self.optimisers = [
            torch.optim.Adam(
                [
                    {"params": agent.actor.parameters(), "lr": ACTOR_RATE * scale},
                    {"params": agent.critic.parameters(), "lr": CRITIC_RATE * scale},
                ],
                fused=True,
            )
            for agent in self.agents
        ]
        self._players = [Keep(None) for _ in range(_PLAYERS)]
        self._reads = settings.built_in.reads_with(self._behaviour)

    def update(self, number: int, threads: Executor | None = None) -> dict[str, float]:
        scores, experience = self.collect(number, threads)
        each = threads.map if threads else map
        # The last agent has three zones and takes longest, so it starts first.
        losses = list(each(self.learn, reversed(range(BLUE_AGENTS)), reversed(experience)))
        policy_loss, value_loss, entropy = torch.stack(losses[::-1]).mean(0).tolist()
        return {
            "score": float(np.mean(scores)),
            "policy_loss": policy_loss,
            "value_loss": value_loss,
            "entropy": entropy,
        }

    def collect(
        self, number: int, threads: Executor | None = None
    ) -> tuple[list[float], list[list[Transitions]]]:
        """The scores of all episodes played, and each agent's part in those that are read."""
        behaviour = self._behaviour
        played_before = behaviour.episodes_played * number
        shufflers = self._shufflers(played_before)
        scores = []
        experience: list[list[Transitions]] = [[] for _ in range(BLUE_AGENTS)]
        for episode, (player, played) in enumerate(self._episodes(played_before, threads)):
            scores.append(float(played.rewards.sum()))
            if episode < behaviour.episodes_read:
                for agent, shuffler in enumerate(shufflers):
                    experience[agent].append(_transitions(player, played, agent, shuffler))
        return scores, experience

    def learn(self, number: int, episodes: list[Transitions]) -> Tensor:
        """Train one agent, and return its mean losses."""
        agent, returns = self.agents[number], standardised_returns(episodes)
        with torch.no_grad():
            values = [agent.critic(episode.batch.critic) for episode in episodes]
        history = []
        for _ in range(EPOCHS):
            for episode, target, value in zip(episodes, returns, values, strict=True):
                losses = agent.losses(episode, target, target - value)
                policy_loss, value_loss, entropy = losses
                loss = policy_loss + VALUE_WEIGHT * value_loss - ENTROPY_BONUS * entropy
                descend(loss, self.optimisers[number])
                history.append(losses.detach())
        return torch.stack(history).mean(0)

    def start_episode(self, played_before: int, episode: int) -> tuple[Simulator, int]:
        """A simulator that has just been reset, and the seed of its sampler."""
        settings, behaviour = self._settings, self._behaviour
        sampling_seed, network_seed = derived_seeds(settings.seed, played_before, episode)
        if not behaviour.seeded_workers:
            sampling_seed, _ = derived_seeds(settings.seed, played_before, episode, 1)
        seed = settings.seed + episode * behaviour.distinct_simulators
        simulator = Simulator([seed], self._adversary, settings.steps, self._scenario)
        simulator.reset([network_seed] if behaviour.fresh_networks else None)
        return simulator, sampling_seed

    def _shufflers(self, played_before: int) -> list[torch.Generator]:
        def generator(stream: int) -> torch.Generator:
            seed, _ = derived_seeds(self._settings.seed, played_before, 1000 + stream)
            return torch.Generator().manual_seed(seed)

        if self._behaviour.private_shuffles:
            return [generator(agent) for agent in range(BLUE_AGENTS)]
        return [generator(BLUE_AGENTS)] * BLUE_AGENTS

    def _episodes(
        self, played_before: int, threads: Executor | None
    ) -> Iterator[tuple[Keep, Rollout]]:
        """In order, each with its player, which holds its rows until the next is asked for."""
        players, each = (self._players, threads.map) if threads else (self._players[:1], map)
        actors, episodes = self.actors(), range(self._behaviour.episodes_played)
        for player in players:
            player.load(actors)
        for first in episodes[:: len(players)]:
            played = each(partial(self._play, played_before), players, episodes[first:])
            yield from zip(players, played, strict=False)

    def _play(self, played_before: int, player: Keep, episode: int) -> Rollout:
        """Training ignores the end signal, and plays the last step too."""
        simulator, sampling_seed = self.start_episode(played_before, episode)
        sight = simulator.sight(self._reads, [sampling_seed])
        shape = simulator.steps, BLUE_AGENTS
        played = Rollout(np.empty(shape, np.int16), np.empty(shape, np.float32), np.empty(shape[0]))
        reward = simulator.worlds["reward"]
        player.start(sight)
        for step in range(simulator.steps):
            decision = player.decide(sight)
            simulator.step(decision.actions, decision.messages)
            played.choices[step], played.log_probs[step] = (
                decision.choices[0],
                decision.log_probabilities[0],
            )
            played.rewards[step] = reward[0]
        return played
