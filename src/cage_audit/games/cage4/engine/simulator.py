"""Many simulations in lockstep. The environments and the episode loop are built on this."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from cage_audit.core.errors import InputError, is_whole
from cage_audit.games.cage4.adversary_files import AnyAdversary, as_adversary
from cage_audit.games.cage4.engine.adversaries import Adversary
from cage_audit.games.cage4.engine.flat import (
    ACTION_COUNTS,
    MAX_ACTIONS,
    MAX_OBSERVATION,
    fill_masks,
    fill_observations,
    translate,
)
from cage_audit.games.cage4.engine.layout import AGENT_NAMES, BLUE_AGENTS
from cage_audit.games.cage4.engine.orders import RedPolicy, give_orders, red_view
from cage_audit.games.cage4.engine.state import world_type
from cage_audit.games.cage4.engine.step import reset_worlds, step_worlds
from cage_audit.games.cage4.scenario import EPISODE_STEPS, AnyScenario, as_scenario
from cage_audit.jit.pcg import seeded

__all__ = ["EPISODE_STEPS", "Simulator", "out_of_range"]


class Simulator:
    """As in CybORG, building generates one network, and each `reset` the next."""

    def __init__(
        self,
        seeds: Sequence[int | None],
        adversary: AnyAdversary | RedPolicy = "stock",
        steps: int | None = None,
        scenario: AnyScenario = None,
    ) -> None:
        """`steps`, if given, replaces the scenario's."""
        if len(seeds) == 0:
            raise InputError("seeds is empty. Give one seed for each environment.")
        self.scenario = as_scenario(scenario, steps)
        self.steps = self.scenario.steps
        self.worlds = np.zeros(len(seeds), world_type(self.steps))
        self.worlds["steps"], self.worlds["rules"] = self.steps, self.scenario.rules()
        self._red_policy: RedPolicy | None = None
        red = adversary if callable(adversary) else as_adversary(adversary)
        if isinstance(red, Adversary):
            self.worlds["tactics"] = red.tactics()
        else:
            self._red_policy = red if callable(red) else red.start()
            self.worlds["tactics"]["takes_orders"] = True
        self.reset(seeds)
        self.steps_played: int | None = None

    def __len__(self) -> int:
        return len(self.worlds)

    @property
    def done(self) -> bool:
        return self.steps_played is not None and self.steps_played >= self.steps - 1

    def reset(self, seeds: Sequence[int | None] | None = None) -> None:
        if seeds is not None:
            if len(seeds) != len(self):
                raise InputError(f"Got {len(seeds)} seeds for {len(self)} environments.")
            for seed in seeds:
                if seed is not None and not is_whole(seed, 0):
                    raise InputError(f"A seed must be a whole number, 0 or more, not {seed!r}.")
            self.worlds["stream"] = [seeded(seed) for seed in seeds]
        reset_worlds(self.worlds)
        self.steps_played = 0

    def step(self, actions: NDArray[np.int16], messages: NDArray[np.uint8]) -> None:
        """Play blue actions as `actions.py` encodes them. Both arrays are [world, agent]."""
        played = self.steps_played
        if played is None:
            raise RuntimeError("No episode is running. Call reset() first.")
        if played == self.steps:
            raise RuntimeError(f"The episode ended after {self.steps} steps. Call reset().")
        if self._red_policy is not None:
            give_orders(self.worlds, self._red_policy(red_view(self.worlds)))
        step_worlds(self.worlds, actions, messages)
        self.steps_played = played + 1

    def translate(self, indices: NDArray[np.int64]) -> NDArray[np.int16]:
        """The actions that flat indices [world, agent] stand for."""
        actions = np.empty(indices.shape, np.int16)
        if not translate(self.worlds, indices, actions):
            world, agent = np.argwhere((indices < 0) | (indices >= ACTION_COUNTS))[0]
            raise out_of_range(agent, indices[world, agent], ACTION_COUNTS[agent])
        return actions

    def observations(self) -> NDArray[np.int8]:
        """Flat observations [world, agent, 210], padded with zeros."""
        observations = np.zeros((len(self), BLUE_AGENTS, MAX_OBSERVATION), np.int8)
        fill_observations(self.worlds, observations)
        return observations

    def penalties(self) -> NDArray[np.float64]:
        """What the last step's harms cost, by [world, subnet, harm]."""
        worlds = self.worlds
        return worlds["harms"] * worlds["rules"]["penalty"][0, worlds["phase"]]

    def action_masks(self) -> NDArray[np.int8]:
        """Flat masks [world, agent, 242], padded with zeros. They hold for the whole episode."""
        masks = np.zeros((len(self), BLUE_AGENTS, MAX_ACTIONS), np.int8)
        fill_masks(self.worlds, masks)
        return masks


def out_of_range(agent: int, index: object, actions: int) -> InputError:
    return InputError(
        f"Action {index} is out of range for {AGENT_NAMES[agent]}. "
        f"Use a whole number from 0 to {actions - 1}."
    )
