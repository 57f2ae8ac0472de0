"""What a user's policy is handed: named views of an observation, and actions by label.

It needs numpy alone, so that it also runs in a submission's own Python.
"""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

AGENTS = tuple(f"blue_agent_{number}" for number in range(5))
_SUBNETS, _ZONE_HOSTS, _OTHER_AGENTS, _MESSAGE_BITS = 9, 16, 4, 8
_BLOCKED, _FORBIDDEN, _PROCESSES = _SUBNETS, 2 * _SUBNETS, 3 * _SUBNETS
_CONNECTIONS = _PROCESSES + _ZONE_HOSTS
_ZONE = _CONNECTIONS + _ZONE_HOSTS


class Labels:
    """One agent's actions by label, and the names of the places in its observation."""

    def __init__(self, labels: Sequence[str]) -> None:
        self.index = {label: index for index, label in enumerate(labels)}
        words = [label.split() for label in labels]
        self.hosts = tuple(each[1] for each in words if each[0] == "Analyse")
        links = [each for each in words if each[0] == "BlockTrafficZone"]
        self.zones = tuple(dict.fromkeys(link[2] for link in links))
        self.subnets = tuple(sorted({name for link in links for name in link[1:]}))

    @cache  # noqa: B019 - there are five, and they last as long as the process
    def on_hosts(self, verb: str) -> NDArray[np.int64]:
        if f"{verb} {self.hosts[0]}" not in self.index:
            raise ValueError(
                f"{verb!r} aims at no host. Use Analyse, Remove, Restore or DeployDecoy."
            )
        return np.array([self.index[f"{verb} {host}"] for host in self.hosts])


class View:
    """The parts of an observation [..., size], by name. Leading axes, as of a batch, are kept."""

    def __init__(self, observation: NDArray, labels: Labels) -> None:
        self._observation, self._labels = observation, labels
        self.hosts, self.zones, self.subnets = labels.hosts, labels.zones, labels.subnets

    def _by_zone(self, start: int, size: int) -> NDArray[np.bool_]:
        blocks = self._observation[..., 1 : 1 + _ZONE * len(self.zones)]
        return blocks.reshape(*blocks.shape[:-1], -1, _ZONE)[..., start : start + size] != 0

    def _by_host(self, start: int) -> NDArray[np.bool_]:
        return self._by_zone(start, _ZONE_HOSTS).reshape(*self._observation.shape[:-1], -1)

    @property
    def phase(self) -> Any:
        """The mission's phase: 0, 1 or 2."""
        return self._observation[..., 0][()]

    @property
    def process_alerts(self) -> NDArray[np.bool_]:
        """[..., host]: a suspect process was seen on the last step."""
        return self._by_host(_PROCESSES)

    @property
    def connection_alerts(self) -> NDArray[np.bool_]:
        """[..., host]: a suspect connection was seen on the last step."""
        return self._by_host(_CONNECTIONS)

    @property
    def blocked(self) -> NDArray[np.bool_]:
        """[..., zone, subnet]: the firewall stops traffic from the subnet into the zone."""
        return self._by_zone(_BLOCKED, _SUBNETS)

    @property
    def forbidden(self) -> NDArray[np.bool_]:
        """[..., zone, subnet]: the mission's policy forbids that traffic in this phase."""
        return self._by_zone(_FORBIDDEN, _SUBNETS)

    @property
    def messages(self) -> NDArray[np.bool_]:
        """[..., other agent, bit]"""
        start = 1 + _ZONE * len(self.zones)
        bits = self._observation[..., start : start + _OTHER_AGENTS * _MESSAGE_BITS]
        return bits.reshape(*bits.shape[:-1], _OTHER_AGENTS, _MESSAGE_BITS) != 0

    def hosts_with(self, flags: NDArray[np.bool_]) -> list[str]:
        """The names of the hosts that are True in `flags` [host]."""
        return [self.hosts[place] for place in flags.nonzero()[0].tolist()]

    def action(self, label: str) -> int:
        """The index of an action such as "Sleep"."""
        return self._labels.index[label]

    def actions(self, verb: str) -> NDArray[np.int64]:
        """[host]: the index of `verb`, such as "Restore", on each host."""
        return self._labels.on_hosts(verb)
