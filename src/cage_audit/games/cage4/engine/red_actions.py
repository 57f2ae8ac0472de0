"""What each of red's actions does, and what its agent learns from it."""

import numpy as np

from cage_audit.games.cage4.engine.actions import Verb, target_of, verb_of
from cage_audit.games.cage4.engine.adversaries import Foothold
from cage_audit.games.cage4.engine.exploits import exploit_bit, exploit_host, scan_ports
from cage_audit.games.cage4.engine.hosts import (
    close_gap,
    index_of_pid,
    index_of_program,
    is_decoy,
    note_deed,
    processes_of,
    services_of,
)
from cage_audit.games.cage4.engine.knowledge import (
    advance,
    give_up_on,
    learn_host,
    learn_name,
    learn_session,
    mark_swept,
)
from cage_audit.games.cage4.engine.layout import (
    ATTACKER,
    FIRST_SERVER,
    NOBODY,
    SLOTS,
    SUBNETS,
    UPLINK,
    Subnet,
    router_of,
    subnet_of,
)
from cage_audit.games.cage4.engine.sessions import (
    acting_session,
    close_session,
    root_session,
    sessions_of,
    update_access,
)
from cage_audit.games.cage4.engine.state import PORT, SAW_ROOT_FILE, Deed, Program, Red, World
from cage_audit.jit import compiled
from cage_audit.jit.pcg import below, uniform
from cage_audit.jit.records import Record

RELIABILITY_LOSS = 20

# Each subnet's first server knows its neighbours', with the contractor in the internet's place.
_PARENT = np.where(UPLINK == Subnet.INTERNET, Subnet.CONTRACTOR_NETWORK, UPLINK)
_IS_PARENT = _PARENT[:, None] == np.arange(SUBNETS)
SERVER_LINKS = (_IS_PARENT | _IS_PARENT.T) & ~np.eye(SUBNETS, dtype=bool)


@compiled
def run_red_action(world: World, agent: int) -> bool:
    """Whether it worked."""
    red = world.red[agent]
    verb, target = verb_of(red.executed), target_of(red.executed)
    acting = acting_session(red)  # blue may have closed it earlier in this step
    red.exploit = NOBODY
    if verb == Verb.PRIVILEGE_ESCALATE:
        return escalate(world, red, acting, target)
    if verb == Verb.DEGRADE_SERVICES:
        return degrade_services(world, red, target)
    if acting == NOBODY:
        return False
    if verb == Verb.IMPACT:
        return impact(world, red, target)
    if verb == Verb.WITHDRAW:
        return withdraw(world, agent, red.sessions[acting], target)
    if verb == Verb.DISCOVER_REMOTE_SYSTEMS:
        sweep(world, red, target)
    elif verb == Verb.DISCOVER_DECEPTION:
        discover_deception(world, red, target)
    elif not _can_attack(world, red.sessions[acting], target):
        return False
    elif verb == Verb.EXPLOIT_REMOTE_SERVICE:
        return exploit(world, agent, acting, target)
    else:
        stealthy, rates = verb == Verb.STEALTH_SERVICE_DISCOVERY, world.rules.rates
        rate = rates.stealth_detection if stealthy else rates.aggressive_detection
        red.scans[acting].ports[target] = scan_ports(world, red.sessions[acting].host, target, rate)
        advance(red, target, Foothold.K, Foothold.S)
    return True


@compiled
def _can_attack(world: World, session: Record, target: int) -> bool:
    return session.can_attack and not world.blocked[subnet_of(session.host), subnet_of(target)]


@compiled
def sweep(world: World, red: Red, subnet: int) -> None:
    """Hosts that the sweep itself finds are not marked as swept."""
    for host in range(router_of(subnet) + 1, router_of(subnet) + SLOTS):
        if world.exists[host]:
            mark_swept(red, host)
            learn_host(red, host)


