"""CAGE 2's own environments: one game for Gymnasium, and a batch that tells what CybORG hides."""

from collections.abc import Iterable
from operator import index as whole_number
from typing import Any, NamedTuple

import gymnasium
import numpy as np
from numpy.typing import NDArray

from cage_audit.core.game import GameSettings
from cage_audit.games.cage2.engine.simulator import Simulator
from cage_audit.games.cage2.text import describe_observation
from cage_audit.games.cage2.truth import losses_of
from cage_audit.games.simulator import out_of_range
from cage_audit.play.batch import BatchEnv, Reseedable, checked_render_mode
from cage_audit.play.rewards import OFFICIAL

Observation = NDArray[np.float32]


class Truth(NamedTuple):
    """What CybORG hides from a defender, after a step. The enums are in `spec`."""

    access: NDArray[np.int8]  # [environment, host]: an Access
    effect: NDArray[np.int8]  # of blue's action: an Effect
    red_verb: NDArray[np.int8]  # a RedVerb
    red_target: NDArray[np.int8]  # a host, a subnet for a sweep, or -1
    red_exploit: NDArray[np.int8]  # an Exploit, or -1
    red_outcome: NDArray[np.int8]  # an Outcome
    losses: NDArray[np.float64]  # [environment, Cause]: they add up to minus the reward


class Cage2Batch(BatchEnv):
    """Environment i plays as `cage2_env()` does after `reset(seed=seeds[i])`."""

    simulator: Simulator

    def __init__(self, seeds: Iterable[int | None], settings: GameSettings) -> None:
        super().__init__("cage2", seeds, settings, {})
        self.action_labels = tuple(self.layout.action_labels(0))
        self.observation_labels = tuple(self.layout.observation_labels(0))

    @property
    def truth(self) -> Truth:
        worlds = self.simulator.worlds
        red, access = worlds["red"], worlds["access"][:, : len(self.layout.hosts)]
        losses = losses_of(worlds, self.simulator.rules[0])
        parts = access, worlds["effect"], red["verb"], red["target"], red["exploit"]
        return Truth._make([*map(np.array, (*parts, red["outcome"])), losses])


class Cage2Env(Reseedable, gymnasium.Env):
    """`reset(seed=s)` is `random.seed(s)`, then CybORG's reset. Episodes end by truncation.

    Its spaces are those of CybORG's `ChallengeWrapper`.
    """

    metadata = {"render_modes": ["ansi"], "render_fps": 4}

    def __init__(self, settings: GameSettings, render_mode: str | None = None) -> None:
        self.render_mode = checked_render_mode(render_mode)
        self.batch = batch = Cage2Batch([None], settings)
        self._simulator, self._action = batch.simulator, np.zeros((1, 1), np.int64)
        self.action_labels, self.observation_labels = batch.action_labels, batch.observation_labels
        self.state_labels, self.state_space = batch.state_labels, batch.state_space
        self.action_space, size = batch.single_action_space, len(self.observation_labels)
        self.observation_space = gymnasium.spaces.Box(-1.0, 1.0, (size,), np.float32)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        observations = self.batch.reset(None if seed is None else [seed])
        super().reset(seed=None if seed is None else int(seed))
        return observations[0].astype(np.float32), {}

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        simulator = self._simulator
        try:
            self._action[0, 0] = whole_number(action)
        except (TypeError, OverflowError):
            raise out_of_range("Blue", repr(action), len(self.action_labels)) from None
        simulator.step(self._action)
        observation, reward, info = simulator.observed_alone(), simulator.rewards().item(), {}
        if payer := self.batch.payer:
            payer.update()
            reward, info = payer.paid.item(), {OFFICIAL: reward}
        return observation, reward, False, simulator.done, info

    def reseed(self, seed: int | None) -> None:
        """Keep the state, with other draws to come."""
        self.batch.reseed(seed)

    def as_actions(self, indices: NDArray[np.int64]) -> int:
        return indices.item()

    def action_masks(self) -> NDArray[np.bool_]:
        """Every action is always legal. Trainers that mask ask for this."""
        return np.ones(len(self.action_labels), bool)

    def describe(self) -> str:
        """The last observation, in a few plain lines."""
        return describe_observation(self._simulator.observations()[0, 0], self.batch.layout.hosts)

    def render(self) -> Any:
        return self.render_mode and self.describe()

    def state(self) -> NDArray[np.int8]:
        return self.batch.state()[0]

    @property
    def truth(self) -> Truth:
        """Without the leading axis of a batch."""
        return Truth._make(part[0] for part in self.batch.truth)
