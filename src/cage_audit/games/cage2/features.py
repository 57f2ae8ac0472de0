"""What CAGE 2's defender sees, with what it can remember if that is asked for."""

from dataclasses import replace
from itertools import permutations
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from cage_audit.games import features
from cage_audit.games.cage2.network.model import Host
from cage_audit.games.cage2.spec import BITS_A_HOST, DECOYS, NOBODY, Decoy, Verb
from cage_audit.games.graph import Plan
from cage_audit.jit import kernel

if TYPE_CHECKING:
    from cage_audit.games.cage2.engine.simulator import Simulator

MOST = 7  # counts stop here, so that a network can take them as they are
# After the observation come the step's number of binary digits, and then these for each host. A
# Restore clears all but the scans, since red still knows what it saw.
_RECALLED = ("scans", "exploits", *(f"decoy_{decoy.name.lower()}" for decoy in Decoy))


class Features(features.Features):
    def __init__(self, simulator: "Simulator", memory: bool = False) -> None:
        super().__init__(simulator)
        self._has_memory, self._rules = bool(memory), simulator.rules
        self._network = simulator.network
        if memory:
            hosts, bits = self.layout.hosts, self.layout.observations[0]
            labels = (*bits, "elapsed", *(f"{what} {host}" for what in _RECALLED for host in hosts))
            highs = np.ones((1, len(labels)), np.int8)
            highs[:, len(bits) : -DECOYS * len(hosts)] = MOST
            self.layout = replace(self.layout, observations=[labels], highs=highs)
            self._known = np.zeros((len(simulator), *highs.shape), np.int8)

    def start(self) -> None:
        if self._has_memory:
            self._known.fill(0)

    def update(self) -> None:
        if self._has_memory:
            elapsed = (self._simulator.steps_played or 0).bit_length()
            seen = self._simulator.observations()
            _remember(self._known, self._rules, seen, self._chosen, elapsed)

    def observe(self) -> NDArray[np.int8]:
        return self._known.copy() if self._has_memory else self._simulator.observations()

    def plan(self) -> Plan:
        """What the scenario's file says: hosts' systems, ports and worth, and the firewalls."""
        network = self._network
        names, home = network.outline.subnet_names, network.hosts[network.home].subnet
        walls = [subnet.firewall for subnet in network.subnets]
        shut = [{home, at} for at, wall in enumerate(walls) if wall.is_gated or not wall.answers]
        pairs = permutations(range(len(names)), 2)
        routes = [(names[one], names[other]) for one, other in pairs if {one, other} not in shut]
        traits = {host.name: _traits_of(host) for host in network.hosts}
        return Plan({host.name: names[host.subnet] for host in network.hosts}, routes, traits)

    def translate(self, indices: NDArray[np.int64]) -> NDArray[np.int64]:
        self._chosen = indices
        return indices


def _traits_of(host: Host) -> dict[str, float]:
    ports = sorted({each.port for process in host.image.processes for each in process.listeners})
    return {
        "windows": host.image.is_windows,
        "access_cost": host.access_cost,
        "operational": host.image.service_pid is not None,
        **{f"port {port}": 1 for port in ports},
    }


@kernel
def _remember(
    known: NDArray, shared: NDArray, observations: NDArray, actions: NDArray, elapsed: int
) -> None:
    """Take in a step."""
    hosts, size = shared[0].host_count, observations.shape[2]
    scans, exploits, decoys = size + 1, size + 1 + hosts, size + 1 + 2 * hosts
    for env in range(len(known)):
        row, action, seen = known[env, 0], shared[0].actions[actions[env, 0]], observations[env, 0]
        for bit in range(size):
            row[bit] = seen[bit]
        row[size] = min(elapsed, MOST)
        if action.verb == Verb.RESTORE:
            for plane in range(1 + DECOYS):
                row[exploits + plane * hosts + action.host] = 0
        elif action.decoy != NOBODY:
            row[decoys + action.decoy * hosts + action.host] = 1
        for host in range(hosts):
            if row[host * BITS_A_HOST]:
                count = (exploits if row[host * BITS_A_HOST + 1] else scans) + host
                row[count] = min(row[count] + 1, MOST)
