"""The parts of an observation of CAGE 4, by name. It needs numpy alone."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from cage_audit.audit.runner import view

AGENTS = tuple(f"blue_agent_{number}" for number in range(5))
_SUBNETS, _ZONE_HOSTS, _OTHER_AGENTS, _MESSAGE_BITS = 9, 16, 4, 8
_BLOCKED, _FORBIDDEN, _PROCESSES = _SUBNETS, 2 * _SUBNETS, 3 * _SUBNETS
_CONNECTIONS = _PROCESSES + _ZONE_HOSTS
_ZONE = _CONNECTIONS + _ZONE_HOSTS


class View(view.View):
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
