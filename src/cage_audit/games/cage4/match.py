"""What stands between a defender and the simulator."""

from cage_audit.core.arm import Arm
from cage_audit.core.game import Batch
from cage_audit.core.prices import Prices
from cage_audit.defenders.cage4.base import Decision
from cage_audit.games.cage4.columns import Origin
from cage_audit.games.cage4.engine.simulator import Simulator
from cage_audit.games.cage4.meter import Meter
from cage_audit.games.cage4.recorder import Recorder
from cage_audit.games.cage4.supervisor import Supervisor


class Match:
    """One episode in each world of a simulator that has just been reset.

    Each decision passes the supervisor and the meter, is played, and is recorded.
    """

    def __init__(
        self, arm: Arm, prices: Prices | None, simulator: Simulator, steps: int, scored: int
    ) -> None:
        is_scripted = arm.built_in and arm.built_in.is_scripted
        origin = Origin.SCRIPTED if is_scripted else Origin.POLICY
        self._arm, self._simulator = arm, simulator
        self._supervisor = Supervisor(simulator, arm.rule, arm.delivery, arm.gap, arm.budget)
        self._recorder = Recorder(simulator, steps, scored, origin)
        self.meter = Meter(simulator, arm.cap, prices)

    def step(self, decision: Decision) -> None:
        sent = self.meter.review(self._supervisor.review(decision.actions))
        self._simulator.step(sent, decision.messages)
        self._recorder.record(decision, self._supervisor.overrode, self.meter.declined)
        if self._arm.blind:
            worlds = self._simulator.worlds
            worlds["seen"] = worlds["connection_count"] = worlds["alert_count"] = 0

    def finish(self, seeds: list[int]) -> Batch:
        tallies = [self._supervisor.tallies(index) for index in range(len(seeds))]
        policy_seeds = [self._arm.policy_seed(seed) for seed in seeds]
        return self._recorder.finish(seeds, policy_seeds, tallies)
