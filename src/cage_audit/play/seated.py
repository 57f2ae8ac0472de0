"""A defender on a simulator that other code resets and steps."""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cage_audit.core.errors import InputError
from cage_audit.games.policy import Decision, Policy
from cage_audit.games.simulator import Simulator
from cage_audit.play.batch import BatchEnv


class Seated:
    """It follows the simulator's resets, and must be asked at every step."""

    _decision: Decision

    def __init__(
        self,
        policy: Policy,
        reads: Collection[str],
        simulator: Simulator,
        seeds: Sequence[int] | None = None,
    ) -> None:
        """`seeds` are for its own draws. By default they follow the worlds'."""
        self._policy, self._reads, self._simulator, self._seeds = policy, reads, simulator, seeds
        self._answered = -1, -1  # the reset and the step

    def decide(self) -> Decision:
        """For the step to come. Asking twice gives the same answer."""
        simulator, (resets, last) = self._simulator, self._answered
        if (step := simulator.steps_played) is None:
            raise RuntimeError("No episode is running. Call reset() first.")
        if (simulator.resets, step) == self._answered:
            return self._decision
        if step == 0:
            self._sight = simulator.sight(self._reads, self._seeds or simulator.policy_seeds())
            self._policy.start(self._sight)
        elif (simulator.resets, step) != (resets, last + 1):
            raise InputError(
                f"The defender was not asked at step {step - 1}, and so missed its alerts. Ask it "
                "at every step from a reset on, even when you do not play its answer."
            )
        self._decision, self._answered = self._policy.decide(self._sight), (simulator.resets, step)
        return self._decision


class EnvDefender:
    """What `cage_audit.defender` returns."""

    def __init__(self, seated: Seated, env: Any) -> None:
        self._seated, self._env = seated, env

    def act(self) -> Any:
        """What the environment's `step` takes. Any messages go with that step."""
        batch: BatchEnv = self._env.batch
        indices: NDArray[np.int64] = np.tile(batch.layout.sleep, (len(batch), 1))
        if not batch.simulator.done:
            decision = self._seated.decide()
            indices = batch.features.indices_of(decision.actions)
            batch.next_messages = decision.messages.copy()
        return self._env.as_actions(indices)
