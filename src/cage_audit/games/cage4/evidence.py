"""What hand-written rules make of an agent's raw observation."""

import numpy as np

from cage_audit.games.cage4.engine.actions import aims_at_host, target_of, verb_of
from cage_audit.games.cage4.engine.layout import (
    BLUE_AGENTS,
    HOSTS,
    NOBODY,
    SLOTS,
    is_router,
    zones_of,
)
from cage_audit.games.cage4.engine.state import SAW_FILE, SAW_NEW_DECOY, World
from cage_audit.jit import inlined

# Agent a's subnets are neighbours in simulator order, and hold FIRST_HOST[a] to END_HOST[a].
_ZONES_OF = [zones_of(agent) for agent in range(BLUE_AGENTS)]
FIRST_HOST = np.array([zones.min() * SLOTS for zones in _ZONES_OF])
END_HOST = np.array([(zones.max() + 1) * SLOTS for zones in _ZONES_OF])


@inlined
def is_owned(world: World, host: int) -> bool:
    """Of a host in an agent's subnets: whether rules look after it."""
    return world.exists[host] != 0 and not is_router(host)


@inlined
def host_of(action: int) -> int:
    return target_of(action) if aims_at_host(verb_of(action)) else NOBODY


@inlined
def is_confirmed(world: World, host: int) -> bool:
    """Whether the host's entry holds a dense file."""
    return world.seen[host] & SAW_FILE != 0


@inlined
def raises_alert(world: World, host: int, echo: int) -> bool:
    """Any entry does, except an unconfirmed one for `echo`, the host of the agent's last action."""
    return world.seen[host] != 0 and (host != echo or is_confirmed(world, host))


@inlined
def arrival(world: World, agent: int, host: int) -> int:
    """A number above 0 that sorts entries by step, then by their place in the observation.

    CybORG lists the result of the agent's own action first, and the agent's home last.
    """
    if world.seen[host] & (SAW_FILE | SAW_NEW_DECOY):
        place = 0
    else:
        place = HOSTS if host == world.blue[agent].home else host
    return world.step * (HOSTS + 1) + place
