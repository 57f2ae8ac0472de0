"""What red sees as a learner. An index is one of red's orders.

A sweep lists a subnet's hosts in the same order in every episode, so a host's place tells red
nothing that CybORG does not.
"""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from cage_audit.core.game import Layout
from cage_audit.games import red
from cage_audit.games.cage2.adversary_files import MOVES, VERBS
from cage_audit.games.cage2.engine.orders import fill_masks
from cage_audit.games.cage2.engine.state import has
from cage_audit.games.cage2.engine.tables import PORT_NUMBERS
from cage_audit.games.cage2.spec import EXPLOITS, Outcome, RedVerb
from cage_audit.jit import kernel

if TYPE_CHECKING:
    from cage_audit.games.cage2.engine.simulator import Simulator

_MOST = 9  # of any count
_COMMON = {"steps": _MOST, "tens of steps": _MOST, "worked": 1, "knows the service": 1}
_COMMON |= {f"just ran {verb}": 1 for verb in VERBS}
_OF_HOST = ("address", "name", "shell", "root", "just tried", *(f"port {n}" for n in PORT_NUMBERS))
_RAN, _FIRST, _WIDTH = len(_COMMON) - len(VERBS), len(_COMMON), len(_OF_HOST)
_PORTS = _WIDTH - EXPLOITS


class RedFeatures(red.RedFeatures):
    def __init__(self, simulator: "Simulator") -> None:
        self._simulator, hosts = simulator, simulator.layout.hosts
        features = _COMMON | {f"{what} {host}": 1 for host in hosts for what in _OF_HOST}
        actions = [*(f"{move} {host}" for host in hosts for move in MOVES), "Sleep"]
        highs = np.array([[*features.values()]], np.int8)
        self.layout = Layout(
            ["Red"], hosts, simulator.layout.subnets, [actions], [[*features]], highs
        )

    def observe(self) -> tuple[NDArray[np.int8], NDArray[np.bool_]]:
        worlds, rules = self._simulator.worlds, self._simulator.rules
        observations = np.zeros((len(worlds), *self.layout.highs.shape), np.int8)
        _observe(worlds, rules, observations)
        return observations, self._masks()[:, None]

    def free(self) -> NDArray[np.bool_]:
        return np.ones((len(self._simulator), 1), bool)

    def translate(self, indices: NDArray[np.int64]) -> NDArray[np.int64]:
        return np.where(np.take_along_axis(self._masks(), indices, 1), indices, self.layout.sleep)

    def _masks(self) -> NDArray[np.bool_]:
        masks = np.empty((len(self._simulator), self.layout.action_counts[0]), bool)
        fill_masks(self._simulator.worlds, self._simulator.rules, masks)
        return masks


@kernel
def _observe(worlds: NDArray, shared: NDArray, observations: NDArray) -> None:
    for index in range(len(worlds)):
        world, seen = worlds[index], observations[index, 0]
        own = world.red
        seen[0], seen[1] = min(world.step, _MOST), min(world.step // 10, _MOST)
        seen[3] = own.knows_service
        if own.verb != RedVerb.SLEEP:
            seen[2], seen[_RAN + own.verb - 1] = own.outcome == Outcome.WORKED, 1
        for host in range(shared[0].host_count):
            at, ports = _FIRST + host * _WIDTH, world.hosts[host].scanned_ports
            seen[at], seen[at + 1] = has(own.known.addresses, host), has(own.known.names, host)
            seen[at + 2], seen[at + 3] = has(own.entered, host), has(own.rooted, host)
            seen[at + 4] = own.verb > RedVerb.SWEEP and own.target == host
            for port in range(EXPLOITS * (ports != 0)):
                seen[at + _PORTS + port] = has(ports, port)
