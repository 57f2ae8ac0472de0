"""How agents see and act. Training and evaluation both go through this, so they agree."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from cage_audit.games.simulator import Simulator


class Features:
    """The simulator's own numbering. A game's subclass may reorder it, or add a memory.

    Call `start` after each reset, and `update` after each step.
    """

    def __init__(self, simulator: "Simulator") -> None:
        self._simulator, self.layout = simulator, simulator.layout
        self.limits = self.layout.action_counts  # by agent: the indices that it may send

    def start(self) -> None:
        pass

    def update(self) -> None:
        pass

    def observe(self) -> NDArray[np.int8]:
        """A new array [world, agent, feature], padded with zeros."""
        return self._simulator.observations()

    def masks(self) -> NDArray[np.int8]:
        """A new array [world, agent, index]. They hold for a whole episode."""
        return self._simulator.action_masks()

    def translate(self, indices: NDArray[np.int64]) -> NDArray:
        """The actions that indices [world, agent] stand for, until the next call."""
        return self._simulator.translate(indices)
