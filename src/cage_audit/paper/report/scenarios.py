"""The standing under other scenarios, such as CAGE 4 with its known faults repaired."""

from cage_audit.play.trials import Kind, Trial
from cage_audit.report.scorecard.lineup import Column, Entry, Lineup, mean, shown
from cage_audit.report.scorecard.ranks import rank
from cage_audit.report.table import Table
from cage_audit.stats.intervals import Estimate, t_interval


def _change(trial: Trial) -> Column:
    def paired(each: Entry) -> Estimate:
        return t_interval(each.by_seed("score", trial) - each.by_seed("score"))

    return shown(paired)


def scenarios(lineup: Lineup) -> Table:
    columns: dict[str, Column] = {
        "Privileged reads": lambda each: each.privileges,
        "Rank": rank(lineup),
        "Official": mean("score"),
    }
    for trial, name in lineup.values(Kind.UNDER).items():
        columns |= {
            f"Rank under {name}": rank(lineup, trial=trial),
            f"Score under {name}": mean("score", trial, interval=True),
            f"Change under {name}": _change(trial),
        }
    seeds = max((len(each.by_seed("score")) for each in lineup.entries), default=0)
    return lineup.table(
        "The standing under other scenarios",
        f"Stock adversary, on the same {seeds:,} seeds. The scenario repaired turns off each known "
        "fault of the simulator that decides a score. A score and its paired change have 95% t "
        "intervals, and a rank its 95% range.",
        columns,
    )
