"""Blue's actions: how one is accepted, dropped or rejected, and what each does."""

import numpy as np

from cage_audit.games.cage4.engine.actions import (
    INVALID,
    Fate,
    Verb,
    aims_at_host,
    target_of,
    verb_of,
)
from cage_audit.games.cage4.engine.hosts import (
    boot_from_backup,
    close_gap,
    index_of_pid,
    listener_on,
    processes_of,
    register_service,
    services_of,
    spawn,
)
from cage_audit.games.cage4.engine.layout import (
    ATTACKER,
    HOSTS,
    NOBODY,
    SUBNETS,
    defender_of,
    subnet_of,
)
from cage_audit.games.cage4.engine.sessions import close_session
from cage_audit.games.cage4.engine.state import PORT, SAW_NEW_DECOY, Program, World
from cage_audit.jit import compiled
from cage_audit.jit.pcg import below
from cage_audit.jit.records import Record

RESTORE_CHARGE = 1  # CybORG's
DECOYS = np.array(
    [Program.DECOY_APACHE, Program.DECOY_TOMCAT, Program.DECOY_HARAKA, Program.DECOY_VSFTPD]
)


@compiled
def send(world: World, agent: int, action: int) -> None:
    """Hand an agent an action. CybORG charges for it here, whatever becomes of it."""
    blue, rules = world.blue[agent], world.rules
    blue.sent = action
    verb = verb_of(action)
    cost = rules.cost[verb]
    if blue.wait > 0:
        blue.fate = Fate.DROPPED
        if not rules.faults.dropped_actions_charged:
            cost = 0.0
    elif not is_valid(world, agent, action):
        blue.fate, blue.pending, blue.wait = Fate.INVALID, INVALID, 1
        if not rules.faults.invalid_actions_mispriced:
            cost = rules.cost[Verb.INVALID.value]
    else:
        blue.fate, blue.pending, blue.wait = Fate.ACCEPTED, action, rules.duration[verb]
    world.charge += cost


@compiled
def is_valid(world: World, agent: int, action: int) -> bool:
    """An action on a host is valid only if the agent defends that host."""
    if not aims_at_host(verb_of(action)):
        return True
    host = target_of(action)
    return host < HOSTS and world.exists[host] and defender_of(host) == agent


@compiled
def run_blue_action(world: World, blue: Record) -> None:
    """Monitor does what Sleep does, since every agent monitors at the end of every step."""
    verb, target = verb_of(blue.executed), target_of(blue.executed)
    blue.worked = verb != Verb.INVALID
    if verb == Verb.ANALYSE:
        analyse(world, target)
    elif verb == Verb.REMOVE:
        remove(world, target)
    elif verb == Verb.RESTORE:
        restore(world, target)
    elif verb == Verb.DEPLOY_DECOY:
        blue.decoy = deploy_decoy(world, target)
    elif verb == Verb.ALLOW_TRAFFIC_ZONE or verb == Verb.BLOCK_TRAFFIC_ZONE:
        link, blocks = divmod(target, SUBNETS), verb == Verb.BLOCK_TRAFFIC_ZONE
        blue.worked = world.blocked[link] != blocks
        world.blocked[link] = blocks


@compiled
def analyse(world: World, host: int) -> None:
    """Show the files that exploits and escalations have left since the last Restore."""
    world.seen[host] |= world.hosts[host].files


@compiled
def restore(world: World, host: int) -> None:
    """Close every red session, and wipe decoys, files and damage to services."""
    attacker = ATTACKER[subnet_of(host)]
    red = world.red[attacker]
    for index in range(red.session_count - 1, -1, -1):
        if red.sessions[index].host == host:
            close_session(world, attacker, index)
    boot_from_backup(world, host)
    world.hosts[host].restores += 1
    world.hosts[host].restored_at = world.history_count


@compiled
def remove(world: World, host: int) -> None:
    """Kill whatever now holds a pid that was ever reported on the host, unless it runs as root."""
    for suspect in world.suspects[: world.suspect_count]:
        if suspect.host == host:
            _kill(world, host, suspect.pid)


@compiled
def _kill(world: World, host: int, pid: int) -> None:
    process = index_of_pid(processes_of(world, host), pid)
    if process == NOBODY:
        return
    attacker = ATTACKER[subnet_of(host)]
    red = world.red[attacker]
    for index in range(red.session_count):
        if red.sessions[index].host == host and red.sessions[index].pid == pid:
            if red.sessions[index].is_root:
                return
            close_session(world, attacker, index)
            break
    world.hosts[host].process_count = close_gap(processes_of(world, host), process)
    for service in services_of(world, host):
        if service.pid == pid:  # a decoy that inherited the pid starts again
            service.pid = spawn(world, host, service.program)


@compiled
def deploy_decoy(world: World, host: int) -> int:
    """Start a decoy on a free port. vsftpd always fits: it checks port 21 and takes port 80."""
    count = 0
    for decoy in DECOYS:
        if decoy == Program.DECOY_VSFTPD or listener_on(world, host, PORT[decoy]) == NOBODY:
            world.options[count] = decoy
            count += 1
    decoy = world.options[below(world.stream, count)]
    register_service(world, host, decoy, spawn(world, host, decoy))
    world.seen[host] |= SAW_NEW_DECOY
    return decoy
