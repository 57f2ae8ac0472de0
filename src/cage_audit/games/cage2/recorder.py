"""Copying each step of a batch into the arrays of a trace."""

import numpy as np
from numpy.typing import NDArray

from cage_audit.games import recorder
from cage_audit.games.cage2.columns import Steps
from cage_audit.games.cage2.engine.simulator import Simulator
from cage_audit.games.cage2.engine.state import USER_SHELL
from cage_audit.games.cage2.engine.step import access_loss
from cage_audit.games.cage2.scenario import UNITS
from cage_audit.games.cage2.spec import BITS_A_HOST, HOSTS, USER0, Cause
from cage_audit.games.policy import Decision
from cage_audit.jit import kernel
from cage_audit.jit.records import record

ROW = record(
    *((name, "f8") for name in ("reward", "impact_loss", "restore_loss")),
    ("access_loss", "f8", HOSTS),
    *((name, "i2") for name in ("proposed", "sent")),
    *((name, "?") for name in ("scored", "service_is_down")),
    *((name, "i1") for name in ("effect", "red_verb", "red_target", "red_exploit", "red_outcome")),
    *((name, "i1", HOSTS) for name in ("access", "activity", "belief")),
    ("decoys", "u1", HOSTS),
)


class Recorder(recorder.Recorder):
    def __init__(self, simulator: Simulator, steps: int) -> None:
        self._worlds, self._steps = simulator.worlds, np.zeros((len(simulator), steps), ROW)

    def record(self, decision: Decision, sent: NDArray, origins: NDArray[np.int8]) -> None:
        _record(self._worlds, decision.actions, self._steps)

    def steps(self) -> Steps:
        return Steps._make(self._steps[name] for name in Steps._fields)

    def hosts(self, episode: int) -> tuple[list[int], list[int]]:
        return list(range(HOSTS)), [USER0]


@kernel
def _record(worlds: NDArray, proposed: NDArray, rows: NDArray) -> None:
    """Fill in the step just played, in `rows` [world, step]."""
    for index in range(len(worlds)):
        world = worlds[index]
        row, red = rows[index, world.step - 1], world.red
        row.reward, row.scored, row.service_is_down = world.reward, True, world.service_is_down
        row.proposed, row.sent, row.effect = proposed[index, 0], world.action, world.effect
        row.red_verb, row.red_target = red.verb, red.target
        row.red_exploit, row.red_outcome = red.exploit, red.outcome
        row.impact_loss = world.losses[Cause.IMPACT.value] / UNITS
        row.restore_loss = world.losses[Cause.RESTORE.value] / UNITS
        for host in range(HOSTS):
            bits, at = world.observation, host * BITS_A_HOST
            row.activity[host] = 2 * bits[at] + bits[at + 1]
            row.belief[host] = 2 * bits[at + 2] + bits[at + 3]
            row.access[host] = world.access[host]
            row.access_loss[host] = access_loss(world, host) / UNITS
        for process in world.processes[: world.process_count]:
            if process.program < USER_SHELL:
                row.decoys[process.host] |= 1 << process.program
