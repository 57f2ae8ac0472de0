"""How CAGE 4's agents see and act, in any of the ways that `numbering.py` lists."""

from functools import cached_property, partial
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from cage_audit.games import features
from cage_audit.games.cage4.engine.actions import SLEEP, TARGETS, Verb
from cage_audit.games.cage4.engine.flat import is_available
from cage_audit.games.cage4.engine.layout import AGENT_NAMES, BLUE_AGENTS, HOST_NAMES, SUBNET_NAMES
from cage_audit.games.cage4.memory import MEMORY, remember
from cage_audit.games.cage4.numbering import REMEMBERED, UNUSED, numbering
from cage_audit.games.graph import Plan
from cage_audit.games.simulator import check_indices
from cage_audit.jit import kernel
from cage_audit.jit.threads import share

if TYPE_CHECKING:
    from cage_audit.games.cage4.engine.simulator import Simulator


class Features(features.Features):
    _simulator: "Simulator"

    def __init__(
        self,
        simulator: "Simulator",
        aligned: bool = False,
        memory: bool = False,
        pad_spaces: bool = True,
    ) -> None:
        """`pad_spaces` lets any agent send any index."""
        self._simulator, games = simulator, len(simulator)
        self.layout, self._table, self._copies = numbering(bool(aligned), bool(memory))
        self._has_memory, self._is_flat = bool(memory), not (aligned or memory)
        counts = self.layout.action_counts
        self.limits = np.full_like(counts, counts[-1]) if pad_spaces else counts
        self._actions = np.zeros((games, BLUE_AGENTS), np.int16)
        self._memories = np.zeros((games * self._has_memory, BLUE_AGENTS), MEMORY)

    def start(self) -> None:
        self._memories.view(np.int8).fill(0)
        self.update()

    def update(self) -> None:
        if self._has_memory:
            share(self._simulator.threads, remember, self._simulator.worlds, self._memories)

    def observe(self) -> NDArray[np.int8]:
        flat = self._simulator.observations()
        if self._is_flat:
            return flat
        arranged = np.zeros((len(flat), *self.layout.highs.shape), np.int8)
        shape = len(flat), BLUE_AGENTS, MEMORY.itemsize * self._has_memory
        memories = self._memories.view(np.int8).reshape(shape)
        share(self._simulator.threads, partial(_arrange, self._copies), flat, memories, arranged)
        return arranged

    def masks(self) -> NDArray[np.int8]:
        masks = np.empty((len(self._simulator), *self._table.shape), np.int8)
        _fill_masks(self._simulator.worlds, self._table, masks)
        return masks

    def plan(self) -> Plan:
        zones = {h: zone for h in HOST_NAMES for zone in SUBNET_NAMES if h.startswith(zone)}
        servers = {host: {"server": 1} for host in HOST_NAMES if "_server_" in host}
        return Plan(zones, traits=servers | {zone: {zone: 1} for zone in SUBNET_NAMES})

    @cached_property
    def _indices(self) -> NDArray[np.int64]:
        """[agent, action]. One that has no index, such as a router's, gets Sleep's."""
        indices = self.layout.sleep[:, None].repeat(len(Verb) * TARGETS, axis=1)
        agents, places = np.nonzero(self._table != UNUSED)
        indices[agents, self._table[agents, places]] = places
        return indices

    def indices_of(self, actions: NDArray) -> NDArray[np.int64]:
        return self._indices[np.arange(BLUE_AGENTS), actions]

    def meanings(self, masks: NDArray[np.int8]) -> NDArray[np.int16]:
        """[agent, index]: what `translate` gives in a world that has these masks."""
        return np.where(masks, self._table, SLEEP)

    def translate(self, indices: NDArray[np.int64]) -> NDArray[np.int16]:
        if not _translate(self._simulator.worlds, indices, self._table, self.limits, self._actions):
            check_indices(indices, AGENT_NAMES, self.limits)
        return self._actions


@kernel
def _arrange(copies: NDArray, flat: NDArray, memories: NDArray, out: NDArray) -> None:
    for game in range(len(out)):
        for agent in range(BLUE_AGENTS):
            rest = out[game, agent]
            for run in range(copies.shape[1]):
                sources = memories if copies[agent, run, 0] == REMEMBERED else flat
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
