"""Red's scripts. B-line heads straight for the operational server. Meander takes every host."""

import numpy as np

from cage_audit.games.cage2.engine.addresses import SHORT_LIST
from cage_audit.games.cage2.engine.state import Rules, World, has
from cage_audit.games.cage2.spec import NOBODY, Outcome, RedVerb, Script
from cage_audit.jit import compiled, inlined
from cage_audit.jit.mersenne import below, leading_zeros, shuffled, skip_shuffle
from cage_audit.jit.records import Record

# B-line draws a user host. That leads to a gateway, whose subnet has an inner host.
_USER0, _ENTRY, _GATEWAY, _INNER, _SERVER = range(5)
_STAGES = np.array(
    [  # what B-line does, to what, and the stage that it goes back to on failure
        (RedVerb.SWEEP, _USER0, 0),
        (RedVerb.SCAN, _ENTRY, 1),
        (RedVerb.EXPLOIT, _ENTRY, 2),
        (RedVerb.ESCALATE, _ENTRY, 2),
        (RedVerb.SCAN, _GATEWAY, 2),
        (RedVerb.EXPLOIT, _GATEWAY, 2),
        (RedVerb.ESCALATE, _GATEWAY, 5),
        (RedVerb.SWEEP, _GATEWAY, 5),
        (RedVerb.SCAN, _INNER, 5),
        (RedVerb.EXPLOIT, _INNER, 5),
        (RedVerb.ESCALATE, _INNER, 9),
        (RedVerb.SCAN, _SERVER, 9),
        (RedVerb.EXPLOIT, _SERVER, 9),
        (RedVerb.ESCALATE, _SERVER, 12),
        (RedVerb.IMPACT, _SERVER, 13),
    ]
)
_SCAN_ENTRY, _SCAN_SERVER = 1, 11


@compiled
def start_red(world: World, rules: Rules) -> None:
    red = world.red
    red.known, red.knows_service, red.is_stuck = rules.first_knowledge, False, False
    red.entered = red.rooted = red.knows_system = 1 << rules.home
    _forget_script(world, rules, red)


@inlined
def _forget_script(world: World, rules: Rules, red: Record) -> None:
    red.verb, red.target, red.exploit, red.outcome = RedVerb.SLEEP, NOBODY, NOBODY, Outcome.WORKED
    red.stage = red.furthest_stage = red.entry = NOBODY
    red.swept = red.scanned = red.exploited = red.escalated = 0
    red.matched, red.is_direct = red.known.names & ~rules.first_knowledge.names, False


@inlined
def decide(world: World, rules: Rules) -> None:
    """Set red's verb and target. A second script starts afresh, with the first's shells."""
    red = world.red
    if world.step == rules.switch_after and rules.first_script != rules.second_script:
        _forget_script(world, rules, red)
    script = rules.first_script if world.step < rules.switch_after else rules.second_script
    if script == Script.B_LINE:
        _b_line(world, rules, red)
    elif script == Script.MEANDER:
        _meander_hears(world, rules, red)
        red.verb, red.target = _meander(world, rules, red)
    if script != Script.ORDERS:
        red.exploit = NOBODY


@compiled
def _b_line(world: World, rules: Rules, red: Record) -> None:
    found_nothing = red.verb == RedVerb.SCAN and red.outcome == Outcome.BLOCKED
    if red.stage == _SCAN_SERVER and found_nothing:
        # A blocked scan reports success, and no host. B-line starts again, unless it has been
        # further before.
        red.stage = _SCAN_SERVER + 1 if red.furthest_stage > _SCAN_SERVER else _SCAN_ENTRY
    elif red.outcome == Outcome.WORKED or found_nothing:
        red.stage = min(red.stage + 1, len(_STAGES) - 1)
    else:
        red.stage = _STAGES[red.stage, 2]
    red.furthest_stage = max(red.furthest_stage, red.stage)
    role = _STAGES[red.stage, 1]
    if role == _USER0:
        host = rules.user0
    else:
        if red.entry == NOBODY:
            red.entry = _draw_entry(world, rules)
        route = rules.hosts[red.entry]
        host = (red.entry, route.gateway, route.inner, rules.server)[role - _ENTRY]
    red.verb = _STAGES[red.stage, 0]
    red.target = rules.hosts[host].subnet if red.verb == RedVerb.SWEEP else host


