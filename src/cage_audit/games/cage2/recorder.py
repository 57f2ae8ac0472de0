"""Copying each step of a batch into the arrays of a trace."""

import numpy as np
from numpy.typing import NDArray

from cage_audit.games import recorder
from cage_audit.games.cage2.columns import Steps
from cage_audit.games.cage2.engine.hosts import access_loss
from cage_audit.games.cage2.engine.simulator import Simulator
from cage_audit.games.cage2.engine.state import DECOY_OF, USER_SHELL
from cage_audit.games.cage2.engine.step import restore_loss
from cage_audit.games.cage2.spec import BITS_A_HOST, UNITS
from cage_audit.games.policy import Decision
from cage_audit.jit import kernel
from cage_audit.jit.records import record

ROW = record(
    *((name, "f8") for name in ("reward", "impact_loss", "restore_loss")),
    *((name, "i2") for name in ("proposed", "sent")),
    *((name, "?") for name in ("scored", "service_is_down")),
    *((name, "i1") for name in ("effect", "red_verb", "red_target", "red_exploit", "red_outcome")),
)
HOST_ROW = record(*((name, "i1") for name in ("access", "activity", "belief")), ("decoys", "u1"))


class Recorder(recorder.Recorder):
    def __init__(self, simulator: Simulator, steps: int) -> None:
        self._worlds, self._rules = simulator.worlds, simulator.rules
        self._home, shape = (
            simulator.network.home,
            (len(simulator), steps, len(simulator.layout.hosts)),
        )
        self._steps, self._hosts = np.zeros(shape[:2], ROW), np.zeros(shape, HOST_ROW)
        self._losses = np.zeros(shape)

    def record(self, decision: Decision, sent: NDArray, origins: NDArray[np.int8]) -> None:
        _record(self._worlds, self._rules, decision.actions, self._steps, self._hosts, self._losses)

    def steps(self) -> Steps:
        tables = self._steps, self._hosts
        columns = {name: table[name] for table in tables for name in table.dtype.names or ()}
        return Steps(**columns, access_loss=self._losses)

    def hosts(self, episode: int) -> tuple[list[int], list[int]]:
        return list(range(self._losses.shape[2])), [self._home]


@kernel
def _record(
    worlds: NDArray,
    shared: NDArray,
    proposed: NDArray,
    rows: NDArray,
    hosts: NDArray,
    losses: NDArray,
) -> None:
    """Fill in the step just played, in `rows` [world, step] and the others [world, step, host]."""
    rules = shared[0]
    for index in range(len(worlds)):
        world, step = worlds[index], worlds[index].step - 1
        row, red, bits = rows[index, step], world.red, world.observation
        row.reward, row.scored, row.service_is_down = world.reward, True, world.services_down > 0
        row.proposed, row.sent, row.effect = proposed[index, 0], world.action, world.effect
        row.red_verb, row.red_target = red.verb, red.target
        row.red_exploit, row.red_outcome = red.exploit, red.outcome
        row.impact_loss = world.impact_loss / UNITS
        row.restore_loss = restore_loss(world, rules) / UNITS
        for host in range(rules.host_count):
            cell, at = hosts[index, step, host], host * BITS_A_HOST
            cell.activity, cell.belief = (
                2 * bits[at] + bits[at + 1],
                2 * bits[at + 2] + bits[at + 3],
            )
            cell.access = world.access[host]
            losses[index, step, host] = access_loss(world, rules, host) / UNITS
        for process in world.processes[: world.process_count]:
            if process.program < USER_SHELL:
                hosts[index, step, process.host].decoys |= 1 << DECOY_OF[process.program]
