"""The names and sizes of CAGE 4, without Numba. Sizes are those of CybORG's `BlueFlatWrapper`."""

import numpy as np

from cage_audit.games.cage4.engine.actions import VERB_NAMES
from cage_audit.games.cage4.engine.layout import (
    AGENT_NAMES,
    BLUE_AGENTS,
    FIRST_ZONE,
    HOST_NAMES,
    HOSTS,
    PHASES,
    RED_AGENTS,
    SUBNET_NAMES,
    SUBNETS,
    ZONE_HOSTS,
)
from cage_audit.games.messages import MESSAGE_BITS

__all__ = [
    "ACTION_COUNTS",
    "AGENT_NAMES",
    "BLUE_AGENTS",
    "HOSTS",
    "HOST_NAMES",
    "MESSAGE_BITS",
    "OBSERVATION_SIZES",
    "PHASES",
    "RED_AGENTS",
    "SUBNETS",
    "SUBNET_NAMES",
    "VERB_NAMES",
]

_ZONE_COUNTS = np.diff(FIRST_ZONE)

# By blue agent. Sleep and Monitor, then for each zone four verbs on hosts and two on links.
ACTION_COUNTS = 2 + _ZONE_COUNTS * (4 * ZONE_HOSTS + 2 * (SUBNETS - 1))
# The phase, a block of bits for each zone, and the other agents' messages.
ZONE_BLOCK = 3 * SUBNETS + 2 * ZONE_HOSTS
OBSERVATION_SIZES = 1 + _ZONE_COUNTS * ZONE_BLOCK + (BLUE_AGENTS - 1) * MESSAGE_BITS
