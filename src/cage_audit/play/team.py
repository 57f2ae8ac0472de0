"""A built-in defender that plays the agents which an arm's own defender does not."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from cage_audit.core.arm import Arm
from cage_audit.games.policy import Decision
from cage_audit.games.simulator import Simulator
from cage_audit.play.seated import Seated


class Teammates:
    """They have a sight of their own, so what they may read never reaches the other defender."""

    def __init__(self, arm: Arm) -> None:
        mates = arm.of_teammates
        assert mates and mates.built_in and arm.agents
        self.policy, self._reads = mates.built_in.policy(mates), mates.built_in.reads_in(mates)
        agents = range(len(arm.rules.layout(arm.settings).agents))
        self.plays = np.isin(agents, arm.agents, invert=True)  # by agent

    def start(self, simulator: Simulator, seeds: Sequence[int]) -> None:
        self._seated = Seated(self.policy, self._reads, simulator, seeds)

    def joined(self, own: Decision) -> Decision:
        """Call it at every step."""
        pairs: Any = zip(self._seated.decide(), own, strict=True)
        return Decision._make(np.where(self.plays, *pair).astype(pair[1].dtype) for pair in pairs)
