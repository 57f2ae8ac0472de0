"""CAGE 4's own environments: one game for PettingZoo, and a batch that tells what CybORG hides."""

from collections.abc import Iterable, Mapping
from operator import index as whole_number
from struct import Struct
from typing import Any, ClassVar

import numpy as np
from gymnasium import spaces
from numpy.typing import ArrayLike, NDArray
from pettingzoo import ParallelEnv

from cage_audit.core.errors import InputError
from cage_audit.core.game import GameSettings
from cage_audit.core.registry import parts_of
from cage_audit.games.cage4.engine.simulator import Simulator
from cage_audit.games.cage4.features import Features
from cage_audit.games.cage4.spec import AGENT_NAMES, BLUE_AGENTS, MESSAGE_BITS
from cage_audit.games.cage4.text import describe_observation
from cage_audit.games.messages import pack_messages
from cage_audit.games.simulator import out_of_range
from cage_audit.play.batch import BatchEnv, Reseedable, checked_render_mode
from cage_audit.play.rewards import OFFICIAL

Observations = dict[str, NDArray]
Infos = dict[str, dict[str, Any]]

_NUMBERS = {name: agent for agent, name in enumerate(AGENT_NAMES)}
_GOING_ON, _ENDED = (dict.fromkeys(AGENT_NAMES, done) for done in (False, True))
_pack_actions = Struct(f"{BLUE_AGENTS}h").pack_into
_NO_BITS = np.zeros(MESSAGE_BITS, bool)


class Cage4Batch(BatchEnv):
    """Environment i plays exactly as `parallel_env(seeds[i])` would."""

    simulator: Simulator
    features: Features

    def __init__(
        self, seeds: Iterable[int | None], settings: GameSettings, features: Mapping[str, bool]
    ) -> None:
        super().__init__("cage4", seeds, settings, features)
        self._is_padded = features["pad_spaces"]
        self._points = np.int64 if self.scenario.name == "default" else np.float64

    def _rewards(self) -> NDArray[np.number]:
        return self.simulator.rewards().astype(self._points)

    def action_labels(self, agent: int | str) -> list[str]:
        """What each index means, such as `Restore restricted_zone_a_subnet_user_host_0`."""
        return self.layout.action_labels(_number_of(agent), self._is_padded)

    def observation_labels(self, agent: int | str) -> list[str]:
        return self.layout.observation_labels(_number_of(agent))

    @property
    def action_masks(self) -> NDArray[np.int8]:
        """[environment, agent, index]. Changes only on reset."""
        return self.features.masks()

    def raw_observation(self, agent: int | str, environment: int = 0) -> dict[str, Any]:
        """The dictionary that CybORG gives the agent after the last step or reset."""
        return parts_of("cage4").raw_observation(self.simulator, environment, _number_of(agent))

    # What CybORG hides from a defender.

    @property
    def busy(self) -> NDArray[np.bool_]:
        """[environment, agent]: whether the next action sent will be dropped."""
        return ~self.simulator.free()

    @property
    def fates(self) -> NDArray[np.int8]:
        """[environment, agent]: the last action sent was 0 accepted, 1 dropped or 2 invalid."""
        return self.simulator.worlds["blue"]["fate"].copy()

    @property
    def charges(self) -> NDArray[np.number]:
        """[environment]: the part of the last step's loss that was charged for actions sent."""
        return self.simulator.worlds["charge"].astype(self._points)

    @property
    def penalties(self) -> NDArray[np.number]:
        """[environment, subnet, cause]: the rest of the last step's loss."""
        return self.simulator.penalties().astype(self._points)

    @property
    def compromised(self) -> NDArray[np.int8]:
        """[environment, host]: 0 clean, 1 user shell, 2 root."""
        return self.simulator.worlds["access"].copy()


