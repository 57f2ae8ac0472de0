"""B-line and Meander, as agents that a program can call, extend and look into.

They choose as the engine's own scripts do, but from raw observations. Their memory has CybORG's
names.
"""

import random
from collections.abc import Iterable
from typing import Any

from cage_audit.compat.agents import Untrained
from cage_audit.compat.cage2.actions import (
    Action,
    DiscoverNetworkServices,
    DiscoverRemoteSystems,
    ExploitRemoteService,
    Impact,
    PrivilegeEscalate,
)
from cage_audit.compat.cage2.entries import address_in, hosts_in

_SERVER = "Op_Server0"
_EXPLOIT_SERVER, _IMPACT = 12, 14  # among B-line's stages


def _name_in(observation: dict[str, Any]) -> str:
    """Of the host that an exploit has just taken."""
    systems = [entry["System info"] for entry in hosts_in(observation) if "System info" in entry]
    return systems[0]["Hostname"]


def _ended(observation: dict[str, Any], well: bool) -> bool:
    """A Sleep does neither. A program may hand on a plain bool."""
    return observation["success"] == well


class B_lineAgent(Untrained):  # noqa: N801
    """`action` is its stage. It aims each stage once an episode, and then repeats that action."""

    def __init__(self) -> None:
        B_lineAgent.end_episode(self)
        self.jumps = [0, 1, 2, 2, 2, 2, 5, 5, 5, 5, 9, 9, 9, 12, 13]  # where a failure leads

    def end_episode(self) -> None:
        self.action = 0
        self.target_ip_address: Any = None
        self.last_subnet: Any = None
        self.last_ip_address: Any = None
        self.action_history: dict[int, Action] = {}

    def get_action(self, observation: Any, action_space: Any) -> Action:
        worked = _ended(observation, True)
        self.action = self.action + (self.action < _IMPACT) if worked else self.jumps[self.action]
        is_new = self.action not in self.action_history
        if is_new and self.action == _EXPLOIT_SERVER and not hosts_in(observation):
            self.action = 0  # its scan was blocked
            return B_lineAgent.get_action(self, observation, action_space)
        if is_new:
            kind, target = self._aim(observation)
            self.action_history[self.action] = kind(0, "Red", target)
        return self.action_history[self.action]

    def _aim(self, seen: dict[str, Any]) -> tuple[Any, Any]:
        match self.action:
            case 0:
                self.initial_ip = address_in(seen["User0"])
                self.last_subnet = seen["User0"]["Interface"][0]["Subnet"]
                return DiscoverRemoteSystems, self.last_subnet
            case 1:
                others = [
                    each for each in map(address_in, hosts_in(seen)) if each != self.initial_ip
                ]
                self.last_ip_address = random.choice(others)
                return DiscoverNetworkServices, self.last_ip_address
            case 2:
                return ExploitRemoteService, self.last_ip_address
            case 3 | 6 | 10:
                return PrivilegeEscalate, _name_in(seen)
            case 4:
                gateways = [name for name in seen if "Enterprise" in name]
                self.enterprise_host = gateways[0]
                self.last_ip_address = address_in(seen[self.enterprise_host])
                return DiscoverNetworkServices, self.last_ip_address
            case 5 | 9:
                self.target_ip_address = address_in(hosts_in(seen)[0])
                return ExploitRemoteService, self.target_ip_address
            case 7:
                self.last_subnet = seen[self.enterprise_host]["Interface"][0]["Subnet"]
                return DiscoverRemoteSystems, self.last_subnet
            case 8:
                self.target_ip_address = address_in(hosts_in(seen)[2])
                return DiscoverNetworkServices, self.target_ip_address
            case 11:
                return DiscoverNetworkServices, address_in(seen[_SERVER])
            case 12:
                return ExploitRemoteService, address_in(hosts_in(seen)[0])
        return Impact if self.action == _IMPACT else PrivilegeEscalate, _SERVER


def _shuffled(table: dict[Any, bool]) -> list[Any]:
    """Those that are known, after a shuffle of all."""
    rows = list(table.items())
    random.shuffle(rows)
    return [key for key, is_known in rows if is_known]


def _book(options: Iterable[Any], done: list[Any]) -> Any:
    """The first that is not done, which from now on is. None if all are."""
    known = set(done)
    chosen = next((option for option in options if option not in known), None)
    if chosen is not None:
        done.append(chosen)
    return chosen


class RedMeanderAgent(Untrained):
    """It does the first that it can of: impact, sweep, scan, escalate and exploit."""

    def __init__(self) -> None:
        RedMeanderAgent.end_episode(self)

    def end_episode(self) -> None:
        self.scanned_subnets: list[Any] = []
        self.scanned_ips: list[Any] = []
        self.exploited_ips: list[Any] = []
        self.escalated_hosts: list[str] = []
        self.host_ip_map: dict[str, Any] = {}
        self.last_host: str | None = None
        self.last_ip: Any = None

    def get_action(self, observation: Any, action_space: Any) -> Action:
        self._process_success(observation)
        session = next(iter(action_space["session"]))
        if _SERVER in self.escalated_hosts:
            self.last_host = _SERVER
            return Impact(session, "Red", _SERVER)
        subnets = (subnet for subnet, is_known in action_space["subnet"].items() if is_known)
        if subnet := _book(subnets, self.scanned_subnets):
            return DiscoverRemoteSystems(session, "Red", subnet)
        addresses = _shuffled(action_space["ip_address"])
        if address := _book(addresses, self.scanned_ips):
            return DiscoverNetworkServices(session, "Red", address)
        names = filter(self._may_hold, _shuffled(action_space["hostname"]))
        if name := _book(names, self.escalated_hosts):
            self.last_host = name
            return PrivilegeEscalate(session, "Red", name)
        if address := _book(addresses, self.exploited_ips):
            self.last_ip = address
            return ExploitRemoteService(session, "Red", address)
        raise NotImplementedError("Red Meander has run out of options!")

    def _may_hold(self, name: str) -> bool:
        is_new = name not in self.escalated_hosts
        return is_new and (
            name not in self.host_ip_map or self.host_ip_map[name] in self.exploited_ips
        )

    def _process_success(self, observation: Any) -> None:
        """It books an action as done when it chooses it, and takes that back on failure."""
        if self.last_ip is not None and _ended(observation, True):
            self.host_ip_map[_name_in(observation)] = self.last_ip
        elif self.last_ip is not None:
            self._process_failed_ip()
        if self.last_host is not None and _ended(observation, False):
            if self.last_host in self.escalated_hosts:
                self.escalated_hosts.remove(self.last_host)
            if (address := self.host_ip_map.get(self.last_host)) in self.exploited_ips:
                self.exploited_ips.remove(address)
        self.last_ip = self.last_host = None

    def _process_failed_ip(self) -> None:
        """It supposes that it has been thrown out of the deepest subnet that it held."""
        self.exploited_ips.remove(self.last_ip)
        held = self.escalated_hosts
        for name in [n for n in held if "Op" in n] or [n for n in held if "Ent" in n]:
            held.remove(name)
            self.exploited_ips.remove(self.host_ip_map[name])
