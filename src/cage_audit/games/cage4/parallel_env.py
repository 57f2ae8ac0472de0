"""CAGE 4 for PettingZoo: one game, by default with the spaces of CybORG's `BlueFlatWrapper`."""

from collections.abc import Mapping
from operator import index as whole_number
from typing import Any, ClassVar

import numpy as np
from gymnasium import spaces
from numpy.typing import ArrayLike, NDArray
from pettingzoo import ParallelEnv

from cage_audit.compat.cage4.raw.blue import raw_observation
from cage_audit.core.errors import InputError
from cage_audit.games.cage4.adversary_files import AnyAdversary
from cage_audit.games.cage4.engine.flat import MESSAGE_BITS
from cage_audit.games.cage4.engine.layout import AGENT_NAMES, BLUE_AGENTS
from cage_audit.games.cage4.engine.messages import pack_messages
from cage_audit.games.cage4.engine.orders import RedPolicy
from cage_audit.games.cage4.engine.simulator import Simulator
from cage_audit.games.cage4.features import Features, agent_number
from cage_audit.games.cage4.scenario import AnyScenario
from cage_audit.games.cage4.text import describe_observation
from cage_audit.games.cage4.truth import STATE_LABELS, describe_world, state_of, state_space
from cage_audit.play.vector import checked_render_mode

Observations = dict[str, NDArray]
Infos = dict[str, dict[str, Any]]

_NUMBERS = {name: agent for agent, name in enumerate(AGENT_NAMES)}
_NO_BITS = np.zeros(MESSAGE_BITS, bool)


