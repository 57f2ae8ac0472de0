"""The order of the defenders, and whether it holds."""

import numpy as np
from numpy.typing import NDArray

from cage_audit.play.trials import STOCK, Kind, Trial
from cage_audit.report.scorecard.lineup import SCORES, Column, Lineup, mean
from cage_audit.report.table import NOT_RUN, Number, Table, number
from cage_audit.stats import ranking
from cage_audit.stats.intervals import Estimate


def _conditions(lineup: Lineup) -> dict[str, tuple[str, Trial]]:
    """The score and the trial of each."""
    against, caps = lineup.values(Kind.AGAINST).items(), reversed(lineup.values(Kind.CAP).items())
    return {
        **{title: (score, STOCK) for score, title in SCORES.items()},
        **{f"Against {name}": ("score", trial) for trial, name in against},
        **{f"Cap {cap}": ("score", trial) for trial, cap in caps},
    }


def _by_seed(lineup: Lineup, score: str, trial: Trial) -> NDArray | None:
    """[seed, defender], if all have played."""
    if lineup.entries and all(trial in each.summaries for each in lineup.entries):
        return np.column_stack([each.by_seed(score, trial) for each in lineup.entries])
    return None


def score_tables(lineup: Lineup) -> dict[str, NDArray]:
    """For each condition that all have played. The official one comes first."""
    tables = {title: _by_seed(lineup, *each) for title, each in _conditions(lineup).items()}
    return {title: table for title, table in tables.items() if table is not None}


def rank(lineup: Lineup, score: str = "score", trial: Trial = STOCK) -> Column:
    if (table := _by_seed(lineup, score, trial)) is None:
        return lambda each: Number(NOT_RUN)
    ranks = dict(zip(map(id, lineup.entries), ranking.ranks(table), strict=True))
    return lambda each: number(found := ranks[id(each)], 0, interval=found.low != found.high)


def scores(lineup: Lineup) -> Table:
    return lineup.table(
        "The standing under both scores",
        "Stock adversary. A score has a 95% t interval, and a rank its 95% range, if it is "
        "in doubt. The executed-effects score charges only for Restores that ran "
        "and Impacts that worked. H-MARL is scored on 500 steps, as released, and others on 499.",
        {
            "Privileged reads": lambda each: each.privileges,
            "Rank": rank(lineup),
            "Official": mean("score", interval=True),
            "Rank by executed effects": rank(lineup, "executed_score"),
            "Executed effects": mean("executed_score", interval=True),
        },
    )


def ranks(lineup: Lineup) -> Table:
    return lineup.table(
        "Rank under each score, adversary and cap",
        "Each column but the second ranks by the official score. Brackets hold its 95% range.",
        {title: rank(lineup, *each) for title, each in _conditions(lineup).items()},
    )


def adversaries(lineup: Lineup) -> Table:
    attackers = {cell.partition("/")[0] for cell in lineup.cells}
    panel = lineup.values(Kind.PANEL)
    trials = {STOCK: "stock"} | lineup.values(Kind.AGAINST)
    trials |= {trial: f"{name} (panel)" for trial, name in panel.items()}
    return lineup.table(
        "Under each adversary",
        "Intervals are 95% t intervals over seeds."
        + " Stock adds a score against each of its attackers." * (len(attackers) > 1)
        + " The panel is the strongest that we have found, on fewer seeds." * bool(panel),
        {
            f"{adversary}, {title.lower()}": mean(score, trial, interval=True)
            for trial, adversary in trials.items()
            for score, title in SCORES.items()
        },
    )


def reversals(lineup: Lineup) -> Table:
    table = Table(
        "Does the ranking change?",
        "Each row is set against the official score at stock with no cap. A pair is reversed if "
        "its paired 95% interval leaves out zero both times, on opposite sides.",
        ("Condition", "First", "Kendall's tau", "Pairs reversed", "Who overtakes whom"),
    )
    titles, tables = [each.title for each in lineup.entries], score_tables(lineup)
    for condition, after in list(tables.items())[1:]:
        before = tables[SCORES["score"]]
        overtaken: dict[str, list[str]] = {}
        for leader, other in sorted(pairs := ranking.reversals(before, after)):
            overtaken.setdefault(titles[leader], []).append(titles[other])
        table.add(
            condition,
            titles[after.sum(axis=0).argmax()],
            number(Estimate(ranking.agreement(before, after)), 2),
            Number(str(len(pairs))),
            "; ".join(
                f"{leader} passes {', '.join(others)}" for leader, others in overtaken.items()
            ),
        )
    return table
