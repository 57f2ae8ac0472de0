"""Many simulations of a game in lockstep. The environments and the episode loop stand on this."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cage_audit.core.cores import usable_cores
from cage_audit.core.errors import InputError, is_whole
from cage_audit.core.game import Layout
from cage_audit.games.features import Features
from cage_audit.games.policy import Policy, Sight
from cage_audit.games.red import RedFeatures

Seeds = Sequence[int | None]


class Simulator(ABC):
    """A game writes the abstract methods. The rest suit one whose actions all take one step.

    Arrays begin [world, agent]. An *index* is an action's place in an agent's list, and an *action*
    is the game's own number for it.
    """

    layout: Layout
    scenario: Any = None
    attacker: Policy | None = None  # it plays red, in place of the rules' own script
    state_labels: Sequence[str] = ()
    state_high = 1  # the most that any of those can be
    threads = 1  # that share the worlds
    games_a_thread = 1  # with fewer, a thread would cost more than it saves

    def __init__(self, seeds: Seeds, steps: int, overtime: int = 0) -> None:
        """The end is signalled `overtime` steps before the last that can be played."""
        if len(seeds) == 0:
            raise InputError("seeds is empty. Give one seed for each environment.")
        self._count, self.steps, self.length = len(seeds), steps, steps - overtime
        self.steps_played: int | None = None
        self.is_blind, self.resets = False, 0
        self._seeds: Seeds = [None] * len(seeds)
        self._episodes = 0  # that have been played since it was seeded

    def __len__(self) -> int:
        return self._count

    @abstractmethod
    def _seed(self, seeds: Seeds) -> None:
        """Give each world a new random stream, and change nothing else."""

    @abstractmethod
    def _reset(self) -> None: ...

    @abstractmethod
    def _step(self, actions: NDArray, messages: NDArray[np.uint8] | None) -> None: ...

    @abstractmethod
    def _observe(self) -> NDArray[np.int8]:
        """A new array [world, agent, feature]."""

    @abstractmethod
    def rewards(self) -> NDArray[np.float64]:
        """[world]: the team's, for the last step. The next may overwrite it."""

    @abstractmethod
    def verbs_started(self, actions: NDArray) -> NDArray:
        """The verb that each of these would start now, or 0 for none."""

    def use_threads(self, most: int) -> None:
        if not is_whole(most, 1):
            raise InputError(f"threads must be a whole number, 1 or more, not {most!r}.")
        self.threads = max(1, min(most, usable_cores(), len(self) // self.games_a_thread))

    @property
    def done(self) -> bool:
        return self.steps_played is not None and self.steps_played >= self.length

    def seed(self, seeds: Seeds) -> None:
        if len(seeds) != len(self):
            raise InputError(f"Got {len(seeds)} seeds for {len(self)} environments.")
        for seed in seeds:
            if seed is not None and not is_whole(seed, 0):
                raise InputError(f"A seed must be a whole number, 0 or more, not {seed!r}.")
        self._seeds, self._episodes = [None if seed is None else int(seed) for seed in seeds], 0
        self._seed(self._seeds)

    def policy_seeds(self) -> list[int]:
        """For a defender's own draws in this episode. In the first, they are the worlds'."""

        def later(seed: int | None) -> int:
            entropy = None if seed is None else [seed, self._episodes]
            return int(np.random.SeedSequence(entropy).generate_state(1)[0])

        return [later(seed) if seed is None or self._episodes else seed for seed in self._seeds]

    def reset(self, seeds: Seeds | None = None) -> None:
        """With no seeds, each stream runs on."""
        self._episodes += bool(self.steps_played)
        self.resets += 1
        if seeds is not None:
            self.seed(seeds)
        self._reset()
        self.steps_played, self.is_blind = 0, False
        if self.attacker:
            self.attacker.start(self.red_view())

    def step(self, actions: NDArray, messages: NDArray[np.uint8] | None = None) -> None:
        played = self.steps_played
        if played is None:
            raise RuntimeError("No episode is running. Call reset() first.")
        if played == self.steps:
            raise RuntimeError(f"The episode ended after {self.steps} steps. Call reset().")
        if self.attacker:
            self.order(self.attacker.decide(self.red_view()).actions)
        self._step(actions, messages)
        self.steps_played = played + 1

    # What blue may know.

    def observations(self) -> NDArray[np.int8]:
        return self._observe() * 0 if self.is_blind else self._observe()

    def blind(self) -> None:
        """Hide the alerts of the step just played."""
        self.is_blind = True

    def action_masks(self) -> NDArray[np.int8]:
        """[world, agent, index]. They hold for the whole episode."""
        counts = self.layout.action_counts
        return np.tile(np.arange(counts.max()) < counts[:, None], (len(self), 1, 1)).view(np.int8)

    def free(self) -> NDArray[np.bool_]:
        """Whether each agent's next action will be taken up."""
        return np.ones((len(self), len(self.layout.agents)), bool)

    def translate(self, indices: NDArray[np.int64]) -> NDArray:
        """The actions that indices stand for."""
        check_indices(indices, self.layout.agents, self.layout.action_counts)
        return indices

    def sleeps(self) -> NDArray:
        return self.translate(np.tile(self.layout.sleep, (len(self), 1)))

    def features(self, **options: bool) -> Features:
        """What agents see, and how they number their actions, with the game's `feature_options`."""
        return Features(self, **options)

    def sight(self, reads: Collection[str], seeds: Sequence[int]) -> Sight:
        """What a defender with these `reads` is shown of the episodes that have just begun."""
        return Sight(self, seeds)

    # What blue may not.

    def red_view(self) -> Any:
        """What red knows, as a named tuple of arrays. Its `mask` has the orders that are open."""
        raise InputError("This game's red takes no orders.")

    def red_features(self, **options: bool) -> RedFeatures:
        """What red sees as a learner, and how it numbers its moves."""
        raise InputError("This game's red takes no orders.")

    def order(self, orders: NDArray) -> None:
        """Red's for the next step, by [world, red agent]."""
        raise InputError("This game's red takes no orders.")

    def state(self) -> NDArray[np.int8]:
        """[world, feature], as `state_labels` names them."""
        return np.zeros((len(self), 0), np.int8)

    def executed_rewards(self) -> NDArray[np.float64]:
        """[world]: the last step's reward, charged only for what really happened."""
        return self.rewards()

    def own_rewards(self) -> NDArray[np.float64]:
        """The part of the last step's reward that each agent can affect."""
        return self.rewards()[:, None].repeat(len(self.layout.agents), axis=1)

    def describe(self, world: int) -> str:
        truth = zip(self.state_labels, self.state()[world], strict=True)
        return "\n".join(f"{label}: {value}" for label, value in truth)


def check_indices(indices: NDArray, agents: Sequence[str], counts: NDArray) -> None:
    for world, agent in np.argwhere((indices < 0) | (indices >= counts))[:1]:
        raise out_of_range(agents[agent], indices[world, agent], counts[agent])


def out_of_range(agent: str, index: object, count: int) -> InputError:
    return InputError(
        f"Action {index} is out of range for {agent}. Use a whole number from 0 to {count - 1}."
    )
