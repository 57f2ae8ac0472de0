"""How a network numbers its hosts, subnets and actions. It is all that a trace's reader needs."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from cage_audit.core.game import Layout
from cage_audit.games.cage2.spec import BLUE_ACTIONS, NOBODY, OBSERVED_BITS


@dataclass(frozen=True)
class Outline:
    host_names: tuple[str, ...]
    subnet_names: tuple[str, ...]
    host_subnets: tuple[int, ...]
    blue_actions: tuple[str, ...]  # by CybORG's names

    @cached_property
    def subnet_of(self) -> NDArray[np.int64]:
        return np.array(self.host_subnets)

    @cached_property
    def actions(self) -> tuple[tuple[str, int], ...]:
        """As `ChallengeWrapper` numbers them: each one's name, and its host or NOBODY."""
        hosts = range(len(self.host_names))
        return tuple(
            (name, host)
            for name in self.blue_actions
            for host in ([NOBODY] if name in ("Sleep", "Monitor") else hosts)
        )

    @cached_property
    def verb_of(self) -> NDArray[np.int8]:
        return np.array([BLUE_ACTIONS[name][0] for name, _ in self.actions], np.int8)

    @cached_property
    def host_of(self) -> NDArray[np.int8]:
        return np.array([host for _, host in self.actions], np.int8)

    @cached_property
    def layout(self) -> Layout:
        hosts = self.host_names
        actions = [name if at == NOBODY else f"{name} {hosts[at]}" for name, at in self.actions]
        bits = [f"{bit} {host}" for host in hosts for bit in OBSERVED_BITS]
        highs = np.ones((1, len(bits)), np.int8)
        return Layout(["Blue"], hosts, self.subnet_names, [actions], [bits], highs)