class Cage4Env(ParallelEnv):
    """CAGE 4 for five blue agents. An agent that is sent no action sleeps."""

    metadata: ClassVar = {"name": "cage4_v0", "render_modes": ["ansi"]}
    state_labels = STATE_LABELS

    def __init__(
        self,
        seed: int | None = None,
        adversary: AnyAdversary | RedPolicy = "stock",
        steps: int | None = None,
        *,
        scenario: AnyScenario = None,
        pad_spaces: bool = False,
        aligned: bool = False,
        memory: bool = False,
        box: bool = False,
        render_mode: str | None = None,
    ) -> None:
        self.render_mode = checked_render_mode(render_mode)
        self._simulator = Simulator([seed], adversary, steps, scenario)
        self.scenario = self._simulator.scenario
        self._is_seeded, self._is_padded = seed is not None, pad_spaces
        self._features = Features(1, aligned, memory, pad_spaces)
        self._silence = np.zeros((1, BLUE_AGENTS), np.uint8)
        self._masks: list[tuple[int, str, NDArray[np.int8]]] = []
        self.possible_agents = list(AGENT_NAMES)
        self.agents = list(AGENT_NAMES)

        numbering = self._features.numbering
        self._counts, self._sleeps = self._features.limits.tolist(), numbering.sleep.tolist()
        self._dtype = np.float32 if box or memory else np.int64
        self.state_space = state_space()
        self.action_spaces, self.observation_spaces, self._observed = {}, {}, {}
        for agent, name in enumerate(AGENT_NAMES):
            bounds = numbering.box(None if pad_spaces else agent)
            self._observed[name] = 0, agent, slice(len(bounds.high))
            self.action_spaces[name] = spaces.Discrete(self._counts[agent])
            self.observation_spaces[name] = (
                spaces.Box(0, bounds.high.astype(np.float32))
                if box or memory
                else spaces.MultiDiscrete(bounds.high.astype(np.int64) + 1)
            )

    def observation_space(self, agent: str) -> spaces.Space:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space:
        return self.action_spaces[agent]

    def action_labels(self, agent: str) -> list[str]:
        """What each index means, such as `Restore restricted_zone_a_subnet_user_host_0`."""
        return self._features.numbering.action_labels(agent_number(agent), self._is_padded)

    def observation_labels(self, agent: str) -> list[str]:
        return self._features.numbering.observation_labels(agent_number(agent), self._is_padded)

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observations, Infos]:
        # With no seed, entropy is taken only now. SuperSuit makes its environments by copying
        # one that has not been reset, and they would otherwise all play the same episodes.
        self._simulator.reset(None if seed is None and self._is_seeded else [seed])
        self._is_seeded = True
        self._features.update(self._simulator.worlds, was_reset=True)
        self.agents = list(AGENT_NAMES)
        masks = zip(self._features.masks(self._simulator.worlds)[0], self._counts, strict=True)
        self._masks = [(a, AGENT_NAMES[a], mask[:count]) for a, (mask, count) in enumerate(masks)]
        return self._observations(), self._infos()

    def step(
        self, actions: Mapping[str, int], messages: Mapping[str, ArrayLike] | None = None
    ) -> tuple[Observations, dict[str, float], dict[str, bool], dict[str, bool], Infos]:
        simulator = self._simulator
        simulator.step(
            self._features.translate(simulator.worlds, self._indices(actions)),
            self._silence if messages is None else _packed(messages),
        )
        self._features.update(simulator.worlds)
        done = simulator.done
        if done:
            self.agents = []
        rewards = dict.fromkeys(AGENT_NAMES, float(simulator.worlds["reward"][0]))
        ended = dict.fromkeys(AGENT_NAMES, done)
        return self._observations(), rewards, ended, ended.copy(), self._infos()

    def raw_observation(self, agent: str) -> dict[str, Any]:
        """The dictionary that CybORG gives the agent after the last step or reset."""
        return raw_observation(self._simulator.worlds[0], agent_number(agent))

    def describe(self, agent: str) -> str:
        """The agent's last observation, in a few plain lines."""
        number = agent_number(agent)
        return describe_observation(number, self._simulator.observations()[0, number])

    def state(self) -> NDArray[np.int8]:
        """The truth, for a critic. A policy that reads it is privileged."""
        return state_of(self._simulator.worlds)[0]

    def render(self) -> str | None:
        """The truth, as text."""
        return describe_world(self._simulator.worlds[0]) if self.render_mode else None

    def _observations(self) -> Observations:
        padded = self._features.observe(self._simulator.worlds).astype(self._dtype, copy=False)
        return {name: padded[part] for name, part in self._observed.items()}

    def _infos(self) -> Infos:
        waits = self._simulator.worlds["blue"]["wait"][0].tolist()
        return {name: {"action_mask": mask, "free": not waits[a]} for a, name, mask in self._masks}

    def _indices(self, actions: Mapping[str, int]) -> NDArray[np.int64]:
        indices = self._sleeps.copy()
        for name, action in _by_agent(actions, "Actions"):
            agent = _NUMBERS[name] if name in _NUMBERS else agent_number(name)
            try:
                indices[agent] = whole_number(action)
            except TypeError:
                raise self._features.out_of_range(agent, repr(action)) from None
            if not 0 <= indices[agent] < self._counts[agent]:
                raise self._features.out_of_range(agent, action)
        return np.array([indices], np.int64)


def _by_agent(given: object, what: str) -> Any:
    if type(given) is not dict and not isinstance(given, Mapping):
        raise InputError(f"{what} must be a dict keyed by agent name, not {type(given).__name__}.")
    return given.items()


def _packed(messages: Mapping[str, ArrayLike]) -> NDArray[np.uint8]:
    rows: list[Any] = [_NO_BITS] * BLUE_AGENTS
    for name, bits in _by_agent(messages, "Messages"):
        shape = bits.shape if isinstance(bits, np.ndarray) else np.shape(bits)
        if shape != _NO_BITS.shape:
            raise InputError(f"The message of {name} must be 8 bits, but has shape {shape}.")
        rows[agent_number(name)] = bits
    return pack_messages([rows], (1, BLUE_AGENTS))
