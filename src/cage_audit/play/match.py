"""One episode in each of a simulator's worlds: each decision is filtered, played and recorded."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from cage_audit.core.arm import Arm
from cage_audit.core.game import Batch, Episode
from cage_audit.core.prices import Prices
from cage_audit.games.policy import Decision
from cage_audit.games.recorder import Origin
from cage_audit.games.simulator import Simulator
from cage_audit.play.filters import Blindfold, Cap, Filter
from cage_audit.play.supervisor import Supervisor
from cage_audit.play.team import Teammates
from cage_audit.traces.cells import DECIMALS


def _origin_of(arm: Arm | None) -> Origin:
    return Origin.SCRIPTED if arm and arm.built_in and arm.built_in.is_scripted else Origin.POLICY


class Match:
    def __init__(
        self,
        arm: Arm,
        prices: Prices | None,
        simulator: Simulator,
        steps: int,
        scored: int,
        mates: Teammates | None = None,
    ) -> None:
        """`simulator` has just been reset."""
        self._simulator, self.steps, self._scored = simulator, steps, scored
        self._recorder = arm.rules.recorder(simulator, steps)
        self._mates, self._origin = mates, np.array(_origin_of(arm))
        if mates:
            self._origin = np.where(mates.plays, _origin_of(arm.of_teammates), self._origin)
        # Of the last step's actions.
        self.origins = np.full(
            (len(simulator), len(simulator.layout.agents)), self._origin, np.int8
        )
        self.spend: Counter[str] = Counter()
        self._cap = Cap(simulator, arm.cap, prices) if prices and arm.cap is not None else None
        filters = (
            arm.rule and Supervisor(simulator, arm.rule, arm.delivery, arm.gap, arm.budget),
            self._cap,
            arm.blind and Blindfold(simulator),
        )
        self._filters = [each for each in filters if isinstance(each, Filter)]

    @property
    def is_overdrawn(self) -> bool:
        """Whether the defender has spent its cap on deciding, and may decide no more."""
        return self._cap is not None and bool(self.spend) and self._cap.is_overdrawn

    def pay(self, spend: Mapping[str, float]) -> None:
        if spend:
            self.spend.update(spend)
            if self._cap:
                self._cap.pay_reported(spend)

    def step(self, decision: Decision) -> None:
        if self._mates:
            decision = self._mates.joined(decision)
        sent = decision.actions
        if self._filters:
            sent = sent.copy()
            self.origins[:] = self._origin
            for each in self._filters:
                each.review(sent, self.origins)
        self._simulator.step(sent, decision.messages)
        self._recorder.record(decision, sent, self.origins)
        for each in self._filters:
            each.after_step()

    def finish(self, seeds: Sequence[int], policy_seeds: Sequence[int], cell: str) -> Batch:
        steps = self._recorder.steps()
        steps.scored[:, self._scored :] = False
        totals = steps.reward[:, : self._scored].sum(axis=1).tolist()
        episodes = [
            Episode(
                seeds[index],
                policy_seeds[index],
                *self._recorder.hosts(index),
                self.steps,
                self._scored,
                round(total, DECIMALS) + 0,  # never a negative zero
                {name: n for each in self._filters for name, n in each.tallies(index).items()},
                cell=cell,
            )
            for index, total in enumerate(totals)
        ]
        return Batch(episodes, steps)
