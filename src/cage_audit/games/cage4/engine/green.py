"""The users: they work, visit servers, raise false alarms and open phishing mail."""

from enum import IntEnum

from numpy.typing import NDArray

from cage_audit.games.cage4.engine.hosts import (
    add_suspect,
    claim_port,
    count_harm,
    draw_port,
    ephemeral_port,
    index_of_program,
    note_deed,
    report_connection,
    report_process,
    services_of,
    spawn,
)
from cage_audit.games.cage4.engine.layout import (
    FIRST_SERVER,
    HOSTS,
    NOBODY,
    RED_AGENTS,
    SLOTS,
    SUBNETS,
    is_operational,
    router_of,
    subnet_of,
)
from cage_audit.games.cage4.engine.mission import POLICY_ALLOWS, USERS_REACH, Harm
from cage_audit.games.cage4.engine.sessions import intrudes, open_session
from cage_audit.games.cage4.engine.state import (
    NO_PORT,
    SAW_SHELL_FILE,
    Access,
    Deed,
    Program,
    World,
)
from cage_audit.jit import compiled, inlined
from cage_audit.jit.pcg import below, uniform

BLOCKED_PORT = 8800


class Errand(IntEnum):
    ACCESS_SERVICE = 0
    LOCAL_WORK = 1
    SLEEP = 2


ERRANDS = len(Errand)


@compiled
def list_reachable_servers(world: World) -> None:
    """Which servers each subnet's users visit in this phase."""
    links = USERS_REACH if world.rules.faults.users_ignore_policy else POLICY_ALLOWS
    for source in range(SUBNETS - 1):
        count = 0
        for subnet in range(SUBNETS - 1):
            if subnet == source or links[world.phase, source, subnet]:
                for server in range(router_of(subnet) + FIRST_SERVER, router_of(subnet) + SLOTS):
                    if world.exists[server]:
                        world.reachable[source, count] = server
                        count += 1
        world.reachable_count[source] = count


@compiled
def choose_errands(world: World) -> None:
    world.errand_count = world.errands_run = 0
    if world.rules.users_sleep:
        world.green_choices[:] = Errand.SLEEP.value
        return
    count = 0
    for user in range(world.green_count):
        choice = world.green_choices[user] = below(world.stream, ERRANDS)
        world.errands[count] = user
        count += choice != Errand.SLEEP
    world.errand_count = count


@compiled
def run_errands(worlds: NDArray) -> None:
    """In each world the users act in turn. A visit must look up its port in a table that is too
    large for the processor's cache, so the other worlds go on while that is fetched.
    """
    for world in worlds:
        _run_until_visit(world)
    is_running = True
    while is_running:
        is_running = False
        for world in worlds:
            if world.errands_run < world.errand_count:
                _access_service(world, world.errands[world.errands_run])
                world.errands_run += 1
                _run_until_visit(world)
                is_running = True


@inlined
def _run_until_visit(world: World) -> None:
    while world.errands_run < world.errand_count:
        user = world.errands[world.errands_run]
        host = world.green_hosts[user]
        if world.green_choices[user] == Errand.ACCESS_SERVICE:
            home = subnet_of(host)
            server = world.reachable[home, below(world.stream, world.reachable_count[home])]
            world.green_servers[user], world.green_ports[user] = server, draw_port(world, server)
            return
        _work_locally(world, host)
        world.errands_run += 1


@inlined
def _access_service(world: World, user: int) -> None:
    """In CybORG only a firewall makes this fail: it never looks at the server's services."""
    host, server = world.green_hosts[user], world.green_servers[user]
    home = subnet_of(host)
    port = world.green_ports[user] = claim_port(world, server, world.green_ports[user])
    if world.blocked[home, subnet_of(server)] | world.blocked[subnet_of(server), home]:
        report_connection(world, server, (server, NO_PORT), (host, BLOCKED_PORT), 1)
        count_harm(world, host, Harm.ACCESS)
    elif not world.rules.faults.visits_ignore_services and not _answers(world, server):
        count_harm(world, host, Harm.ACCESS)
    elif uniform(world.stream) < world.rules.rates.false_alarm:
        report_connection(world, server, (host, NO_PORT), (server, port), 1)


@compiled
def _answers(world: World, server: int) -> bool:
    """An operational server is visited for its operational service, and another for any."""
    services = services_of(world, server)
    if is_operational(subnet_of(server)):
        wanted = index_of_program(services, Program.OT_SERVICE)
    else:
        wanted = below(world.stream, len(services))
    return wanted != NOBODY and below(world.stream, 100) < services[wanted].reliability


@inlined
def _work_locally(world: World, host: int) -> None:
    machine = world.hosts[host]
    service = machine.services[below(world.stream, machine.service_count)]
    if below(world.stream, 100) >= service.reliability:
        count_harm(world, host, Harm.LOCAL_WORK)
        return
    if uniform(world.stream) < world.rules.rates.false_alarm:
        report_process(world, host, NOBODY, ephemeral_port(world, host))
    if uniform(world.stream) < world.rules.rates.phishing and world.access[host] == Access.NONE:
        _open_phishing_mail(world, host)


@compiled
def _open_phishing_mail(world: World, host: int) -> None:
    sender = _phishing_sender(world, host)
    if sender == NOBODY:
        return
    pid = spawn(world, host, Program.SHELL)
    open_session(world, sender, host, pid, True)
    note_deed(world, Deed.PHISHING, host, pid)
    if not world.rules.faults.phishing_leaves_nothing:
        world.hosts[host].files |= SAW_SHELL_FILE
        add_suspect(world, host, pid)


@compiled
def _phishing_sender(world: World, victim: int) -> int:
    """An intruder on the last compromised host of the victim's subnet, or else any intruder.

    Nobody defends the contractor network, so there is one unless red has withdrawn from it.
    """
    router = router_of(subnet_of(victim))
    for host in range(router + SLOTS - 1, router, -1):
        for agent in range(RED_AGENTS):
            if intrudes(world, agent, host):
                return agent
    count, gets_through = 0, world.rules.faults.phishing_ignores_firewalls
    for host in range(HOSTS):
        is_blocked = world.blocked[subnet_of(host), subnet_of(victim)] and not gets_through
        if world.access[host] != Access.NONE and not is_blocked:
            for agent in range(RED_AGENTS):
                if intrudes(world, agent, host):
                    world.options[count] = agent
                    count += 1
    return world.options[below(world.stream, count)] if count else NOBODY
