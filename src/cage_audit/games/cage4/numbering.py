"""What each index means: in CybORG's numbering or the aligned one, with or without memory.

Aligned, an agent's actions and features are those common to all, then a block for each of its
zones. So an index means the same to every agent, and agent 4's lists only go on further.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cage_audit.core.game import PADDING, Layout
from cage_audit.games.cage4.engine.actions import (
    MONITOR,
    SLEEP,
    Verb,
    action_of,
    describe,
    firewall_action,
)
from cage_audit.games.cage4.engine.flat import (
    ACTION_COUNTS,
    FLAT_ACTIONS,
    MESSAGE_BITS,
)
from cage_audit.games.cage4.engine.layout import (
    AGENT_NAMES,
    BLUE_AGENTS,
    HOST_NAMES,
    PHASES,
    SORTED_SLOTS,
    SORTED_SUBNETS,
    SUBNET_NAMES,
    router_of,
    zones_of,
)
from cage_audit.games.cage4.memory import MOST, OWN, ZONE_MEMORY, Own, Recalled

UNUSED = -1  # an index that is always masked, and means Sleep
_HOST_VERBS = Verb.ANALYSE, Verb.REMOVE, Verb.RESTORE, Verb.DEPLOY_DECOY
_LINK_VERBS = Verb.ALLOW_TRAFFIC_ZONE, Verb.BLOCK_TRAFFIC_ZONE
FLAT, REMEMBERED = 0, 1


class _Run(NamedTuple):
    """Features that lie side by side, in the flat observation or in an agent's memory."""

    source: int
    start: int
    labels: list[str]


class Numbering(NamedTuple):
    """Arrays are padded to agent 4's length."""

    layout: Layout
    actions: NDArray[np.int64]  # [agent, index]
    copies: NDArray[np.uint64]  # [agent, run]: its source, start and length


@cache
def numbering(aligned: bool, memory: bool) -> Numbering:
    actions = [_actions_of(agent, aligned) for agent in range(BLUE_AGENTS)]
    names = [[f"{PADDING} Sleep" if a == UNUSED else describe(a) for a in own] for own in actions]
    table = np.array([own + [UNUSED] * (len(actions[-1]) - len(own)) for own in actions])

    runs = [_runs_of(agent, aligned, memory) for agent in range(BLUE_AGENTS)]
    labels = [[label for run in each for label in run.labels] for each in runs]
    copies = np.zeros((BLUE_AGENTS, len(runs[-1]), 3), np.uint64)
    highs = np.ones((BLUE_AGENTS, len(labels[-1])), np.int8)
    for agent, each in enumerate(runs):
        copies[agent, : len(each)] = [(run.source, run.start, len(run.labels)) for run in each]
        own = [MOST if run.source == REMEMBERED else 1 for run in each for _ in run.labels]
        highs[agent, : len(own)] = PHASES - 1, *own[1:]
    places = AGENT_NAMES, HOST_NAMES, SUBNET_NAMES
    return Numbering(Layout(*places, names, labels, highs, MESSAGE_BITS, "int64"), table, copies)


def _actions_of(agent: int, aligned: bool) -> list[int]:
    if not aligned:
        return FLAT_ACTIONS[agent, : ACTION_COUNTS[agent]].tolist()
    actions = [SLEEP, MONITOR]
    for zone in zones_of(agent):
        hosts = router_of(zone) + SORTED_SLOTS
        actions += [action_of(verb, host) for verb in _HOST_VERBS for host in hosts]
        actions += [
            UNUSED if source == zone else firewall_action(verb, source, zone)
            for verb in _LINK_VERBS
            for source in SORTED_SUBNETS
        ]
    return actions


def _runs_of(agent: int, aligned: bool, memory: bool) -> list[_Run]:
    seen, recalled, start = [], [], 1
    for number, zone in enumerate(zones_of(agent)):
        hosts = [HOST_NAMES[router_of(zone) + slot] for slot in SORTED_SLOTS]
        labels = [
            f"{SUBNET_NAMES[zone]} {relation} {SUBNET_NAMES[subnet]}"
            for relation in ("is", "blocks", "should block")
            for subnet in SORTED_SUBNETS
        ]
        labels += [f"{alert} {host}" for alert in ("process", "connection") for host in hosts]
        seen.append(_Run(FLAT, start, labels))
        start += len(labels)
        labels = [f"{plane.name.lower()} {host}" for plane in Recalled for host in hosts]
        recalled.append(_Run(REMEMBERED, OWN + number * ZONE_MEMORY, labels))
    others = [name for name in AGENT_NAMES if name != AGENT_NAMES[agent]]
    bits = [f"message {name} bit {bit}" for name in others for bit in range(MESSAGE_BITS)]
    phase, messages = _Run(FLAT, 0, ["phase"]), _Run(FLAT, start, bits)
    own = _Run(REMEMBERED, 0, [each.name.lower() for each in Own])
    if aligned:
        blocks = [run for pair in zip(seen, recalled, strict=True) for run in pair]
        runs = [phase, messages, own, *blocks]
    else:
        runs = [phase, *seen, messages, own, *recalled]
    return [run for run in runs if memory or run.source == FLAT]
