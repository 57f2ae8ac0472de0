"""What an H-MARL agent remembers about each host, and the inputs that it makes from that."""

from enum import IntEnum

import numpy as np

from cage_audit.games.cage4.engine.actions import Verb, target_of, verb_of
from cage_audit.games.cage4.engine.hosts import is_decoy, processes_of
from cage_audit.games.cage4.engine.layout import (
    FIRST_ZONE,
    HOSTS,
    NOBODY,
    SLOTS,
    SORTED_SLOTS,
    SORTED_SUBNETS,
    ZONE_HOSTS,
    defender_of,
    router_of,
    subnet_of,
    zones_of,
)
from cage_audit.games.cage4.engine.state import (
    FLAGS,
    PORT,
    SAW_CONNECTION,
    SAW_FILE,
    SAW_PROCESS,
    SAW_ROOT_FILE,
    World,
)
from cage_audit.games.cage4.engine.step import is_done
from cage_audit.jit import compiled
from cage_audit.jit.records import Record, record


class Mode(IntEnum):
    INVESTIGATE = 0
    RECOVER = 1


class Indicator(IntEnum):
    """An indicator of compromise. The networks read these numbers as they are."""

    NONE = 0
    ROOT_FILE = 1
    SHELL_FILE = 2
    TOUCHED_DECOY = 3


# [agent, mode]: the phase, then for each zone two alerts and an indicator, or the indicator alone.
INPUT_SIZES = 1 + np.outer(np.diff(FIRST_ZONE), [3 * ZONE_HOSTS, ZONE_HOSTS])
MAX_INPUTS = int(INPUT_SIZES.max())

MEMORY = record(
    ("alerts", "u1", HOSTS),  # every alert since the host's last Remove or Restore
    ("files", "i1", HOSTS),
    ("touched_decoy", FLAGS, HOSTS),
    ("to_report", FLAGS, HOSTS),  # other agents' hosts that touched a decoy here
    ("indicators", "i1", HOSTS),
    ("mode", "i1"),
    ("waits", "?"),  # the busy check has left only Sleep
    ("inputs", "f4", MAX_INPUTS),
)

# A message names a host: its subnet's place by name, counted from 1, then its own place.
_SUBNET_PLACE = np.argsort(SORTED_SUBNETS) + 1
_SLOT_PLACE = np.argsort(np.append(SORTED_SLOTS, 0))


@compiled
def next_message(memory: Record) -> int:
    for host in range(HOSTS):
        if memory.to_report[host]:
            memory.to_report[host] = False
            return _SUBNET_PLACE[subnet_of(host)] * ZONE_HOSTS + _SLOT_PLACE[host % SLOTS]
    return 0


@compiled
def observe(world: World, agent: int, memory: Record, is_busy: bool) -> None:
    for blue in world.blue:
        if 1 <= blue.message // ZONE_HOSTS <= len(SORTED_SUBNETS):  # a team-mate may send any byte
            subnet = SORTED_SUBNETS[blue.message // ZONE_HOSTS - 1]
            host = router_of(subnet) + SORTED_SLOTS[blue.message % ZONE_HOSTS]
            memory.touched_decoy[host] = True

    executed = world.blue[agent].executed
    recovered = verb_of(executed) == Verb.REMOVE or verb_of(executed) == Verb.RESTORE
    host = target_of(executed)
    alarmed = False
    for zone in zones_of(agent):
        # Forgetting waits for the host's own zone, so it wipes what an earlier zone just saw.
        if recovered and subnet_of(host) == zone:
            memory.alerts[host] = memory.files[host] = memory.touched_decoy[host] = 0
        alarmed |= _observe_zone(world, agent, memory, zone)

    memory.waits = is_busy
    if not memory.waits:
        memory.mode = Mode.RECOVER if alarmed else Mode.INVESTIGATE
        _fill_inputs(world, agent, memory)


@compiled
def _observe_zone(world: World, agent: int, memory: Record, zone: int) -> bool:
    """Whether the zone shows an indicator. Decoys are read only up to the first guilty host."""
    alarmed = found_guilty = False
    for slot in SORTED_SLOTS:
        host = router_of(zone) + slot
        seen = world.seen[host]
        memory.alerts[host] |= seen
        if seen & SAW_FILE:
            is_root = seen & SAW_ROOT_FILE
            memory.files[host] = Indicator.ROOT_FILE if is_root else Indicator.SHELL_FILE
        indicator = memory.files[host]
        if not found_guilty:
            # Once the end is signalled, the released wrapper has no agents left to look through.
            if seen & SAW_CONNECTION and not is_done(world):
                _trace_decoy_visitors(world, agent, memory, host)
            found_guilty = memory.touched_decoy[host] != 0
            if found_guilty and indicator == Indicator.NONE:
                indicator = Indicator.TOUCHED_DECOY.value
        memory.indicators[host] = indicator
        alarmed |= indicator != Indicator.NONE
    return alarmed


@compiled
def _trace_decoy_visitors(world: World, agent: int, memory: Record, host: int) -> None:
    for event in world.connections[: world.connection_count]:
        if event.seen_on == host:
            for process in processes_of(world, host):
                if is_decoy(process.program) and PORT[process.program] == event.local_port:
                    if defender_of(event.remote_host) == agent:
                        memory.touched_decoy[event.remote_host] = True
                    elif defender_of(event.remote_host) != NOBODY:
                        memory.to_report[event.remote_host] = True


@compiled
def _fill_inputs(world: World, agent: int, memory: Record) -> None:
    memory.inputs[0] = world.phase
    rest = memory.inputs[1:]
    for zone in zones_of(agent):
        if memory.mode == Mode.INVESTIGATE:
            for place in range(ZONE_HOSTS):
                alerts = memory.alerts[router_of(zone) + SORTED_SLOTS[place]]
                rest[place] = alerts & SAW_PROCESS != 0
                rest[ZONE_HOSTS + place] = alerts & SAW_CONNECTION != 0
            rest = rest[2 * ZONE_HOSTS :]
        for place in range(ZONE_HOSTS):
            rest[place] = memory.indicators[router_of(zone) + SORTED_SLOTS[place]]
        rest = rest[ZONE_HOSTS:]
