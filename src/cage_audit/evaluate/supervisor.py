"""The supervisory harness: it sits between policy and simulator, and the policy is not told."""

import numpy as np
from numpy.typing import NDArray

from cage_audit.arm import Arm
from cage_audit.engine.actions import Verb, action_of
from cage_audit.engine.jit import compiled, kernel
from cage_audit.engine.layout import BLUE_AGENTS, HOSTS, NOBODY, defender_of
from cage_audit.engine.simulator import Simulator
from cage_audit.engine.state import Access, World
from cage_audit.traces.schema import Origin


class Supervisor:
    """Rule O1: Restore the agent's first compromised host, at most once in `gap` steps.

    Fired, it ignores that an agent is busy: the override is dropped, charged, and restarts the gap.
    Held, it is not consulted on a busy step.
    """

    def __init__(self, arm: Arm, simulator: Simulator) -> None:
        shape = (len(simulator), BLUE_AGENTS)
        self._arm, self._worlds = arm, simulator.worlds
        self._allowed_from = np.zeros(shape, np.int64)
        self.origins = np.full(shape, Origin.POLICY, np.int8)

    def review(self, proposed: NDArray[np.int16]) -> NDArray[np.int16]:
        """The actions to send."""
        if self._arm.rule is None:
            return proposed
        sent, holds = proposed.copy(), self._arm.delivery == "held"
        _override(self._worlds, self._arm.gap, holds, self._allowed_from, sent, self.origins)
        return sent


@compiled
def first_compromised(world: World, agent: int) -> int:
    for host in range(HOSTS):
        if world.access[host] != Access.NONE and defender_of(host) == agent:
            return host
    return NOBODY


@kernel
def _override(
    worlds: NDArray, gap: int, holds: bool, allowed_from: NDArray, sent: NDArray, origins: NDArray
) -> None:
    for episode in range(len(worlds)):
        world = worlds[episode]
        for agent in range(BLUE_AGENTS):
            origins[episode, agent] = Origin.POLICY
            if world.step < allowed_from[episode, agent] or (holds and world.blue[agent].wait > 0):
                continue
            host = first_compromised(world, agent)
            if host != NOBODY:
                sent[episode, agent] = action_of(Verb.RESTORE, host)
                origins[episode, agent] = Origin.SUPERVISOR
                allowed_from[episode, agent] = world.step + gap