@compiled
def discover_deception(world: World, red: Red, target: int) -> None:
    """CybORG's red files its findings under the host's name and seeks them by address, so it
    never acts on them. All it gains is the name."""
    rates, shunned, red.doubted_count = world.rules.rates, 0, 0
    for process in processes_of(world, target):
        decoy = is_decoy(process.program)
        spotted = uniform(world.stream) <= rates.decoy_spotting and decoy
        if spotted or (uniform(world.stream) <= rates.false_decoy and not decoy):
            red.knows_name[target] = True
            red.doubted[red.doubted_count] = process.pid
            red.doubted_count += 1
            shunned |= exploit_bit(PORT[process.program])
    if not world.rules.faults.red_ignores_decoys:
        red.shunned[target] = shunned


@compiled
def exploit(world: World, agent: int, acting: int, target: int) -> bool:
    red = world.red[agent]
    if not exploit_host(world, agent, acting, target):
        return False
    learn_name(red, target)
    learn_host(red, red.sessions[acting].host)
    if ATTACKER[subnet_of(target)] == agent:
        advance(red, target, Foothold.S, Foothold.U)
    else:
        give_up_on(red, target)
    return True


@compiled
def escalate(world: World, red: Red, acting: int, host: int) -> bool:
    """Make one of the agent's sessions on the host root, then look for neighbouring servers."""
    chosen = root_session(red, host)
    if chosen == NOBODY:
        count = 0
        for index in range(red.session_count):
            if red.sessions[index].host == host:
                world.options[count] = index
                count += 1
        if count == 0:
            return False
        chosen = world.options[below(world.stream, count)]
        if acting == NOBODY or not red.sessions[acting].can_attack:
            return False
        red.sessions[chosen].is_root = True
        world.hosts[host].files |= SAW_ROOT_FILE
        update_access(world, host)
        note_deed(world, Deed.ESCALATION, host, red.sessions[chosen].pid)
    learn_session(red, red.sessions[chosen])
    advance(red, host, Foothold.U, Foothold.R)
    if acting != NOBODY and host % SLOTS == FIRST_SERVER:
        for subnet in range(SUBNETS):
            if SERVER_LINKS[subnet_of(host), subnet]:
                learn_name(red, router_of(subnet) + FIRST_SERVER)
    return True


@compiled
def degrade_services(world: World, red: Red, host: int) -> bool:
    if root_session(red, host) == NOBODY:
        return False
    for service in services_of(world, host):
        service.reliability = max(0, service.reliability - RELIABILITY_LOSS)
    return True


@compiled
def impact(world: World, red: Red, host: int) -> bool:
    """Stop the host's operational service, if it runs one."""
    program = Program.OT_SERVICE
    service = index_of_program(services_of(world, host), program)
    if service == NOBODY or root_session(red, host) == NOBODY:
        return False
    machine, processes = world.hosts[host], processes_of(world, host)
    stopped = machine.services[service]
    note_deed(world, Deed.IMPACT, host, stopped.pid).reliability = stopped.reliability
    machine.service_count = close_gap(services_of(world, host), service)
    machine.process_count = close_gap(processes, index_of_program(processes, program))
    return True


@compiled
def withdraw(world: World, agent: int, acting: Record, host: int) -> bool:
    """Close the agent's sessions on a host: those with a parent, the rest, then the acting one.

    Session 0 goes only if it is acting. Any other acting session is listed twice, so the action
    closes it in its first turn, and then fails.
    """
    red, count = world.red[agent], 0
    for has_parent in (True, False):
        for session in sessions_of(red):
            is_listed = (session.parent != NOBODY) == has_parent and session.id != 0
            if session.host == host and is_listed:
                world.options[count] = session.id
                count += 1
    if acting.host == host:
        world.options[count] = acting.id
        count += 1
    for leaving in world.options[:count]:
        if acting_session(red) == NOBODY:
            return False
        index = 0
        while red.sessions[index].id != leaving:
            index += 1
        processes = processes_of(world, host)
        shell = index_of_pid(processes, red.sessions[index].pid)
        world.hosts[host].process_count = close_gap(processes, shell)
        close_session(world, agent, index)
    return count > 0
