"""Red's actions. All are launched from its first session."""

from cage_audit.games.cage2.engine.blue import port_of
from cage_audit.games.cage2.engine.exploits import choose_exploit, run_exploit
from cage_audit.games.cage2.engine.hosts import (
    open_ports,
    set_access,
    set_service,
    take_ephemeral_ports,
)
from cage_audit.games.cage2.engine.observation import drop_alert
from cage_audit.games.cage2.engine.state import RED_ROW, ROOT_SHELL, USER_SHELL, Rules, World, has
from cage_audit.games.cage2.spec import NOBODY, Access, Outcome, RedVerb
from cage_audit.jit import compiled, inlined
from cage_audit.jit.mersenne import below

FIRST_DIRECT = len(RedVerb)  # in `RED_ACTIONS`, the exploits come after the verbs


@inlined
def run_red_action(world: World, rules: Rules) -> int:
    """Return its outcome."""
    red = world.red
    verb, target = red.verb, red.target
    if not has(rules.red_actions, FIRST_DIRECT + red.exploit if red.is_direct else verb):
        return Outcome.INVALID.value
    if verb == RedVerb.SWEEP:
        return sweep(world, rules, target)
    if verb == RedVerb.SCAN:
        return scan(world, rules, target)
    if verb == RedVerb.EXPLOIT:
        return exploit(world, rules, target)
    if verb == RedVerb.ESCALATE:
        return escalate(world, rules, target)
    if verb == RedVerb.IMPACT:
        return impact(world, rules, target)
    return Outcome.WORKED.value


@inlined
def _passes_gate(world: World, rules: Rules, is_gated: bool) -> bool:
    """Such a subnet is open only while red has a shell on an enterprise server."""
    return not is_gated or world.held & rules.gate_openers != 0


@inlined
def _ports_reached(world: World, rules: Rules, host: int) -> int:
    facts = rules.hosts[host]
    return facts.ports_let_in * _passes_gate(world, rules, facts.is_gated)


@compiled
def sweep(world: World, rules: Rules, subnet: int) -> int:
    """Learn a subnet's addresses. It raises no alert."""
    facts = rules.subnets[subnet]
    if not (facts.answers and _passes_gate(world, rules, facts.is_gated)):
        return Outcome.BLOCKED.value
    world.red.known.addresses |= facts.hosts
    return Outcome.WORKED.value


@compiled
def scan(world: World, rules: Rules, host: int) -> int:
    """Connect to everything that listens on a host, decoys included."""
    facts, reached = rules.hosts[host], _ports_reached(world, rules, host)
    ports, listeners = open_ports(world, rules, host) & reached, facts.listeners_let_in
    if ports == 0:
        return Outcome.BLOCKED.value
    for process in world.processes[: world.process_count]:
        if process.host == host and process.program < USER_SHELL:
            listeners += has(reached, port_of(world, rules, process.program))
    alert, state = world.alert, world.hosts[host]
    take_ephemeral_ports(world, host, listeners, alert, RED_ROW)
    if facts.is_watched:
        alert.host, alert.connections, alert.ports = host, listeners, ports
    state.scanned_ports = ports | (state.scanned_ports if rules.stale_ports else 0)
    return Outcome.WORKED.value


@compiled
def exploit(world: World, rules: Rules, host: int) -> int:
    red = world.red
    if not red.is_direct:
        red.exploit = choose_exploit(world, rules, world.hosts[host].scanned_ports, red.exploit)
    if red.exploit == NOBODY:
        return Outcome.FAILED.value
    if not has(_ports_reached(world, rules, host), red.exploit):
        return Outcome.BLOCKED.value
    outcome = run_exploit(world, rules, host, red.exploit)
    if not rules.hosts[host].is_watched:
        drop_alert(world.alert)
    if outcome == Outcome.WORKED:
        red.known.names |= 1 << host
        red.known.addresses |= 1 << rules.home  # the shell's other end
        red.entered |= 1 << host
        if not red.is_direct:
            red.knows_system |= 1 << host
    return outcome


@compiled
def escalate(world: World, rules: Rules, host: int) -> int:
    """Make a shell root, if none is, and look round. It raises no alert, but leaves a file."""
    red, facts = world.red, rules.hosts[host]
    if world.access[host] == Access.NONE:
        red.entered &= ~(1 << host)
        red.rooted &= ~(1 << host)
        return Outcome.FAILED.value
    if world.access[host] == Access.USER:
        world.processes[_choose_shell(world, host)].program = ROOT_SHELL
        set_access(world, rules, host, Access.ROOT)
        world.hosts[host].has_malware = True
    red.rooted |= 1 << host
    red.known.addresses |= facts.shows.addresses
    red.known.subnets |= facts.shows.subnets
    red.known.names |= facts.shows.names
    red.knows_service |= facts.shows_service
    return Outcome.WORKED.value


@compiled
def impact(world: World, rules: Rules, host: int) -> int:
    """Stop a host's operational service, which any shell can do. It stays down until a Restore."""
    if world.access[host] == Access.NONE:
        return Outcome.FAILED.value
    if world.access[host] == Access.USER:
        _choose_shell(world, host)
    if not world.red.knows_service or rules.hosts[host].service_pid == 0:
        return Outcome.FAILED.value
    # The backup loses the service's pid. Red is still told that it succeeded.
    if not (world.hosts[host].was_restored and rules.restore_stops_impact):
        set_service(world, rules, host, True)
    return Outcome.WORKED.value


@compiled
def _choose_shell(world: World, host: int) -> int:
    """The index of one of red's shells on a host where none is root."""
    count = 0
    for process in world.processes[: world.process_count]:
        count += process.host == host and process.program == USER_SHELL
    skipped = below(world.stream, count)
    for index in range(world.process_count):
        if world.processes[index].host == host and world.processes[index].program == USER_SHELL:
            if skipped == 0:
                return index
            skipped -= 1
    return NOBODY
