"""A host's processes, services and ports, and the events that blue's Monitor picks up."""

from cage_audit.games.cage4.engine.layout import NOBODY, defender_of, subnet_of
from cage_audit.games.cage4.engine.state import (
    EPHEMERAL_PORTS,
    FIRST_EPHEMERAL_PORT,
    OVERFLOW,
    PORT,
    SAW_CONNECTION,
    SAW_PROCESS,
    Program,
    World,
)
from cage_audit.jit import compiled, inlined, view
from cage_audit.jit.hints import prefetch
from cage_audit.jit.pcg import below
from cage_audit.jit.records import Record


@view
def processes_of(world: World, host: int) -> Record:
    return world.processes[host, : world.hosts[host].process_count]


@view
def services_of(world: World, host: int) -> Record:
    return world.hosts[host].services[: world.hosts[host].service_count]


@inlined
def is_decoy(program: int) -> bool:
    return Program.DECOY_APACHE <= program <= Program.DECOY_VSFTPD


@compiled
def add_process(world: World, host: int, program: int, pid: int) -> None:
    machine = world.hosts[host]
    if machine.process_count == world.processes.shape[1]:
        raise OverflowError(OVERFLOW)
    process = world.processes[host, machine.process_count]
    process.pid, process.program = pid, program
    machine.process_count += 1


@compiled
def spawn(world: World, host: int, program: int) -> int:
    """Start a process with a pid a little above the host's highest."""
    highest = 0
    for process in processes_of(world, host):
        highest = max(highest, process.pid)
    pid = highest + 1 + below(world.stream, 9)
    add_process(world, host, program, pid)
    return pid


@compiled
def index_of_pid(entries: Record, pid: int) -> int:
    for index in range(len(entries)):
        if entries[index].pid == pid:
            return index
    return NOBODY


@compiled
def index_of_program(entries: Record, program: int) -> int:
    for index in range(len(entries)):
        if entries[index].program == program:
            return index
    return NOBODY


@compiled
def close_gap(entries: Record, index: int) -> int:
    """Delete one entry of a list, keeping the others' order. Returns the new count."""
    for later in range(index + 1, len(entries)):
        entries[later - 1] = entries[later]
    return len(entries) - 1


@compiled
def listener_on(world: World, host: int, port: int) -> int:
    """The first program that listens on `port`, if any."""
    for process in processes_of(world, host):
        if PORT[process.program] == port:
            return process.program
    return NOBODY


@compiled
def register_service(world: World, host: int, program: int, pid: int) -> None:
    """Offer a service to the host's user. It replaces an earlier one of the same program."""
    machine = world.hosts[host]
    index = index_of_program(services_of(world, host), program)
    if index == NOBODY:
        index = machine.service_count
        machine.service_count += 1
    service = machine.services[index]
    service.pid, service.program, service.reliability = pid, program, 100


@compiled
def take_backup(world: World, host: int) -> None:
    machine = world.hosts[host]
    machine.backup_count = machine.process_count
    for index in range(machine.process_count):
        saved, process = machine.backup[index], world.processes[host, index]
        saved.pid, saved.program = process.pid, process.program


@compiled
def boot_from_backup(world: World, host: int) -> None:
    machine = world.hosts[host]
    machine.process_count = machine.service_count = machine.files = 0
    world.ports_used[host] = 0
    for process in machine.backup[: machine.backup_count]:
        add_process(world, host, process.program, process.pid)
        if process.program != Program.SHELL:
            register_service(world, host, process.program, process.pid)


@inlined
def ephemeral_port(world: World, host: int) -> int:
    return claim_port(world, host, draw_port(world, host))


@inlined
def draw_port(world: World, host: int) -> int:
    port = below(world.stream, EPHEMERAL_PORTS)
    prefetch(world.ports_used[host], port >> 3, 1)
    return port


@inlined
def claim_port(world: World, host: int, port: int) -> int:
    """A port that the host has used before is drawn again, but only once."""
    used = world.ports_used[host]
    if used[port >> 3] >> (port & 7) & 1:
        port = below(world.stream, EPHEMERAL_PORTS)
    used[port >> 3] |= 1 << (port & 7)
    return FIRST_EPHEMERAL_PORT + port


@inlined
def fetch_host(world: World, host: int) -> None:
    prefetch(world.hosts[host], 0, 128)
    prefetch(world.processes[host], 0, 128)


@compiled
def report_connection(
    world: World, seen_on: int, local: tuple[int, int], remote: tuple[int, int], repeats: int
) -> None:
    """Show the defender of `seen_on` a connection between two (host, port) ends."""
    if defender_of(seen_on) == NOBODY:
        return
    if world.connection_count == len(world.connections):
        raise OverflowError(OVERFLOW)
    event = world.connections[world.connection_count]
    event.seen_on, event.repeats = seen_on, repeats
    event.local_host, event.local_port = local
    event.remote_host, event.remote_port = remote
    world.connection_count += 1
    world.seen[seen_on] |= SAW_CONNECTION


@compiled
def report_process(world: World, host: int, pid: int, port: int) -> None:
    """Show the defender a new process: red's by its pid, or a user's by its port."""
    if defender_of(host) == NOBODY:
        return
    alert = world.alerts[world.alert_count]
    alert.host, alert.pid, alert.port = host, pid, port
    world.alert_count += 1
    world.seen[host] |= SAW_PROCESS
    if pid != NOBODY:
        add_suspect(world, host, pid)


@compiled
def add_suspect(world: World, host: int, pid: int) -> None:
    """Mark a pid for every later Remove."""
    if world.suspect_count == len(world.suspects):
        raise OverflowError(OVERFLOW)
    suspect = world.suspects[world.suspect_count]
    suspect.host, suspect.pid = host, pid
    world.suspect_count += 1


@inlined
def count_harm(world: World, host: int, harm: int) -> None:
    world.harms[subnet_of(host), harm] += 1
    world.harmed[host] |= 1 << harm


@compiled
def note_deed(world: World, kind: int, host: int, pid: int) -> Record:
    if world.history_count == len(world.history):
        raise OverflowError(OVERFLOW)
    deed = world.history[world.history_count]
    deed.step, deed.kind, deed.host, deed.pid = world.step, kind, host, pid
    world.history_count += 1
    return deed
