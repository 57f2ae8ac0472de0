"""The agents and their zones, for the modules that cannot import the engine's `layout`."""

from typing import Any

import numpy as np

from cage_audit.compat.enums import SUBNET

BLUE = tuple(f"blue_agent_{number}" for number in range(5))
RED = tuple(f"red_agent_{number}" for number in range(6))
SUBNETS = tuple(subnet.value for subnet in SUBNET)
RESTRICTED_A, OPERATIONAL_A, RESTRICTED_B, OPERATIONAL_B, CONTRACTOR, *HQ, INTERNET = SUBNETS

_DEFENDED = [[RESTRICTED_A], [OPERATIONAL_A], [RESTRICTED_B], [OPERATIONAL_B], HQ]
ZONES = dict(zip((*BLUE, *RED), [*_DEFENDED, [CONTRACTOR], *_DEFENDED], strict=True))
UPLINKS = {
    **dict.fromkeys((RESTRICTED_A, RESTRICTED_B, CONTRACTOR, HQ[0]), INTERNET),
    **dict.fromkeys(HQ[1:], HQ[0]),
    OPERATIONAL_A: RESTRICTED_A,
    OPERATIONAL_B: RESTRICTED_B,
}
MAX_USERS, MAX_SERVERS, MESSAGE_LENGTH = 10, 6, 8
POSITION = np.zeros(2)  # every host's. CybORG hands out the host's own array.
POSITION.flags.writeable = False

_OUTER_VISITS = [
    *((RESTRICTED_A, CONTRACTOR), (OPERATIONAL_A, RESTRICTED_A), (RESTRICTED_B, CONTRACTOR)),
    *((RESTRICTED_B, RESTRICTED_A), (OPERATIONAL_B, RESTRICTED_B)),
]
# By phase, the pairs of subnets whose users visit each other's servers.
VISITS = [
    [(SUBNET(hq), SUBNET(zone)) for zone in (CONTRACTOR, RESTRICTED_A, RESTRICTED_B) for hq in HQ]
    + [(SUBNET(one), SUBNET(other)) for one, other in _OUTER_VISITS if cut not in (one, other)]
    for cut in (None, RESTRICTED_A, RESTRICTED_B)
]


def is_real_link(action: Any) -> bool:
    return action.from_subnet in SUBNETS and action.to_subnet in SUBNETS


def subnet_of(host: str) -> str:
    head, has_subnet, _ = host.partition("_subnet")
    return head + has_subnet if has_subnet else INTERNET


def visited_from(subnet: str, phase: int) -> list[SUBNET]:
    others = (
        one if other == subnet else other for one, other in VISITS[phase] if subnet in (one, other)
    )
    return [SUBNET(subnet), *others]
