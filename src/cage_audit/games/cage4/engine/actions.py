"""Actions as small integers: `verb * 256 + target`.

The target is a host, a subnet (red's sweep) or a pair of subnets (the firewall).
"""

from enum import IntEnum

import numpy as np

from cage_audit.games.cage4.engine.layout import HOST_NAMES, SUBNET_NAMES, SUBNETS
from cage_audit.jit import inlined


class Verb(IntEnum):
    SLEEP = 0
    MONITOR = 1
    ANALYSE = 2
    REMOVE = 3
    RESTORE = 4
    DEPLOY_DECOY = 5
    ALLOW_TRAFFIC_ZONE = 6
    BLOCK_TRAFFIC_ZONE = 7
    INVALID = 8  # what runs in place of a rejected action
    # Red's verbs, in the order in which its agents weigh them.
    DISCOVER_REMOTE_SYSTEMS = 9
    AGGRESSIVE_SERVICE_DISCOVERY = 10
    STEALTH_SERVICE_DISCOVERY = 11
    EXPLOIT_REMOTE_SERVICE = 12
    PRIVILEGE_ESCALATE = 13
    DEGRADE_SERVICES = 14
    DISCOVER_DECEPTION = 15
    IMPACT = 16
    WITHDRAW = 17


class Fate(IntEnum):
    """What became of an action sent to a blue agent."""

    ACCEPTED = 0  # it runs once its duration is over
    DROPPED = 1  # the agent was busy
    INVALID = 2  # its host is not one of the agent's


VERBS = len(Verb)
FIRST_RED_VERB = Verb.DISCOVER_REMOTE_SYSTEMS.value
VERB_NAMES = tuple(verb.name.title().replace("_", "") for verb in Verb)
_TARGET_BITS = 8
TARGETS = 2**_TARGET_BITS
# Under a cap. Sleep and Monitor do nothing, and are free.
PRICED_VERBS = {verb.name.lower(): verb for verb in Verb if Verb.MONITOR < verb < Verb.INVALID}

_LONG_ACTIONS = {
    Verb.ANALYSE: 2,
    Verb.REMOVE: 3,
    Verb.RESTORE: 5,
    Verb.DEPLOY_DECOY: 2,
    Verb.STEALTH_SERVICE_DISCOVERY: 3,
    Verb.EXPLOIT_REMOTE_SERVICE: 4,
    Verb.PRIVILEGE_ESCALATE: 2,
    Verb.DEGRADE_SERVICES: 2,
    Verb.DISCOVER_DECEPTION: 2,
    Verb.IMPACT: 2,
}
DURATION = np.array([_LONG_ACTIONS.get(verb, 1) for verb in Verb])  # CybORG's


@inlined
def action_of(verb: int, target: int) -> int:
    return verb * TARGETS + target


@inlined
def firewall_action(verb: int, source: int, destination: int) -> int:
    return action_of(verb, source * SUBNETS + destination)


@inlined
def verb_of(action: int) -> int:
    return action >> _TARGET_BITS


@inlined
def target_of(action: int) -> int:
    return action & (TARGETS - 1)


@inlined
def aims_at_host(verb: int) -> bool:
    """Whether a blue verb takes a host."""
    return Verb.ANALYSE <= verb <= Verb.DEPLOY_DECOY


SLEEP = action_of(Verb.SLEEP, 0)
MONITOR = action_of(Verb.MONITOR, 0)
INVALID = action_of(Verb.INVALID, 0)


def describe(action: int) -> str:
    """`Verb`, `Verb host`, `Verb subnet` or `Verb from to`."""
    verb, target = verb_of(action), target_of(action)
    if verb in (Verb.SLEEP, Verb.MONITOR, Verb.INVALID):
        return VERB_NAMES[verb]
    if verb in (Verb.ALLOW_TRAFFIC_ZONE, Verb.BLOCK_TRAFFIC_ZONE):
        source, destination = divmod(target, SUBNETS)
        return f"{VERB_NAMES[verb]} {SUBNET_NAMES[source]} {SUBNET_NAMES[destination]}"
    names = SUBNET_NAMES if verb == Verb.DISCOVER_REMOTE_SYSTEMS else HOST_NAMES
    return f"{VERB_NAMES[verb]} {names[target]}"
