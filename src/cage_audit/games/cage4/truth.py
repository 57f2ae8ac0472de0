"""What CybORG hides from a defender: as numbers for a critic, and as text for a person."""

import numpy as np
from numpy.typing import NDArray

from cage_audit.games.cage4.engine.actions import SLEEP, describe
from cage_audit.games.cage4.engine.hosts import services_of
from cage_audit.games.cage4.engine.layout import (
    BLUE_AGENTS,
    FIRST_SERVER,
    FIRST_USER,
    HOST_NAMES,
    HOSTS,
    SLOTS,
    SUBNET_NAMES,
    SUBNETS,
)
from cage_audit.games.cage4.engine.state import Program
from cage_audit.games.cage4.memory import MOST
from cage_audit.jit import kernel
from cage_audit.jit.records import Record

STATE_LABELS = (
    "phase",
    "elapsed",
    *(f"busy blue_agent_{agent}" for agent in range(BLUE_AGENTS)),
    *(f"blocked {source} {target}" for source in SUBNET_NAMES for target in SUBNET_NAMES),
    *(f"{what} {h}" for what in ("present", "access", "damage", "decoys") for h in HOST_NAMES),
)
_LINKS_START = 2 + BLUE_AGENTS
_HOSTS_START = _LINKS_START + SUBNETS * SUBNETS


def state_of(worlds: NDArray) -> NDArray[np.int8]:
    """[world, feature], as `STATE_LABELS` names them."""
    states = np.zeros((len(worlds), len(STATE_LABELS)), np.int8)
    _fill_states(worlds, states)
    return states


@kernel
def _fill_states(worlds: NDArray, states: NDArray) -> None:
    for index in range(len(worlds)):
        world, state = worlds[index], states[index]
        state[0], state[1] = world.phase, min(world.step * (MOST + 1) // world.steps, MOST)
        for agent in range(BLUE_AGENTS):
            state[2 + agent] = min(world.blue[agent].wait, MOST)
        for link in range(SUBNETS * SUBNETS):
            state[_LINKS_START + link] = world.blocked[link // SUBNETS, link % SUBNETS]
        for host in range(HOSTS):
            if world.exists[host]:
                reliability, decoys = 100, 0
                for service in services_of(world, host):
                    reliability = min(reliability, service.reliability)
                    decoys += service.program >= Program.DECOY_APACHE
                facts = state[_HOSTS_START + host :: HOSTS]
                facts[0], facts[1] = 1, world.access[host]
                facts[2], facts[3] = (100 - reliability) // 20, decoys


def describe_world(world: Record) -> str:
    """A line for each subnet, then the actions that have just run."""
    marks = np.where(world["exists"], np.array(list(".uR"))[world["access"]], " ")
    lines = [
        f"Step {world['step']}, phase {world['phase']}, reward {world['reward']:g}",
        f"{'. clean, u user, R root':26} servers users",
    ]
    for subnet, name in enumerate(SUBNET_NAMES[:-1]):
        zone = "".join(marks[subnet * SLOTS :][:SLOTS])
        blocked = [SUBNET_NAMES[each] for each in np.flatnonzero(world["blocked"][:, subnet])]
        blocks = f" blocks {', '.join(blocked)}" if blocked else ""
        lines.append(f"{name:26} {zone[FIRST_SERVER:]}  {zone[FIRST_USER:FIRST_SERVER]}{blocks}")
    for side in ("blue", "red"):
        for agent, action in enumerate(world[side]["executed"]):
            if action != SLEEP:
                lines.append(f"{side}_agent_{agent}: {describe(action)}")
    return "\n".join(line.rstrip() for line in lines)
