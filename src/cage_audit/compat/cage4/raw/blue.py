"""Blue's raw observation: the result of its own action, then what its Monitor picked up."""

from typing import Any

import numpy as np

from cage_audit.compat.cage4 import actions
from cage_audit.compat.cage4.raw.addresses import addresses_of
from cage_audit.compat.cage4.raw.hosts import (
    FIRST_USERNAME,
    OWNER,
    PROGRAMS,
    SERVICE_NAMES,
    files_on,
)
from cage_audit.compat.cage4.raw.true_state import (
    Entry,
    file_entry,
    latest_of,
    system_entry,
    true_state,
)
from cage_audit.compat.enums import TernaryEnum
from cage_audit.games.cage4.engine.actions import TARGETS, VERB_NAMES, Verb, aims_at_host
from cage_audit.games.cage4.engine.layout import (
    AGENT_NAMES,
    HOST_NAMES,
    NOBODY,
    SUBNET_NAMES,
    SUBNETS,
)
from cage_audit.games.cage4.engine.state import SAW_FILE, SAW_NEW_DECOY, World

_OWNER = OWNER.tolist()
_INVENTORY = dict.fromkeys(("Interfaces", "System info", "User info"), "All")
_UNKNOWN, _IN_PROGRESS = TernaryEnum.UNKNOWN, TernaryEnum.IN_PROGRESS
_SLEEP, _ANALYSE, _DEPLOY_DECOY = Verb.SLEEP.value, Verb.ANALYSE.value, Verb.DEPLOY_DECOY.value
_OUTCOMES = TernaryEnum.FALSE, TernaryEnum.TRUE


def raw_observation(world: World, agent: int) -> Entry:
    """What `CybORG.get_observation` gives under a blue wrapper, when first read after a step."""
    blue = world["blue"]
    action = _action(agent, int(blue["executed"][agent]), int(blue["sent"][agent]))
    is_first = world["step"] == 0
    observation = (
        _inventory(world, agent) if is_first else observations_of(world, {agent: action})[agent]
    )
    if not is_first:
        others = np.delete(blue["message"], agent)[:, None]
        observation["message"] = list(np.unpackbits(others, axis=1).astype(bool))
    return observation


def _inventory(world: World, agent: int) -> Entry:
    parts = _INVENTORY | {"Sessions": AGENT_NAMES[agent]}
    return true_state(world, {HOST_NAMES[h]: parts for h in np.flatnonzero(agent == OWNER)})


def observations_of(world: World, shown: dict[int, Any], addresses: Any = None) -> dict[int, Entry]:
    """After a step, with no messages. `shown` holds what each agent shows as its action."""
    blue = world["blue"]
    observations: dict[int, Entry] = {}
    waits, executed, worked = (blue[field].tolist() for field in ("wait", "executed", "worked"))
    for agent, action in shown.items():
        if waits[agent] > 0:
            observations[agent] = {"success": _IN_PROGRESS}
        else:
            result = observations[agent] = _result(world, agent, executed[agent], worked[agent])
            result["action"] = action
    addresses = addresses or addresses_of(world).hosts
    for host, (processes, local) in _events(world, addresses, shown):
        entry = observations[_OWNER[host]].setdefault(HOST_NAMES[host], {})
        entry["Processes"] = entry.get("Processes", []) + processes
        if local:
            ends = latest_of(local) if len(local) > 1 else local
            entry["Interface"] = [{"ip_address": addresses[end]} for end in ends]
        entry["System info"] = system_entry(world, host)
    return observations


def _result(world: World, agent: int, executed: int, worked: bool) -> Entry:
    verb, host = divmod(executed, TARGETS)
    if verb == _SLEEP:
        return {"success": _UNKNOWN}
    result: Entry = {"success": _OUTCOMES[worked]}
    if verb == _ANALYSE and world["seen"][host] & SAW_FILE:
        files = latest_of(files_on(world, host, before_step=world["step"] - 1))  # red acts later
        result[HOST_NAMES[host]] = {
            "Files": [file_entry(file) | {"Density": file.density} for file in files]
        }
    elif verb == _DEPLOY_DECOY and world["seen"][host] & SAW_NEW_DECOY:
        program = int(world["blue"]["decoy"][agent])
        result[HOST_NAMES[host]] = {"Processes": [_new_decoy(world, host, program)]}
    return result


def _new_decoy(world: World, host: int, program: Any) -> Entry:
    pid = next(pid for pid, runs, _ in world["hosts"]["services"][host].tolist() if runs == program)
    entry = {"PID": pid, "PPID": 1, "service_name": SERVICE_NAMES[program]}
    entry["username"] = FIRST_USERNAME
    if properties := PROGRAMS[program].properties:
        entry["Properties"] = list(properties)
    return entry


def _events(
    world: World, addresses: Any, agents: Any
) -> list[tuple[int, tuple[list[Entry], list[int]]]]:
    """By host, with each agent's home last: its events' entries, and their local ends' hosts."""
    connections = world["connections"][: world["connection_count"]].tolist()
    alerts = world["alerts"][: world["alert_count"]].tolist()
    events: dict[int, tuple[list[Entry], list[int]]] = {
        event[0]: ([], []) for event in connections + alerts if _OWNER[event[0]] in agents
    }
    for host, local, local_port, remote, remote_port, repeats in connections:
        for _ in range(repeats if host in events else 0):
            ends: Entry = {"local_port": local_port} if local_port else {}
            ends["remote_port"] = remote_port
            ends["local_address"], ends["remote_address"] = addresses[local], addresses[remote]
            events[host][0].append({"Connections": [ends]})
            events[host][1].append(local)
    for host, port, pid in alerts:
        if host in events and pid == NOBODY:
            ends = {"local_port": port, "local_address": addresses[host]}
            events[host][0].append({"Connections": [ends]})
            events[host][1].append(host)
        elif host in events:
            events[host][0].append({"PID": pid})
    homes = world["blue"]["home"].tolist()
    return sorted(events.items(), key=lambda item: (item[0] in homes, item[0]))


def _action(agent: int, executed: int, sent: int) -> Any:
    verb, target = divmod(executed, TARGETS)
    if verb == Verb.SLEEP:
        return actions.Sleep()
    if verb == Verb.INVALID:
        is_named = sent % TARGETS < len(HOST_NAMES)
        return actions.InvalidAction(_action(agent, sent, sent) if is_named else None)
    targets = [HOST_NAMES[target]] if aims_at_host(verb) else []
    if verb in (Verb.ALLOW_TRAFFIC_ZONE, Verb.BLOCK_TRAFFIC_ZONE):
        targets = [SUBNET_NAMES[subnet] for subnet in divmod(target, SUBNETS)]
    return getattr(actions, VERB_NAMES[verb])(0, AGENT_NAMES[agent], *targets)
