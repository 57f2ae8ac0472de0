"""What the episode loop asks of a defender."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Self

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from cage_audit.core.arm import Arm
    from cage_audit.weights.checkpoint import Checkpoint

Actions = NDArray[np.int64]
Alerts = NDArray[np.void]  # of `engine.state.ALERT`


class Defender:
    """Plays one episode in each of a batch of worlds. It is never handed the worlds themselves."""

    # Faults of `ChallengeWrapper` that its own wrapper does not have.
    wrapper_fixes: tuple[str, ...] = ()
    evaluator_resets = 1  # between episodes, in the run that gave its published score

    @classmethod
    def for_arm(cls, arm: "Arm", weights: "Checkpoint | None") -> Self:
        return cls()

    def share(self, streams: NDArray[np.void]) -> None:
        """As published, a defender that calls Python's `random` draws from the simulator's."""

    def begin(self, seeds: Sequence[int], steps: int) -> None:
        """New episodes start. Each seed is for any draws of the defender's own."""

    def act(self, observations: NDArray[np.int8], alerts: Alerts) -> Actions:
        """`alerts` are as CybORG's raw observation lists them, if it reads `RAW_ALERTS`."""
        raise NotImplementedError
