"""How agents see and act: in CybORG's numbering or the aligned one, with or without memory.

Aligned, an agent's actions and features are those common to all, then a block for each of its
zones. So an index means the same to every agent, and agent 4's lists only go on further.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from cage_audit.core.errors import InputError
from cage_audit.games.cage4.engine.actions import (
    MONITOR,
    SLEEP,
    Verb,
    action_of,
    describe,
    firewall_action,
)
from cage_audit.games.cage4.engine.flat import (
    ACTION_COUNTS,
    FLAT_ACTIONS,
    MAX_OBSERVATION,
    MESSAGE_BITS,
    fill_observations,
    is_available,
)
from cage_audit.games.cage4.engine.layout import (
    AGENT_NAMES,
    BLUE_AGENTS,
    HOST_NAMES,
    PHASES,
    SORTED_SLOTS,
    SORTED_SUBNETS,
    SUBNET_NAMES,
    router_of,
    zones_of,
)
from cage_audit.games.cage4.engine.simulator import out_of_range
from cage_audit.games.cage4.memory import MEMORY, MOST, OWN, ZONE_MEMORY, Own, Recalled, remember
from cage_audit.jit import kernel

UNUSED = -1  # an index that is always masked, and means Sleep
_HOST_VERBS = Verb.ANALYSE, Verb.REMOVE, Verb.RESTORE, Verb.DEPLOY_DECOY
_LINK_VERBS = Verb.ALLOW_TRAFFIC_ZONE, Verb.BLOCK_TRAFFIC_ZONE
_FLAT, _MEMORY = 0, 1


class _Run(NamedTuple):
    """Features that lie side by side, in the flat observation or in an agent's memory."""

    source: int
    start: int
    labels: list[str]


class Numbering:
    """What each agent's indices mean. Arrays are [agent, index], padded to agent 4's length."""

    def __init__(self, aligned: bool, memory: bool) -> None:
        agents = range(BLUE_AGENTS)
        actions = [_actions_of(agent, aligned) for agent in agents]
        self.action_counts = np.array([len(each) for each in actions])
        self.actions = np.array([a + [UNUSED] * (len(actions[-1]) - len(a)) for a in actions])
        self.sleep = (self.actions == SLEEP).argmax(axis=1)

        runs = [_runs_of(agent, aligned, memory) for agent in agents]
        self.labels = [[label for run in each for label in run.labels] for each in runs]
        self.sizes = [len(each) for each in self.labels]
        self.copies = np.zeros((BLUE_AGENTS, len(runs[-1]), 3), np.uint64)  # source, start, length
        self.highs = np.ones((BLUE_AGENTS, self.sizes[-1]), np.int8)
        for agent, each in enumerate(runs):
            self.copies[agent, : len(each)] = [(r.source, r.start, len(r.labels)) for r in each]
            highs = [MOST if r.source == _MEMORY else 1 for r in each for _ in r.labels]
            self.highs[agent, : len(highs)] = PHASES - 1, *highs[1:]

    def action_labels(self, agent: int, padded: bool = True) -> list[str]:
        actions = self.actions[agent, : None if padded else self.action_counts[agent]]
        return ["[Padding] Sleep" if each == UNUSED else describe(each) for each in actions]

    def observation_labels(self, agent: int, padded: bool = True) -> list[str]:
        return self.labels[agent] + ["[Padding]"] * padded * (self.sizes[-1] - self.sizes[agent])

    def box(self, agent: int | None = None) -> spaces.Box:
        """One agent's observation space, or the one that holds every agent's when padded."""
        high = self.highs.max(axis=0) if agent is None else self.highs[agent, : self.sizes[agent]]
        return spaces.Box(np.zeros_like(high), high, dtype=np.int8)


numbering = cache(Numbering)


class Features:
    """Turns worlds into observations, and indices into actions, in arrays that the caller owns.

    Call `update` once after each reset and each step. `padded` lets any agent send any index.
    """

    def __init__(
        self, games: int, aligned: bool = False, memory: bool = False, padded: bool = True
    ) -> None:
        self._options = bool(aligned), bool(memory)
        self._has_memory, self._is_flat = bool(memory), not (aligned or memory)
        counts = self.numbering.action_counts
        self.limits = np.full_like(counts, counts[-1]) if padded else counts
        self._shape = games, *self.numbering.highs.shape
        self._actions = np.zeros((games, BLUE_AGENTS), np.int16)
        self._flat = np.zeros((games * (not self._is_flat), BLUE_AGENTS, MAX_OBSERVATION), np.int8)
        self._memories = np.zeros((games * self._has_memory, BLUE_AGENTS), MEMORY)

    @property
    def numbering(self) -> Numbering:
        return numbering(*self._options)

    def update(self, worlds: NDArray, was_reset: bool = False) -> None:
        if self._has_memory:
            if was_reset:
                self._memories.view(np.int8).fill(0)
            remember(worlds, self._memories)

    def observe(self, worlds: NDArray, out: NDArray[np.int8] | None = None) -> NDArray[np.int8]:
        """[game, agent, feature], padded with zeros."""
        if out is None:
            out = np.zeros(self._shape, np.int8)
        else:
            out.fill(0)
        fill_observations(worlds, out if self._is_flat else self._flat)
        if not self._is_flat:
            shape = len(self._memories), BLUE_AGENTS, MEMORY.itemsize
            memories = self._memories.view(np.int8).reshape(shape)
            _arrange(self._flat, memories, self.numbering.copies, out)
        return out

    def masks(self, worlds: NDArray, out: NDArray[np.int8] | None = None) -> NDArray[np.int8]:
        """[game, agent, index]. They hold for a whole episode."""
        table = self.numbering.actions
        out = np.empty((len(worlds), *table.shape), np.int8) if out is None else out
        _fill_masks(worlds, table, out)
        return out

    def translate(self, worlds: NDArray, indices: NDArray[np.int64]) -> NDArray[np.int16]:
        """The actions that indices [game, agent] stand for, until the next call."""
        if not _translate(worlds, indices, self.numbering.actions, self.limits, self._actions):
            game, agent = np.argwhere((indices < 0) | (indices >= self.limits))[0]
            raise self.out_of_range(agent, indices[game, agent])
        return self._actions

    def out_of_range(self, agent: int, index: object) -> InputError:
        return out_of_range(agent, index, self.limits[agent])