class Cage4Env(Reseedable, ParallelEnv):
    """By default, its spaces are `BlueFlatWrapper`'s. An agent that is sent no action sleeps."""

    metadata: ClassVar = {"name": "cage4_v0", "render_modes": ["ansi"]}

    def __init__(
        self,
        seed: int | None,
        settings: GameSettings,
        features: Mapping[str, bool],
        box: bool = False,
        render_mode: str | None = None,
    ) -> None:
        self.render_mode = checked_render_mode(render_mode)
        self.batch = batch = Cage4Batch([seed], settings, features)
        self.scenario, self._is_seeded = batch.scenario, seed is not None
        self.state_labels, self.state_space = batch.state_labels, batch.state_space
        self.possible_agents, self.agents = list(AGENT_NAMES), list(AGENT_NAMES)
        self._seats: list[tuple[int, str, slice, NDArray[np.int8], dict[int, int]]] = []
        self._sent: Any = np.zeros((1, BLUE_AGENTS), np.int16)

        layout, self._is_padded = batch.layout, features["pad_spaces"]
        self._counts, self._sleeps = batch.features.limits.tolist(), layout.sleep.tolist()
        self._dtype: Any = np.float32 if box or features["memory"] else np.int64
        self.action_spaces, self.observation_spaces, self._parts = {}, {}, []
        for agent, name in enumerate(AGENT_NAMES):
            own = layout.highs[agent, : len(layout.observations[agent])]
            highs: Any = (layout.highs.max(axis=0) if self._is_padded else own).astype(self._dtype)
            start = agent * layout.highs.shape[1]
            self._parts.append(slice(start, start + len(highs)))
            self.action_spaces[name] = spaces.Discrete(self._counts[agent])
            self.observation_spaces[name] = (
                spaces.Box(0, highs) if highs.dtype.kind == "f" else spaces.MultiDiscrete(highs + 1)
            )

    def observation_space(self, agent: str) -> spaces.Space:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space:
        return self.action_spaces[agent]

    def action_labels(self, agent: str) -> list[str]:
        return self.batch.action_labels(agent)

    def observation_labels(self, agent: str) -> list[str]:
        return self.batch.layout.observation_labels(_number_of(agent), self._is_padded)

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observations, Infos]:
        # With no seed, entropy is taken only now. SuperSuit makes its environments by copying
        # one that has not been reset, and they would otherwise all play the same episodes.
        self.batch.begin(None if seed is None and self._is_seeded else [seed])
        self._is_seeded, self.agents = True, list(AGENT_NAMES)
        masks = self.batch.action_masks[0]
        meanings = self.batch.features.meanings(masks).tolist()
        # For this episode: each agent's part of the observations, its mask, and its actions.
        self._seats = [
            (agent, name, part, masks[agent, :count], dict(enumerate(meanings[agent][:count])))
            for agent, (name, part, count) in enumerate(
                zip(AGENT_NAMES, self._parts, self._counts, strict=True)
            )
        ]
        return self._look()

    def step(
        self, actions: Mapping[str, int], messages: Mapping[str, ArrayLike] | None = None
    ) -> tuple[Observations, dict[str, float], dict[str, bool], dict[str, bool], Infos]:
        simulator = self.batch.simulator
        self.batch.play(self._translated(actions), None if messages is None else _packed(messages))
        ended = _GOING_ON
        if simulator.done:
            self.agents, ended = [], _ENDED
        rewards = dict.fromkeys(_GOING_ON, simulator.rewards().item())
        observations, infos = self._look()
        if payer := self.batch.payer:
            for name, paid in zip(AGENT_NAMES, payer.by_agent()[0].tolist(), strict=True):
                infos[name][OFFICIAL], rewards[name] = rewards[name], paid
        return observations, rewards, ended.copy(), ended.copy(), infos

    def reseed(self, seed: int | None) -> None:
        """Keep the state, with other draws to come."""
        self.batch.reseed(seed)
        self._is_seeded = True

    def as_actions(self, indices: NDArray[np.int64]) -> dict[str, int]:
        return dict(zip(AGENT_NAMES, indices[0].tolist(), strict=True))

    def raw_observation(self, agent: str) -> dict[str, Any]:
        return self.batch.raw_observation(agent)

    def describe(self, agent: str) -> str:
        """The agent's last observation, in a few plain lines."""
        number = _number_of(agent)
        return describe_observation(number, self.batch.simulator.observations()[0, number])

    def state(self) -> NDArray[np.int8]:
        return self.batch.state()[0]

    def render(self) -> str | None:
        return self.render_mode and self.batch.render()

    def _look(self) -> tuple[Observations, Infos]:
        padded = self.batch.features.observe().astype(self._dtype).ravel()
        (free,) = self.batch.simulator.free().tolist()
        observations, infos = {}, {}
        for agent, name, part, mask, _ in self._seats:
            observations[name] = padded[part]
            infos[name] = {"action_mask": mask.copy(), "free": free[agent]}
        return observations, infos

    def _translated(self, actions: Mapping[str, int]) -> NDArray[np.int16]:
        if type(actions) is dict and len(actions) == BLUE_AGENTS and self._seats:
            try:  # the usual case, in which a look-up is all the check that is needed
                sent = []
                for _, name, _, _, meanings in self._seats:
                    sent.append(meanings[whole_number(actions[name])])
                _pack_actions(self._sent, 0, *sent)
                return self._sent
            except (LookupError, TypeError):
                pass
        return self.batch.features.translate(self._indices(actions))

    def _indices(self, actions: Mapping[str, int]) -> NDArray[np.int64]:
        indices = self._sleeps.copy()
        for name, action in _by_agent(actions, "Actions"):
            agent = _NUMBERS[name] if name in _NUMBERS else _number_of(name)
            try:
                indices[agent] = whole_number(action)
            except TypeError:
                raise out_of_range(AGENT_NAMES[agent], repr(action), self._counts[agent]) from None
            if not 0 <= indices[agent] < self._counts[agent]:
                raise out_of_range(AGENT_NAMES[agent], action, self._counts[agent])
        return np.array([indices], np.int64)


def _number_of(agent: object) -> int:
    """An agent goes by its name or its number."""
    if agent in AGENT_NAMES:
        return AGENT_NAMES.index(agent)
    if agent in range(BLUE_AGENTS):
        return range(BLUE_AGENTS).index(agent)  # type: ignore[arg-type]
    raise InputError(f"Unknown agent {agent!r}. The agents are {', '.join(AGENT_NAMES)}.")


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
        rows[_number_of(name)] = bits
    return pack_messages([rows], (1, BLUE_AGENTS))