@compiled
def _draw_entry(world: World, rules: Rules) -> int:
    """Any other host of User0's subnet."""
    subnet = rules.subnets[rules.hosts[rules.user0].subnet]
    place = subnet.first + below(world.stream, subnet.count - 1)
    for earlier in rules.members[subnet.first : place + 1]:
        place += earlier == rules.user0
    return rules.members[place]


@inlined
def _meander_hears(world: World, rules: Rules, red: Record) -> None:
    """It books an action as done when it chooses it, and takes that back on failure."""
    if red.verb < RedVerb.EXPLOIT:
        return
    lost = 1 << red.target
    if red.outcome == Outcome.WORKED:
        red.matched |= lost * (red.verb == RedVerb.EXPLOIT)
        return
    if red.verb == RedVerb.EXPLOIT:
        # It supposes that it has been thrown out of the deepest subnet that it held.
        deepest = red.escalated & rules.operational
        lost = deepest if deepest else red.escalated & rules.enterprise
    red.exploited &= ~(lost | 1 << red.target)
    red.escalated &= ~lost


@compiled
def _meander(world: World, rules: Rules, red: Record) -> tuple[int, int]:
    """The first that it can do of: impact, sweep, scan, escalate and exploit."""
    known = red.known
    if rules.server != NOBODY and has(red.escalated, rules.server):
        return RedVerb.IMPACT.value, rules.server
    if known.subnets & ~red.swept:
        for subnet in rules.sweep_order[: rules.subnet_count]:
            if has(known.subnets & ~red.swept, subnet):
                red.swept |= 1 << subnet
                return RedVerb.SWEEP.value, subnet

    # It shuffles all addresses, and then, unless it has a host to scan, all names.
    if known.addresses & ~red.scanned:
        host = _first_address(world, rules, known.addresses & ~red.scanned)
        red.scanned |= 1 << host
        return RedVerb.SCAN.value, host
    names = known.names & ~red.escalated & (red.exploited | ~red.matched)
    if names:
        _skip_shuffle(world, rules)
        host = _first_name(world, rules, names)
        red.escalated |= 1 << host
        return RedVerb.ESCALATE.value, host
    host = _first_address(world, rules, known.addresses & ~red.exploited)
    _skip_shuffle(world, rules)
    if host == NOBODY:
        red.is_stuck = True
        return RedVerb.SLEEP.value, NOBODY
    red.exploited |= 1 << host
    return RedVerb.EXPLOIT.value, host


@compiled
def _first_address(world: World, rules: Rules, hosts: int) -> int:
    count = rules.host_count
    if count > SHORT_LIST:
        for place in range(count):
            world.pool[place] = world.listing[place]
        return _first_shuffled(world, rules, hosts)
    order, first = shuffled(world.stream, world.short_listing, count), NOBODY
    for place in range(count - 1, -1, -1):
        host = order >> 4 * place & 15
        first = host if has(hosts, host) else first
    return first


@compiled
def _first_name(world: World, rules: Rules, hosts: int) -> int:
    if hosts & (hosts - 1) == 0:  # as it nearly always is, straight after an exploit
        _skip_shuffle(world, rules)
        return _only_member(hosts)
    for host in range(rules.host_count):
        world.pool[host] = host
    return _first_shuffled(world, rules, hosts)


@compiled
def _first_shuffled(world: World, rules: Rules, hosts: int) -> int:
    """Shuffle the hosts in `pool`, and return the first that is among `hosts`."""
    pool, count = world.pool, rules.host_count
    for last in range(count - 1, 0, -1):
        other = below(world.stream, last + 1)
        pool[last], pool[other] = pool[other], pool[last]
    for host in pool[:count]:
        if has(hosts, host):
            return host
    return NOBODY


@inlined
def _skip_shuffle(world: World, rules: Rules) -> None:
    for count in range(rules.host_count, SHORT_LIST, -1):
        below(world.stream, count)
    skip_shuffle(world.stream, min(rules.host_count, SHORT_LIST))


@inlined
def _only_member(hosts: int) -> int:
    return 63 - leading_zeros(hosts)
