"""Many seeds of CAGE 4 at once, arrays in and arrays out."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from cage_audit.compat.cage4.raw.blue import raw_observation
from cage_audit.core.errors import InputError
from cage_audit.games.cage4.adversary_files import AnyAdversary
from cage_audit.games.cage4.engine.layout import BLUE_AGENTS
from cage_audit.games.cage4.engine.messages import pack_messages
from cage_audit.games.cage4.engine.orders import RedPolicy
from cage_audit.games.cage4.engine.simulator import Simulator
from cage_audit.games.cage4.features import Features, agent_number
from cage_audit.games.cage4.scenario import AnyScenario
from cage_audit.games.cage4.truth import STATE_LABELS, describe_world, state_of, state_space


class BatchStep(NamedTuple):
    observations: NDArray[np.int8]  # [environment, agent, feature]
    rewards: NDArray[np.number]  # [environment], shared by the team
    done: bool


class BatchEnv:
    """Environment i plays exactly as `parallel_env(seeds[i])` would. All end on the same step."""

    state_labels = STATE_LABELS

    def __init__(
        self,
        seeds: Iterable[int | None],
        adversary: AnyAdversary | RedPolicy = "stock",
        steps: int | None = None,
        *,
        scenario: AnyScenario = None,
        pad_spaces: bool = False,
        aligned: bool = False,
        memory: bool = False,
    ) -> None:
        self._simulator = Simulator(_listed(seeds), adversary, steps, scenario)
        self.scenario = self._simulator.scenario
        self._points = np.int64 if self.scenario.name == "default" else np.float64
        self._shape = (len(self._simulator), BLUE_AGENTS)
        self._silence = np.zeros(self._shape, np.uint8)
        self._features = Features(len(self), aligned, memory, pad_spaces)
        self._is_padded = pad_spaces
        # Those of one environment: [agent, feature] and [agent].
        highs = self._features.numbering.highs
        self.single_observation_space = spaces.Box(np.zeros_like(highs), highs, dtype=np.int8)
        self.single_action_space = spaces.MultiDiscrete(self._features.limits)
        self.state_space = state_space()

    def __len__(self) -> int:
        return len(self._simulator)

    @cached_property
    def observation_space(self) -> spaces.Space:
        return batch_space(self.single_observation_space, len(self))

    @cached_property
    def action_space(self) -> spaces.Space:
        return spaces.MultiDiscrete(np.tile(self._features.limits, (len(self), 1)))

    def action_labels(self, agent: int | str) -> list[str]:
        return self._features.numbering.action_labels(agent_number(agent), self._is_padded)

    def observation_labels(self, agent: int | str) -> list[str]:
        return self._features.numbering.observation_labels(agent_number(agent))

    def reset(self, seeds: Iterable[int | None] | None = None) -> NDArray[np.int8]:
        """Start new episodes and return their observations [environment, agent, feature]."""
        self._simulator.reset(None if seeds is None else _listed(seeds))
        self._features.update(self._simulator.worlds, was_reset=True)
        return self._features.observe(self._simulator.worlds)

    def step(self, actions: ArrayLike, messages: ArrayLike | None = None) -> BatchStep:
        """Play indices [environment, agent], with message bits [environment, agent, 8]."""
        indices = np.asarray(actions)
        if indices.shape != self._shape:
            raise InputError(f"Actions must have shape {self._shape}, not {indices.shape}.")
        if indices.dtype.kind not in "iu":
            raise InputError(f"Actions must be whole numbers, not {indices.dtype}.")
        simulator, features, worlds = self._simulator, self._features, self._simulator.worlds
        simulator.step(
            features.translate(worlds, np.array(indices, np.int64, order="C")),
            self._silence if messages is None else pack_messages(messages, self._shape),
        )
        features.update(worlds)
        return BatchStep(
            features.observe(worlds), worlds["reward"].astype(self._points), simulator.done
        )

    @property
    def action_masks(self) -> NDArray[np.int8]:
        """[environment, agent, index]. Changes only on reset."""
        return self._features.masks(self._simulator.worlds)

    def raw_observation(self, agent: int | str, environment: int = 0) -> dict[str, Any]:
        """The dictionary that CybORG gives the agent after the last step or reset."""
        return raw_observation(self._simulator.worlds[environment], agent_number(agent))

    # What CybORG hides from a defender.

    def state(self) -> NDArray[np.int8]:
        """[environment, feature]: the truth, for a critic. A policy that reads it is privileged."""
        return state_of(self._simulator.worlds)

    def render(self, environment: int = 0) -> str:
        """The truth of one environment, as text."""
        return describe_world(self._simulator.worlds[environment])

    @property
    def busy(self) -> NDArray[np.bool_]:
        """[environment, agent]: whether the next action sent will be dropped."""
        return self._simulator.worlds["blue"]["wait"] > 0

    @property
    def fates(self) -> NDArray[np.int8]:
        """[environment, agent]: the last action sent was 0 accepted, 1 dropped or 2 invalid."""
        return self._simulator.worlds["blue"]["fate"].copy()

    @property
    def charges(self) -> NDArray[np.number]:
        """[environment]: the part of the last step's loss that was charged for actions sent."""
        return self._simulator.worlds["charge"].astype(self._points)

    @property
    def penalties(self) -> NDArray[np.number]:
        """[environment, subnet, cause]: the rest of the last step's loss."""
        return self._simulator.penalties().astype(self._points)

    @property
    def compromised(self) -> NDArray[np.int8]:
        """[environment, host]: 0 clean, 1 user shell, 2 root."""
        return self._simulator.worlds["access"].copy()


def _listed(seeds: Iterable[int | None]) -> list[int | None]:
    if not isinstance(seeds, Iterable):
        raise InputError(f"seeds must list one seed for each environment, as range({seeds}) does.")
    return list(seeds)
