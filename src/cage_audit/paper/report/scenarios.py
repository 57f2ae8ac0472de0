"""The standing under other scenarios, such as CAGE 4 with its known faults repaired."""

import numpy as np

from cage_audit.core.trials import STOCK
from cage_audit.paper.study.standing import UNDER
from cage_audit.report.scorecard.entry import Entry
from cage_audit.report.scorecard.field import Column, Field, mean, shown
from cage_audit.report.table import NOT_RUN, Number, Table, number
from cage_audit.stats import ranking
from cage_audit.stats.intervals import Estimate, t_interval


def _rank(field: Field, trial: str) -> Column:
    if not field.entries or not all(trial in each.summaries for each in field.entries):
        return lambda each: Number(NOT_RUN)
    scores = np.column_stack([each.by_seed("score", trial) for each in field.entries])
    ranks = dict(zip((each.title for each in field.entries), ranking.ranks(scores), strict=True))
    cells = {title: number(rank, 0, rank.low != rank.high) for title, rank in ranks.items()}
    return lambda each: cells[each.title]


def _change(trial: str) -> Column:
    def paired(each: Entry) -> Estimate:
        return t_interval(each.by_seed("score", trial) - each.by_seed("score"))

    return shown(paired)


def scenarios(field: Field) -> Table:
    columns: dict[str, Column] = {
        "Privileged reads": lambda each: each.privileges,
        "Rank": _rank(field, STOCK),
        "Official": mean("score"),
    }
    for trial, name in field.values(UNDER).items():
        columns |= {
            f"Rank under {name}": _rank(field, trial),
            f"Score under {name}": mean("score", trial, interval=True),
            f"Change under {name}": _change(trial),
        }
    seeds = max((len(each.by_seed("score")) for each in field.entries), default=0)
    return field.table(
        "The standing under other scenarios",
        f"Stock adversary, on the same {seeds:,} seeds. The scenario repaired turns off each known "
        "fault of the simulator that decides a score. A score and its paired change have 95% t "
        "intervals, and a rank its 95% range.",
        columns,
    )
