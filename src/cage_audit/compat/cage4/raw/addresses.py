"""A network's addresses. They decide nothing, so a world keeps only the draws that chose them."""

from functools import lru_cache
from ipaddress import IPv4Address, IPv4Network
from typing import NamedTuple

from cage_audit.games.cage4.engine.layout import FIRST_SERVER, SLOTS
from cage_audit.games.cage4.engine.network import ADDRESSES, RANGES
from cage_audit.games.cage4.engine.state import World

_FIRST_ADDRESS = int(IPv4Address("10.0.0.0"))


class Addresses(NamedTuple):
    subnets: tuple[IPv4Network, ...]
    hosts: dict[int, IPv4Address]  # of those that exist, in simulator order


def addresses_of(world: World) -> Addresses:
    """Callers share the result, and must not change it."""
    draws = world["subnet_draws"], world["hosts"]["address_draw"], world["exists"]
    return _addresses(*(each.tobytes() for each in draws))


@lru_cache(maxsize=256)
def _addresses(subnet_draws: bytes, host_draws: bytes, exists: bytes) -> Addresses:
    ranges, subnets, hosts = list(range(RANGES)), [], {}
    for subnet, draw in enumerate(subnet_draws):
        first, free = _FIRST_ADDRESS + 256 * ranges.pop(draw), list(range(1, 1 + ADDRESSES))
        subnets.append(IPv4Network((first, 24)))
        for host in range(len(exists))[subnet * SLOTS :][:SLOTS]:
            if exists[host]:
                place = -1 if host % SLOTS >= FIRST_SERVER else host_draws[host]
                hosts[host] = IPv4Address(first + free.pop(place))
    return Addresses(tuple(subnets), hosts)
