"""Copying each step of a batch into the arrays of a trace."""

from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cage_audit.games.policy import Decision
from cage_audit.games.simulator import Simulator


class Origin(IntEnum):
    """Who chose the action that was sent."""

    POLICY = 0
    SUPERVISOR = 1
    SCRIPTED = 2
    CAP = 3  # it sent Sleep in place of an action that the budget could not pay for


class Steps(NamedTuple):
    """Whole episodes. Every array is [episode, step, ...], as things stand after the step."""

    reward: NDArray[np.float64]
    scored: NDArray[np.bool_]
    # By agent.
    proposed: NDArray
    sent: NDArray
    started: NDArray  # the verb of what was sent
    # By feature.
    observation: NDArray[np.int8]  # before any blinding, with the agents side by side
    state: NDArray[np.int8]


class Recorder:
    """It keeps what every simulator tells. A game with more to tell has a subclass."""

    def __init__(self, simulator: Simulator, steps: int) -> None:
        """`simulator` has just been reset, and will play `steps` steps."""
        self._simulator = simulator
        self._rows: list[Steps] = []

    def record(self, decision: Decision, sent: NDArray, origins: NDArray[np.int8]) -> None:
        """Call after each step."""
        simulator, count = self._simulator, len(sent)
        actions = decision.actions.copy(), sent.copy(), simulator.verbs_started(sent)
        seen = simulator._observe().reshape(count, -1), simulator.state()
        self._rows.append(Steps(simulator.rewards().copy(), np.ones(count, bool), *actions, *seen))

    def steps(self) -> Any:
        """A named tuple of the trace's columns. Every step in it is `scored`."""
        return Steps._make(np.stack(column, 1) for column in zip(*self._rows, strict=True))

    def hosts(self, episode: int) -> tuple[list[int], list[int]]:
        """Those of its network, and those that red held at the start."""
        return list(range(len(self._simulator.layout.hosts))), []
