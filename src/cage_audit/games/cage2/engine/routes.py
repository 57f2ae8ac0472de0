"""Red's scripts were written for the stock network. This says where they go on another.

Where CybORG's own would crash, the network is refused before any step is played.
"""

import numpy as np

from cage_audit.core.errors import InputError
from cage_audit.games.cage2.engine.tables import shows_address, shows_service
from cage_audit.games.cage2.network.model import Network
from cage_audit.games.cage2.spec import NOBODY, Access, Script


def fit_script(rules: np.void, network: Network, script: int) -> None:
    try:
        if script == Script.B_LINE:
            _plan_b_line(rules, network)
        elif script == Script.MEANDER:
            home = network.host_names[network.home]
            if "Op" in home or "Ent" in home:
                raise InputError(f"Red starts on {home}, which its name makes a deep host.")
    except InputError as error:
        name = "B-line" if script == Script.B_LINE else "Meander"
        raise InputError(
            f"{name} cannot play the network {network.name}, here or in CybORG. {error} Mend "
            "that, or choose another adversary."
        ) from None


def _plan_b_line(rules: np.void, network: Network) -> None:
    start, facts = network.number_of("User0"), rules["hosts"]
    knows = network.agent("Red").knows
    if not any(s.host == start and s.interface and shows_address(network, s) for s in knows):
        raise InputError("Red must know User0 from the start, with `Interfaces: All`.")
    entries = [host for host in network.subnets[network.hosts[start].subnet].hosts if host != start]
    if not entries:
        raise InputError("User0's subnet needs a second host.")
    for entry in filter(lambda host: _can_fall(rules, host), entries):
        facts["gateway"][entry] = gateway = _gateway(rules, network, entry)
        if _can_fall(rules, gateway):
            facts["inner"][entry] = _inner(rules, network, gateway)


def _can_fall(rules: np.void, host: int) -> bool:
    return bool(rules["hosts"]["yields"][host].max() > Access.NONE)


def _gateway(rules: np.void, network: Network, entry: int) -> int:
    """The first host with Enterprise in its name that root on `entry` shows."""
    sights = network.hosts[entry].shows
    shown = (
        s.host
        for s in sights
        if shows_address(network, s) or s.system or s.users or shows_service(network, s)
    )
    named = (host for host in (entry, *shown) if "Enterprise" in network.host_names[host])
    gateway = next(named, NOBODY)
    if not any(s.host == gateway and shows_address(network, s) for s in sights):
        name = network.host_names[entry]
        raise InputError(f"The info of {name} must give the address of an Enterprise host.")
    _check_open(rules, network, gateway)
    return gateway


def _inner(rules: np.void, network: Network, gateway: int) -> int:
    """The third host of the gateway's subnet, which must lead to the operational server."""
    host = network.hosts[gateway]
    if not any(s.host == gateway and s.interface and shows_address(network, s) for s in host.shows):
        raise InputError(f"The info of {host.name} must give its own `Interfaces: All`.")
    subnet = network.subnets[host.subnet]
    if len(subnet.hosts) < 3:
        raise InputError(f"The subnet {subnet.name} needs a third host.")
    inner = subnet.hosts[2]
    _check_open(rules, network, inner)
    sights = network.hosts[inner].shows
    leads_on = any(s.host == rules["server"] and shows_address(network, s) for s in sights)
    if _can_fall(rules, inner) and not leads_on:
        raise InputError(
            f"The info of {network.host_names[inner]}, the third host of {subnet.name}, must give "
            "the address of Op_Server0."
        )
    return inner


def _check_open(rules: np.void, network: Network, host: int) -> None:
    facts, home = rules["hosts"][host], network.host_names[network.home]
    if not facts["listeners_let_in"] or (facts["is_gated"] and "Enterprise" not in home):
        raise InputError(f"A scan of {network.host_names[host]} must always find a port.")
