"""Blue's four bits for each host, as CybORG's `BlueTableWrapper` keeps them."""

from cage_audit.games.cage2.engine.state import Rules, World
from cage_audit.games.cage2.spec import (
    BITS_A_HOST,
    NOBODY,
    Activity,
    Belief,
    Effect,
    Verb,
)
from cage_audit.jit import compiled, inlined
from cage_audit.jit.records import Record

_ACTIVITY, _BELIEF = 0, 2  # where each starts, among a host's bits


@inlined
def clear_alert(world: World, alert: Record) -> None:
    """Activity shows for one step. Beliefs stay."""
    if alert.host != NOBODY:
        _show(world, alert.host, _ACTIVITY, Activity.NONE.value)
    drop_alert(alert)
    alert.drawn = 0


@inlined
def drop_alert(alert: Record) -> None:
    alert.host, alert.connections, alert.ports, alert.shows_shell = NOBODY, 0, 0, False


@inlined
def observe(world: World, rules: Rules) -> None:
    """A belief follows blue's own action, whatever that did, then the alerts, then Analyse."""
    verb, host, red, users = world.verb, world.target, world.alert, world.users_alert
    if verb == Verb.RESTORE:
        _show(world, host, _BELIEF, Belief.NO.value)
    elif verb == Verb.REMOVE and _is_suspected(world, host):
        _show(world, host, _BELIEF, Belief.UNKNOWN.value)
    if users.host != NOBODY and users.host != red.host:
        _report(world, rules, users, 0, 0)
    if red.host != NOBODY:
        is_shared = users.host == red.host
        _report(world, rules, red, users.connections * is_shared, users.ports * is_shared)
    if world.effect == Effect.FOUND_MALWARE:
        _show(world, host, _BELIEF, Belief.PRIVILEGED.value)


@compiled
def _report(
    world: World, rules: Rules, alert: Record, more_connections: int, more_ports: int
) -> None:
    """Name the activity by counting events and ports. A new decoy counts as an event."""
    has_new_decoy = world.effect == Effect.STARTED_DECOY and world.target == alert.host
    is_busy = alert.connections + more_connections + has_new_decoy >= 3
    ports = alert.ports | more_ports
    after_first = ports & (ports - 1)
    has_one_port, has_three_ports = after_first == 0, after_first & (after_first - 1) != 0
    if (alert.shows_shell and not has_three_ports) or (is_busy and has_one_port):
        _show(world, alert.host, _ACTIVITY, Activity.EXPLOIT.value)
        _show(world, alert.host, _BELIEF, Belief.USER.value)
    elif has_three_ports or not (has_new_decoy and rules.decoy_hides_alert):
        _show(world, alert.host, _ACTIVITY, Activity.SCAN.value)


@inlined
def _is_suspected(world: World, host: int) -> bool:
    at = host * BITS_A_HOST + _BELIEF
    return world.observation[at] | world.observation[at + 1] != 0


@inlined
def _show(world: World, host: int, start: int, bits: int) -> None:
    at = host * BITS_A_HOST + start
    world.observation[at], world.observation[at + 1] = bits >> 1, bits & 1
