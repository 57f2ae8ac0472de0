"""What CAGE 2's defender sees, with what it can remember if that is asked for."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from cage_audit.games import features
from cage_audit.games.cage2.spec import (
    BITS_A_HOST,
    DECOYS,
    FIRST_DECOY,
    HOST_NAMES,
    HOST_OF,
    HOSTS,
    OBSERVATION_LABELS,
    OBSERVATION_SIZE,
    VERB_OF,
    Decoy,
    Verb,
)
from cage_audit.games.simulator import Simulator
from cage_audit.jit import kernel

MOST = 7  # counts stop here, so that a network can take them as they are
# After the 52 bits come the step's number of binary digits, and then these for each host. A
# Restore clears all but the scans, since red still knows what it saw.
_RECALLED = ("scans", "exploits", *(f"decoy_{decoy.name.lower()}" for decoy in Decoy))
_FIRST_SCANS = OBSERVATION_SIZE + 1
_FIRST_EXPLOITS, _FIRST_DECOYS = _FIRST_SCANS + HOSTS, _FIRST_SCANS + 2 * HOSTS
_LABELS = (
    *OBSERVATION_LABELS,
    "elapsed",
    *(f"{what} {host}" for what in _RECALLED for host in HOST_NAMES),
)
_HIGHS = np.ones((1, len(_LABELS)), np.int8)
_HIGHS[:, OBSERVATION_SIZE:_FIRST_DECOYS] = MOST


class Features(features.Features):
    def __init__(self, simulator: Simulator, memory: bool = False) -> None:
        super().__init__(simulator)
        self._has_memory = bool(memory)
        if memory:
            self.layout = replace(self.layout, observations=[_LABELS], highs=_HIGHS)
            self._known = np.zeros((len(simulator), *_HIGHS.shape), np.int8)

    def start(self) -> None:
        if self._has_memory:
            self._known.fill(0)

    def update(self) -> None:
        if self._has_memory:
            elapsed = (self._simulator.steps_played or 0).bit_length()
            _remember(self._known, self._simulator.observations(), self._chosen, elapsed)

    def observe(self) -> NDArray[np.int8]:
        return self._known.copy() if self._has_memory else self._simulator.observations()

    def translate(self, indices: NDArray[np.int64]) -> NDArray[np.int64]:
        self._chosen = indices
        return indices


@kernel
def _remember(known: NDArray, observations: NDArray, actions: NDArray, elapsed: int) -> None:
    """Take in a step."""
    for env in range(len(known)):
        row, action, seen = known[env, 0], actions[env, 0], observations[env, 0]
        for bit in range(OBSERVATION_SIZE):
            row[bit] = seen[bit]
        row[OBSERVATION_SIZE] = min(elapsed, MOST)
        if VERB_OF[action] == Verb.RESTORE:
            for plane in range(1 + DECOYS):
                row[_FIRST_EXPLOITS + plane * HOSTS + HOST_OF[action]] = 0
        elif VERB_OF[action] == Verb.DECOY:
            row[_FIRST_DECOYS + action - FIRST_DECOY] = 1
        for host in range(HOSTS):
            if row[host * BITS_A_HOST]:
                count = (_FIRST_EXPLOITS if row[host * BITS_A_HOST + 1] else _FIRST_SCANS) + host
                row[count] = min(row[count] + 1, MOST)
