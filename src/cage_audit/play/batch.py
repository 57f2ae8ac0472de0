"""Many seeds of a game at once, arrays in and arrays out. Every environment stands on this."""

from collections.abc import Iterable, Mapping
from copy import deepcopy
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from cage_audit.core.errors import InputError, is_whole
from cage_audit.core.game import GameSettings
from cage_audit.core.registry import game_named
from cage_audit.games.features import features_from
from cage_audit.games.messages import pack_messages
from cage_audit.games.simulator import Seeds
from cage_audit.play.rewards import Payer, Reward


class BatchStep(NamedTuple):
    observations: NDArray[np.int8]  # [environment, agent, feature]
    rewards: NDArray[np.number]  # [environment], shared by the team
    done: bool


class Reseedable:
    """A generator that is given to an environment decides the draws to come, as in Gymnasium."""

    _np_random: Any = None

    def reseed(self, seed: Any) -> None:
        raise NotImplementedError

    @property
    def np_random(self) -> np.random.Generator:
        if self._np_random is None:
            self._np_random = np.random.default_rng()
        return self._np_random

    @np_random.setter
    def np_random(self, generator: np.random.Generator) -> None:
        self.reseed(int(generator.integers(2**62)))
        self._np_random = generator


class BatchEnv(Reseedable):
    """All games end on the same step. In a game of one agent, arrays have no agent's axis."""

    payer: Payer | None = None  # of a user's own reward

    def __init__(
        self,
        game: str,
        seeds: Iterable[int | None],
        settings: GameSettings,
        features: Mapping[str, bool],
    ) -> None:
        self.simulator = simulator = game_named(game).simulator(_listed(seeds), settings)
        self.scenario = deepcopy(simulator.scenario)  # other simulators share a named one
        self.game, self.settings, self.options = game, settings, dict(features)
        self.features = features_from(simulator.features, features)
        self.next_messages: NDArray[np.uint8] | None = None  # for a step that is given none
        self.layout = layout = self.features.layout
        self._shape = len(simulator), len(layout.agents)
        self._is_solo = len(layout.agents) == 1
        self._given_shape = self._shape[:1] if self._is_solo else self._shape
        # Those of one environment.
        highs, limits = layout.highs[0] if self._is_solo else layout.highs, self.features.limits
        self.single_observation_space = spaces.Box(np.zeros_like(highs), highs, dtype=np.int8)
        self.single_action_space: spaces.Space = (
            spaces.Discrete(limits[0]) if self._is_solo else spaces.MultiDiscrete(limits)
        )
        self.state_labels = simulator.state_labels
        self.state_space = spaces.Box(0, simulator.state_high, (len(self.state_labels),), np.int8)

    def __len__(self) -> int:
        return self._shape[0]

    @cached_property
    def observation_space(self) -> spaces.Space:
        return batch_space(self.single_observation_space, len(self))

    @cached_property
    def action_space(self) -> spaces.Space:
        limits = np.tile(self.features.limits, (len(self), 1))
        return spaces.MultiDiscrete(limits.reshape(self._given_shape))

    def reset(self, seeds: Iterable[int | None] | None = None) -> NDArray[np.int8]:
        """Start new episodes, and return their observations. With no seeds, each stream runs on."""
        self.begin(None if seeds is None else _listed(seeds))
        return self._observations()

    def step(self, actions: ArrayLike, messages: ArrayLike | None = None) -> BatchStep:
        """Play indices [environment, agent], with any message bits [environment, agent, bit]."""
        indices = whole_numbers(actions, self._given_shape).reshape(self._shape)
        self.advance(indices, None if messages is None else self.packed(messages, self._shape))
        rewards = self._rewards()
        if self.payer:
            rewards = self.payer.by_agent()[:, 0] if self._is_solo else self.payer.paid
        return BatchStep(self._observations(), rewards, self.simulator.done)

    def reseed(self, seed: int | Iterable[int | None] | None) -> None:
        """Keep the state, with other draws to come. Given one seed, game g gets `seed + g`."""
        self.simulator.seed([*seed] if isinstance(seed, Iterable) else seeds_from(seed, len(self)))

    @property
    def official_rewards(self) -> NDArray[np.number]:
        """[environment]: the game's own for the last step, whatever `reward` pays."""
        return self._rewards()

    def state(self) -> NDArray[np.int8]:
        """[environment, feature]: the truth, for a critic. A policy that reads it is privileged."""
        return self.simulator.state()

    def render(self, environment: int = 0) -> str:
        """The truth of one environment, as text."""
        return self.simulator.describe(environment)

    # For the environments that stand on this one.

    @property
    def batch(self) -> "BatchEnv":
        return self

    def as_actions(self, indices: NDArray[np.int64]) -> Any:
        """What `step` takes for indices [world, agent]."""
        return indices.reshape(self._given_shape)

    def pay_by(self, reward: Reward | None) -> None:
        self.payer = None if reward is None else Payer(reward, self.simulator)

    def begin(self, seeds: Seeds | None) -> None:
        self.next_messages = None
        self.simulator.reset(seeds)
        self.features.start()
        if self.payer:
            self.payer.start()

    def advance(
        self, indices: NDArray[np.int64], messages: NDArray[np.uint8] | None = None
    ) -> None:
        self.play(self.features.translate(indices), messages)

    def play(self, actions: NDArray, messages: NDArray[np.uint8] | None) -> None:
        self.simulator.step(actions, self.next_messages if messages is None else messages)
        self.next_messages = None
        self.features.update()
        if self.payer:
            self.payer.update()

    def packed(self, bits: ArrayLike, senders: tuple[int, ...]) -> NDArray[np.uint8]:
        if not self.layout.message_bits:
            raise InputError("This game has no messages. Leave them out.")
        return pack_messages(bits, senders)

    def _observations(self) -> NDArray[np.int8]:
        observations = self.features.observe()
        return observations[:, 0] if self._is_solo else observations

    def _rewards(self) -> NDArray[np.number]:
        return self.simulator.rewards().copy()


def whole_numbers(actions: ArrayLike, shape: tuple[int, ...]) -> NDArray[np.int64]:
    """A new array, in the one form for which the kernels are compiled."""
    given = np.asarray(actions)
    if given.shape != shape:
        raise InputError(f"Actions must have shape {shape}, not {given.shape}.")
    if given.dtype.kind not in "iu":
        raise InputError(f"Actions must be whole numbers, not {given.dtype}.")
    return given.astype(np.int64, order="C")


def seeds_from(seed: int | None, games: int) -> Seeds:
    if seed is not None and not is_whole(seed, 0):
        raise InputError(f"A seed must be a whole number, 0 or more, not {seed!r}.")
    return [None if seed is None else int(seed) + game for game in range(games)]


def checked_render_mode(mode: str | None) -> str | None:
    if mode not in (None, "ansi"):
        raise InputError(
            f'render_mode must be "ansi" or None, not {mode!r}. For a picture of an episode, '
            "use `cage-audit view`."
        )
    return mode


def _listed(seeds: Iterable[int | None]) -> list[int | None]:
    if not isinstance(seeds, Iterable):
        raise InputError(f"seeds must list one seed for each environment, as range({seeds}) does.")
    return list(seeds)
