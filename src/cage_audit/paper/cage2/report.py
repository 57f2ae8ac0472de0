"""The CAGE 2 study's part of the report."""

from collections.abc import Callable, Mapping
from functools import partial

import pandas as pd
from matplotlib.figure import Figure

from cage_audit.paper.cage2 import figures as plots
from cage_audit.paper.cage2.evidence import Evidence
from cage_audit.paper.cage2.plan import FIGURES, TABLES
from cage_audit.paper.cage2.tables import blind, changes, faults, gaps, intervals, published, switch
from cage_audit.paper.study.config import Study
from cage_audit.report.table import Table

TITLE = "What a CAGE 2 score measures"
INTRODUCTION = (
    "A CAGE 2 score adds nine means: episodes of 30, 50 and 100 steps, against the attackers "
    "B-line, Meander and Sleep. Its leaderboard was scored on a simulator that was changed within "
    "a week. We play both revisions, and ask how far a score depends on the revision, on the "
    "number of episodes, on the simulator's faults, on alerts, and on a predictable attacker."
)


def tables(study: Study, summaries: Mapping[str, pd.DataFrame]) -> dict[str, Table]:
    makers = (published, changes, intervals, gaps, faults, blind, switch)
    return {name: make(Evidence(summaries)) for name, make in zip(TABLES, makers, strict=True)}


def figures(
    study: Study, summaries: Mapping[str, pd.DataFrame]
) -> dict[str, tuple[Callable[[], Figure], str]]:
    drawn = (plots.gaps, plots.GAPS), (plots.faults, plots.FAULTS_WORTH)
    return {
        name: (partial(plot, Evidence(summaries)), caption)
        for name, (plot, caption) in zip(FIGURES, drawn, strict=True)
    }
