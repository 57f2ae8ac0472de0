"""Copying each step of a batch into the arrays of a trace."""

import numpy as np
from numpy.typing import NDArray

from cage_audit.games import recorder
from cage_audit.games.cage4.columns import (
    HARMED_COLUMNS,
    POINT_COLUMNS,
    VALUE_COLUMNS,
    Steps,
)
from cage_audit.games.cage4.engine.actions import Fate
from cage_audit.games.cage4.engine.layout import BLUE_AGENTS, HOSTS, RED_AGENTS, SUBNETS
from cage_audit.games.cage4.engine.mission import HARMS
from cage_audit.games.cage4.engine.simulator import Simulator, executed_cost
from cage_audit.games.cage4.engine.state import FLAGS, SAW_FILE, Access
from cage_audit.games.policy import Decision
from cage_audit.jit import kernel
from cage_audit.jit.records import record

_USUAL_KINDS = {name: kind for name, (kind, _) in VALUE_COLUMNS.items()}
_WIDE_KINDS = _USUAL_KINDS | dict.fromkeys(POINT_COLUMNS, "f8")
_STEP = record(
    *(
        (name, kind.replace("?", FLAGS), VALUE_COLUMNS[name][1])
        for name, kind in _WIDE_KINDS.items()
    ),
    ("access", "i1", HOSTS),
    ("seen", "u1", HOSTS),
    ("harmed", "u1", HOSTS),
)


class Recorder(recorder.Recorder):
    def __init__(self, simulator: Simulator, steps: int) -> None:
        self._worlds = simulator.worlds
        self._kinds = _USUAL_KINDS if simulator.scenario.name == "default" else _WIDE_KINDS
        self._steps = np.zeros((len(simulator), steps), _STEP)
        self._steps["scored"] = True
        self._at_reset = self._worlds["access"].copy()

    def record(self, decision: Decision, sent: NDArray, origins: NDArray[np.int8]) -> None:
        _record(self._worlds, decision.choices, decision.actions, origins, self._steps)

    def steps(self) -> Steps:
        raw = self._steps
        return Steps(
            **{name: raw[name].astype(kind) for name, kind in self._kinds.items()},
            compromised=raw["access"] > Access.NONE.value,
            privileged=raw["access"] == Access.ROOT.value,
            reported=raw["seen"] > 0,
            dense_file=raw["seen"] & SAW_FILE > 0,
            **{name: raw["harmed"] & 1 << harm > 0 for harm, name in enumerate(HARMED_COLUMNS)},
        )

    def hosts(self, episode: int) -> tuple[list[int], list[int]]:
        present, held = self._worlds["exists"][episode], self._at_reset[episode]
        return np.flatnonzero(present).tolist(), np.flatnonzero(held).tolist()


@kernel
def _record(
    worlds: NDArray, choices: NDArray, proposed: NDArray, origins: NDArray, steps: NDArray
) -> None:
    for episode in range(len(worlds)):
        world = worlds[episode]
        row = steps[episode, world.step - 1]
        row.phase, row.reward, row.charge = world.phase, world.reward, world.charge
        for subnet in range(SUBNETS):
            for harm in range(HARMS):
                count = world.harms[subnet, harm]
                row.harms[harm] += count
                row.penalties[harm] += count * world.rules.penalty[world.phase, subnet, harm]
        for agent in range(BLUE_AGENTS):
            blue = world.blue[agent]
            row.busy[agent], row.fate[agent] = blue.fate == Fate.DROPPED, blue.fate
            row.choice[agent] = choices[episode, agent]
            row.proposed[agent] = proposed[episode, agent]
            row.origin[agent] = origins[episode, agent]
            row.sent[agent], row.executed[agent] = blue.sent, blue.executed
            row.executed_charge += executed_cost(world, blue)
        for agent in range(RED_AGENTS):
            red = world.red[agent]
            row.red[agent], row.red_worked[agent] = red.executed, red.worked
        for host in range(HOSTS):
            row.access[host], row.seen[host] = world.access[host], world.seen[host]
            row.harmed[host] = world.harmed[host]
