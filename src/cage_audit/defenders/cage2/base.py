"""What CAGE 2's built-in defenders share."""

from abc import abstractmethod

import numpy as np
from numpy.typing import NDArray

from cage_audit.games.cage2.engine.simulator import Sight
from cage_audit.games.policy import Decision, Policy

Actions = NDArray[np.int64]


class Defender(Policy[Sight]):
    """There is one agent, so a decision is one action for each episode."""

    def start(self, sight: Sight) -> None:
        self._decision = Decision.of(sight.sleeps())

    def decide(self, sight: Sight) -> Decision:
        self._decision.actions[:, 0] = self.act(sight)
        return self._decision

    @abstractmethod
    def act(self, sight: Sight) -> Actions: ...
