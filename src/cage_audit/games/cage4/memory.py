"""What an agent can remember. The flat observation shows each alert for one step, and no files.

All of it follows from the agent's own actions and its raw observations, so it is fair.
"""

from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from cage_audit.games.cage4.engine.actions import Verb, target_of, verb_of
from cage_audit.games.cage4.engine.layout import (
    BLUE_AGENTS,
    SORTED_SLOTS,
    ZONE_HOSTS,
    router_of,
    zones_of,
)
from cage_audit.games.cage4.engine.state import (
    SAW_CONNECTION,
    SAW_PROCESS,
    SAW_ROOT_FILE,
    SAW_SHELL_FILE,
    World,
)
from cage_audit.jit import inlined, kernel

MOST = 7  # counts stop here, so that a network can take them as they are


class Own(IntEnum):
    BUSY = 0  # steps until the agent's action runs
    ELAPSED = 1  # eighths of the episode


class Recalled(IntEnum):
    """For each host. A Restore clears all but the first."""

    PRESENT = 0  # this network has the host
    PROCESS_ALERTS = 1  # since the last Remove, which kills each process that was reported
    CONNECTION_ALERTS = 2
    UNCHECKED_ALERTS = 3  # steps with either alert since the last Analyse
    FILES = 4  # the last Analyse found 0 nothing, 1 an exploit's file, 2 an escalation's
    DECOYS = 5
    AGE = 6  # the steps since its last Analyse or Restore, as their number of binary digits


OWN, ZONE_MEMORY = len(Own), len(Recalled) * ZONE_HOSTS
PLANES, MAX_ZONES = len(Recalled), 3
_AGE_DIGITS = np.array([age.bit_length() for age in range(2 ** (MOST - 1) + 1)], np.int8)
MEMORY = np.dtype(
    [
        ("own", "i1", OWN),
        ("zones", "i1", (MAX_ZONES, PLANES, ZONE_HOSTS)),
        ("ages", "u1", (MAX_ZONES, ZONE_HOSTS)),
    ]
)


@kernel
def remember(worlds: NDArray, memories: NDArray) -> None:
    """Take in one step, or a reset. `memories` is [world, agent], and zeroed at a reset."""
    for index in range(len(worlds)):
        world = worlds[index]
        for agent in range(BLUE_AGENTS):
            memory = memories[index, agent]
            memory.own[Own.BUSY.value] = min(world.blue[agent].wait, MOST)
            memory.own[Own.ELAPSED.value] = min(world.step * (MOST + 1) // world.steps, MOST)
            for number, zone in enumerate(zones_of(agent)):
                _recall_zone(world, agent, zone, memory.zones[number], memory.ages[number])


@inlined
def _recall_zone(world: World, agent: int, zone: int, planes: NDArray, ages: NDArray) -> None:
    done = world.blue[agent].executed
    for place in range(ZONE_HOSTS):
        host = router_of(zone) + SORTED_SLOTS[place]
        if not world.exists[host]:
            continue
        planes[Recalled.PRESENT.value, place] = 1
        if world.step == 0:
            continue
        seen = world.seen[host]
        ages[place] = min(ages[place] + 1, len(_AGE_DIGITS) - 1)
        if target_of(done) == host:
            if verb_of(done) == Verb.RESTORE:
                planes[Recalled.PROCESS_ALERTS.value :, place] = ages[place] = 0
            elif verb_of(done) == Verb.REMOVE:
                planes[Recalled.PROCESS_ALERTS.value, place] = 0
            elif verb_of(done) == Verb.ANALYSE:
                planes[Recalled.UNCHECKED_ALERTS.value, place] = ages[place] = 0
                found = 2 if seen & SAW_ROOT_FILE else 1 if seen & SAW_SHELL_FILE else 0
                planes[Recalled.FILES.value, place] = found
            elif verb_of(done) == Verb.DEPLOY_DECOY:
                _count(planes, Recalled.DECOYS.value, place)
        # Blue acts first, so this step's alerts come after its action.
        if seen & (SAW_PROCESS | SAW_CONNECTION):
            _count(planes, Recalled.UNCHECKED_ALERTS.value, place)
            if seen & SAW_PROCESS:
                _count(planes, Recalled.PROCESS_ALERTS.value, place)
            if seen & SAW_CONNECTION:
                _count(planes, Recalled.CONNECTION_ALERTS.value, place)
        planes[Recalled.AGE.value, place] = _AGE_DIGITS[ages[place]]


@inlined
def _count(planes: NDArray, plane: int, place: int) -> None:
    planes[plane, place] = min(planes[plane, place] + 1, MOST)
