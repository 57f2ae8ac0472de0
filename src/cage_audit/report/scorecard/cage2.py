"""What is CAGE 2's in an audit's report."""

from collections.abc import Iterator

import numpy as np

from cage_audit.games.cage2.metrics import impact_losses, score_column
from cage_audit.games.cage2.network import outline_of
from cage_audit.report.scorecard.extras import Extras, Loss
from cage_audit.report.scorecard.lineup import Column, Lineup, mean, shown
from cage_audit.report.table import Table
from cage_audit.traces.reader import Trace


def cells(lineup: Lineup) -> Table:
    columns = {
        f"{cell.replace('/', ', ')} steps": mean(score_column(cell), interval=True)
        for cell in lineup.cells
    }
    note = "The score adds a mean for each adversary and length of episode."
    return lineup.table("The score's cells", note, columns)


def security(lineup: Lineup) -> Table:
    def share(above: str, below: str) -> Column:
        return shown(lambda each: each.percent(above, below))

    return lineup.table(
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


def losses(trace: Trace) -> Iterator[Loss]:
    outline = outline_of(trace.header)
    for episodes, steps in trace:
        adversaries = np.array([episode.cell.partition("/")[0] for episode in episodes])
        restored, impacts = (
            outline.subnet_of[outline.host_of[steps.sent]],
            impact_losses(steps, outline),
        )
        for subnet, zone in enumerate(outline.subnet_names):
            inside = subnet == outline.subnet_of
            by_cause = {
                "Red's access": steps.access_loss[..., inside].sum(axis=2),
                "The stopped service": impacts[..., inside].sum(axis=2),
                "Its own Restores": steps.restore_loss * (restored == subnet),
            }
            for adversary in dict.fromkeys(adversaries.tolist()):
                for cause, points in by_cause.items():
                    yield Loss(zone, adversary, cause, points[adversaries == adversary].sum())


EXTRAS = Extras(
    adversaries=("b-line-then-meander", "meander-then-b-line"),
    evaluator="is seeded once, and plays every cell with one agent",
    scale="Zero is perfect",
    tables={"cells": cells, "security": security},
    losses=losses,
    phase="Adversary",
)
