"""Processes and ports. Only decoys and red's shells are listed: the rest never change."""

from cage_audit.games.cage2.engine.state import (
    EPHEMERAL_PORTS,
    PIDS,
    ROOT_SHELL,
    USER_SHELL,
    Rules,
    World,
    has,
)
from cage_audit.games.cage2.spec import NOBODY, Access
from cage_audit.jit import compiled, inlined
from cage_audit.jit.mersenne import below
from cage_audit.jit.records import Record


@compiled
def find_process(world: World, host: int, pid: int) -> int:
    for index in range(world.process_count):
        if world.processes[index].pid == pid and world.processes[index].host == host:
            return index
    return NOBODY


@inlined
def _is_taken(world: World, rules: Rules, host: int, pid: int) -> bool:
    facts, state = rules.hosts[host], world.hosts[host]
    if pid <= facts.highest_pid and not (pid == facts.service_pid and state.is_down):
        for taken in rules.image_pids[facts.first_pid : facts.first_pid + facts.pid_count]:
            if taken == pid:
                return True
    for taken in state.agent_pids:
        if taken == pid:
            return True
    return find_process(world, host, pid) != NOBODY


@compiled
def free_pid(world: World, rules: Rules, host: int) -> int:
    pid = 0
    while pid == 0 or _is_taken(world, rules, host, pid):
        pid = below(world.stream, PIDS)
    return pid


@compiled
def spawn(world: World, rules: Rules, host: int, program: int) -> int:
    """Start a process, and return its pid."""
    pid = free_pid(world, rules, host)
    process = world.processes[world.process_count]
    process.pid, process.host, process.program = pid, host, program
    world.process_count += 1
    return pid


@compiled
def kill(world: World, index: int) -> None:
    world.process_count -= 1
    for later in range(index, world.process_count):
        world.processes[later] = world.processes[later + 1]


@inlined
def _least_access(world: World, rules: Rules, host: int) -> int:
    """Red's first session cannot be closed."""
    return Access.ROOT.value if host == rules.home else Access.NONE.value


@compiled
def access_on(world: World, rules: Rules, host: int) -> int:
    """The most that red's shells give it."""
    access = _least_access(world, rules, host)
    for process in world.processes[: world.process_count]:
        if process.host == host and process.program == ROOT_SHELL:
            access = Access.ROOT.value
        elif process.host == host and process.program == USER_SHELL:
            access = max(access, Access.USER.value)
    return access


@inlined
def access_loss(world: World, rules: Rules, host: int) -> int:
    least = Access.ROOT.value if rules.free_user_shells else Access.USER.value
    return rules.hosts[host].access_cost * (world.access[host] >= least)


@inlined
def set_access(world: World, rules: Rules, host: int, access: int) -> None:
    world.access_loss -= access_loss(world, rules, host)
    world.access[host] = access
    world.access_loss += access_loss(world, rules, host)
    world.held = world.held & ~(1 << host) | (access != Access.NONE) << host


@inlined
def set_service(world: World, rules: Rules, host: int, is_down: bool) -> None:
    if world.hosts[host].is_down != is_down:
        world.hosts[host].is_down, change = is_down, 1 if is_down else -1
        world.services_down += change
        world.impact_loss += change * rules.hosts[host].impact_cost


@inlined
def open_ports(world: World, rules: Rules, host: int) -> int:
    return rules.hosts[host].ports | world.hosts[host].decoy_ports


@compiled
def take_ephemeral_ports(world: World, host: int, count: int, alert: Record, row: int) -> None:
    """Draw a port for each connection. One that the host has used is drawn again, but only once."""
    used = world.ports_used[host]
    for _ in range(count):
        port = below(world.stream, EPHEMERAL_PORTS)
        if has(used[port >> 3], port & 7):
            port = below(world.stream, EPHEMERAL_PORTS)
        used[port >> 3] |= 1 << (port & 7)
        world.ports_drawn[row, alert.drawn] = port
        alert.drawn += 1
    world.hosts[host].has_used_ports = True


@compiled
def boot(world: World, rules: Rules, host: int) -> None:
    """Bring a host back to its image, at the start or in a Restore."""
    kept = 0
    for index in range(world.process_count):
        world.processes[kept] = world.processes[index]
        kept += world.processes[index].host != host
    world.process_count = kept
    set_access(world, rules, host, _least_access(world, rules, host))
    set_service(world, rules, host, False)
    state = world.hosts[host]
    state.service_pids[:] = 0
    state.decoy_ports, state.has_malware = 0, False
    if state.has_used_ports:
        world.ports_used[host][:] = 0
        state.has_used_ports = False
