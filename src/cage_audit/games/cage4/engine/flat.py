"""The numbering of actions and observations in CybORG's `BlueFlatWrapper`."""

import numpy as np
from numpy.typing import NDArray

from cage_audit.games.cage4.engine.actions import (
    MONITOR,
    SLEEP,
    Verb,
    action_of,
    aims_at_host,
    firewall_action,
    target_of,
    verb_of,
)
from cage_audit.games.cage4.engine.layout import (
    BLUE_AGENTS,
    PHASES,
    SORTED_SLOTS,
    SORTED_SUBNETS,
    SUBNETS,
    ZONE_HOSTS,
    ZONES,
    router_of,
    zones_of,
)
from cage_audit.games.cage4.engine.mission import POLICY_ALLOWS
from cage_audit.games.cage4.engine.state import SAW_CONNECTION, SAW_PROCESS, World
from cage_audit.games.cage4.spec import ACTION_COUNTS, MESSAGE_BITS, OBSERVATION_SIZES, ZONE_BLOCK
from cage_audit.jit import compiled, inlined, kernel
from cage_audit.jit.hints import copy_bytes, flattened


def _actions_of(agent: int) -> list[int]:
    zones = zones_of(agent)

    def on_hosts(verb: Verb) -> list[int]:
        return [action_of(verb, router_of(zone) + slot) for zone in zones for slot in SORTED_SLOTS]

    def on_links(verb: Verb) -> list[int]:
        return [firewall_action(verb, s, z) for z in zones for s in SORTED_SUBNETS if s != z]

    return [
        *on_hosts(Verb.ANALYSE),
        MONITOR,
        *on_hosts(Verb.REMOVE),
        *on_hosts(Verb.RESTORE),
        SLEEP,
        *on_links(Verb.ALLOW_TRAFFIC_ZONE),
        *on_links(Verb.BLOCK_TRAFFIC_ZONE),
        *on_hosts(Verb.DEPLOY_DECOY),
    ]


_ACTIONS = [_actions_of(agent) for agent in range(BLUE_AGENTS)]
MAX_ACTIONS = int(ACTION_COUNTS.max())
FLAT_ACTIONS = np.array([a + [SLEEP] * (MAX_ACTIONS - len(a)) for a in _ACTIONS], np.int16)
SLEEP_INDEX = np.array([actions.index(SLEEP) for actions in _ACTIONS])

# Where each part of a zone's block begins.
IDENTITY, BLOCKED, FORBIDDEN, PROCESSES = (part * SUBNETS for part in range(4))
CONNECTIONS = PROCESSES + ZONE_HOSTS
MAX_OBSERVATION = int(OBSERVATION_SIZES.max())


@inlined
def is_available(world: World, action: int) -> bool:
    return not aims_at_host(verb_of(action)) or world.exists[target_of(action)]


@inlined
def action_at(world: World, agent: int, index: int) -> int:
    """An index that names a host which this network lacks means Sleep."""
    action = FLAT_ACTIONS[agent, index]
    return action if is_available(world, action) else SLEEP


@kernel
def translate(worlds: NDArray, indices: NDArray, actions: NDArray) -> bool:
    """Turn flat indices into actions. False if one is out of range."""
    for index in range(len(worlds)):
        for agent in range(BLUE_AGENTS):
            if not 0 <= indices[index, agent] < ACTION_COUNTS[agent]:
                return False
            actions[index, agent] = action_at(worlds[index], agent, indices[index, agent])
    return True


@kernel
def fill_masks(worlds: NDArray, masks: NDArray) -> None:
    for index in range(len(worlds)):
        for agent in range(BLUE_AGENTS):
            for flat in range(ACTION_COUNTS[agent]):
                masks[index, agent, flat] = is_available(worlds[index], FLAT_ACTIONS[agent, flat])


def _unchanging(phase: int) -> NDArray[np.int8]:
    """What each agent sees all through a phase."""
    seen = np.zeros((BLUE_AGENTS, MAX_OBSERVATION), np.int8)
    seen[:, 0] = phase
    for zone, start in zip(ZONES, _ZONE_STARTS, strict=True):
        block = seen.ravel()[start:]
        block[IDENTITY:][:SUBNETS] = zone == SORTED_SUBNETS
        block[FORBIDDEN:][:SUBNETS] = np.logical_not(POLICY_ALLOWS[phase, zone, SORTED_SUBNETS])
    return seen.ravel()


# Places in a world's observations, taken as one row.
_ZONE_STARTS = np.array(
    [
        agent * MAX_OBSERVATION + 1 + number * ZONE_BLOCK
        for agent in range(BLUE_AGENTS)
        for number in range(len(zones_of(agent)))
    ]
)
_MESSAGE_ENDS = np.arange(BLUE_AGENTS) * MAX_OBSERVATION + OBSERVATION_SIZES
_UNCHANGING = np.array([_unchanging(phase) for phase in range(PHASES)])
_BITS = np.unpackbits(np.arange(2**MESSAGE_BITS, dtype=np.uint8)[:, None], axis=1)
_ROW = BLUE_AGENTS * MAX_OBSERVATION


@kernel
def fill_observations(worlds: NDArray, observations: NDArray) -> None:
    for index in range(len(worlds)):
        observe(worlds[index], flattened(observations[index]))


@compiled
def observe(world: World, row: NDArray) -> None:
    """Into `row`, which holds each agent's padded observation in turn."""
    copy_bytes(row, _UNCHANGING[world.phase], _ROW)
    for number in range(len(ZONES)):
        zone, block = ZONES[number], row[_ZONE_STARTS[number] :]
        for place in range(SUBNETS):
            block[BLOCKED + place] = world.blocked[SORTED_SUBNETS[place], zone]
        seen_in_zone = world.seen[router_of(zone) :]
        for place in range(ZONE_HOSTS):
            seen = seen_in_zone[SORTED_SLOTS[place]]
            block[PROCESSES + place] = seen & SAW_PROCESS != 0
            block[CONNECTIONS + place] = seen & SAW_CONNECTION != 0
    for sender in range(BLUE_AGENTS):
        message = world.blue[sender].message
        if message:
            for agent in range(BLUE_AGENTS):
                if agent != sender:
                    from_end = (BLUE_AGENTS - 1 - sender + (agent < sender)) * MESSAGE_BITS
                    copy_bytes(row[_MESSAGE_ENDS[agent] - from_end :], _BITS[message], MESSAGE_BITS)
