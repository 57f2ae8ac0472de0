"""What is CAGE 2's in an audit's report: see `report.scorecard.field.Scorecard`."""

from collections.abc import Iterator
from types import SimpleNamespace
from typing import Any

import numpy as np

from cage_audit.core.game import Episode
from cage_audit.games.cage2.game import cells_of
from cage_audit.games.cage2.metrics import score_column
from cage_audit.games.cage2.spec import HOST_OF, OP_SERVER, SUBNET_NAMES, SUBNET_OF
from cage_audit.report.scorecard.field import Field, mean, shown
from cage_audit.report.scorecard.losses import Loss
from cage_audit.report.table import Table
from cage_audit.traces.reader import Trace

ADVERSARIES = ("b-line-then-meander", "meander-then-b-line")
EVALUATOR = "is seeded once, and plays every cell with one agent"
PHASE = "Adversary"


def shorter_scorings(arm: dict[str, Any], episode: Episode) -> range:
    return range(0)


def cells(field: Field) -> Table:
    arm: Any = SimpleNamespace(**field.arm)
    return field.table(
        "The score's cells",
        "The score adds a mean for each adversary and length of episode.",
        {
            f"{cell.adversary}, {cell.steps} steps": mean(score_column(cell.name), interval=True)
            for cell in cells_of(arm)
        },
    )


def security(field: Field) -> Table:
    def share(above: str, below: str) -> Any:
        return shown(lambda each: each.ratio(above, below, 100))

    return field.table(
        "Security in plain terms",
        "Means for a seed at stock, added over the score's cells. Red's first host, which it never "
        "loses, is not counted.",
        {
            "Host-steps compromised": mean("compromised_host_steps"),
            "Steps with the service down": mean("steps_down"),
            "Exploits tried": mean("exploits"),
            "Exploits that worked, %": share("exploits_worked", "exploits"),
            "Exploits that hit a decoy, %": share("exploits_decoyed", "exploits"),
            "Restores that evicted red, %": share("restores_evicting", "started_restore"),
            "Removes that evicted red, %": share("removes_evicting", "started_remove"),
        },
    )


TABLES = {"cells": cells, "security": security}


def losses(trace: Trace) -> Iterator[Loss]:
    for episodes, steps in trace:
        adversaries = np.array([episode.cell.partition("/")[0] for episode in episodes])
        restored = SUBNET_OF[HOST_OF[steps.sent]]
        for subnet, zone in enumerate(SUBNET_NAMES):
            by_cause = {
                "Red's access": steps.access_loss[..., subnet == SUBNET_OF].sum(axis=2),
                "The stopped service": steps.impact_loss * (subnet == SUBNET_OF[OP_SERVER]),
                "Its own Restores": steps.restore_loss * (restored == subnet),
            }
            for adversary in dict.fromkeys(adversaries.tolist()):
                for cause, points in by_cause.items():
                    yield Loss(zone, adversary, cause, points[adversaries == adversary].sum())
