"""KEEP's own numbering of actions: 81 for each zone, on its hosts, on its links, then Monitor."""

import numpy as np

from cage_audit.games.cage4.engine.actions import MONITOR, Verb, action_of, firewall_action
from cage_audit.games.cage4.engine.layout import (
    SORTED_SLOTS,
    SORTED_SUBNETS,
    SUBNETS,
    ZONE_HOSTS,
    ZONES,
    router_of,
)

HOST_VERBS = (Verb.ANALYSE, Verb.REMOVE, Verb.RESTORE, Verb.DEPLOY_DECOY)
LINK_VERBS = (Verb.ALLOW_TRAFFIC_ZONE, Verb.BLOCK_TRAFFIC_ZONE)
LINKS = SUBNETS - 1
NEIGHBOURS = np.array([SORTED_SUBNETS[subnet != SORTED_SUBNETS] for subnet in range(SUBNETS)])

FIRST_LINK_ACTION = len(HOST_VERBS) * ZONE_HOSTS
MONITOR_ACTION = FIRST_LINK_ACTION + len(LINK_VERBS) * LINKS
ZONE_ACTIONS = MONITOR_ACTION + 1

# Every zone's actions in turn, in the order of ZONES.
ACTIONS = np.concatenate(
    [
        [
            *(action_of(v, router_of(zone) + slot) for v in HOST_VERBS for slot in SORTED_SLOTS),
            *(firewall_action(v, source, zone) for v in LINK_VERBS for source in NEIGHBOURS[zone]),
            MONITOR,
        ]
        for zone in ZONES
    ]
)