def agent_number(agent: object) -> int:
    """An agent goes by its name or its number."""
    if agent in AGENT_NAMES:
        return AGENT_NAMES.index(agent)
    if agent in range(BLUE_AGENTS):
        return range(BLUE_AGENTS).index(agent)  # type: ignore[arg-type]
    raise InputError(f"Unknown agent {agent!r}. The agents are {', '.join(AGENT_NAMES)}.")


def _actions_of(agent: int, aligned: bool) -> list[int]:
    if not aligned:
        return FLAT_ACTIONS[agent, : ACTION_COUNTS[agent]].tolist()
    actions = [SLEEP, MONITOR]
    for zone in zones_of(agent):
        hosts = router_of(zone) + SORTED_SLOTS
        actions += [action_of(verb, host) for verb in _HOST_VERBS for host in hosts]
        actions += [
            UNUSED if source == zone else firewall_action(verb, source, zone)
            for verb in _LINK_VERBS
            for source in SORTED_SUBNETS
        ]
    return actions


def _runs_of(agent: int, aligned: bool, memory: bool) -> list[_Run]:
    seen, recalled, start = [], [], 1
    for number, zone in enumerate(zones_of(agent)):
        hosts = [HOST_NAMES[router_of(zone) + slot] for slot in SORTED_SLOTS]
        labels = [
            f"{SUBNET_NAMES[zone]} {relation} {SUBNET_NAMES[subnet]}"
            for relation in ("is", "blocks", "should block")
            for subnet in SORTED_SUBNETS
        ]
        labels += [f"{alert} {host}" for alert in ("process", "connection") for host in hosts]
        seen.append(_Run(_FLAT, start, labels))
        start += len(labels)
        labels = [f"{plane.name.lower()} {host}" for plane in Recalled for host in hosts]
        recalled.append(_Run(_MEMORY, OWN + number * ZONE_MEMORY, labels))
    others = [name for name in AGENT_NAMES if name != AGENT_NAMES[agent]]
    bits = [f"message {name} bit {bit}" for name in others for bit in range(MESSAGE_BITS)]
    phase, messages = _Run(_FLAT, 0, ["phase"]), _Run(_FLAT, start, bits)
    own = _Run(_MEMORY, 0, [each.name.lower() for each in Own])
    if aligned:
        blocks = [run for pair in zip(seen, recalled, strict=True) for run in pair]
        runs = [phase, messages, own, *blocks]
    else:
        runs = [phase, *seen, messages, own, *recalled]
    return [run for run in runs if memory or run.source == _FLAT]


@kernel
def _arrange(flat: NDArray, memories: NDArray, copies: NDArray, out: NDArray) -> None:
    for game in range(len(out)):
        for agent in range(BLUE_AGENTS):
            rest = out[game, agent]
            for run in range(copies.shape[1]):
                sources = memories if copies[agent, run, 0] == _MEMORY else flat
                start, length = copies[agent, run, 1], copies[agent, run, 2]
                source = sources[game, agent, start:]
                for place in range(length):
                    rest[place] = source[place]
                rest = rest[length:]


@kernel
def _fill_masks(worlds: NDArray, table: NDArray, masks: NDArray) -> None:
    for game in range(len(worlds)):
        for agent in range(BLUE_AGENTS):
            for index, action in enumerate(table[agent]):
                masks[game, agent, index] = action != UNUSED and is_available(worlds[game], action)


@kernel
def _translate(
    worlds: NDArray, indices: NDArray, table: NDArray, limits: NDArray, actions: NDArray
) -> bool:
    """A masked index means Sleep. False if one is out of range."""
    for game in range(len(worlds)):
        for agent in range(BLUE_AGENTS):
            if not 0 <= indices[game, agent] < limits[agent]:
                return False
            action = table[agent, indices[game, agent]]
            is_offered = action != UNUSED and is_available(worlds[game], action)
            actions[game, agent] = action if is_offered else SLEEP
    return True
