"""The leaderboard's part of the report."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from cage_audit.core.errors import NotRunError
from cage_audit.paper.leaderboard.plan import CONDITIONS, OTHER_ADVERSARIES, RIVALS
from cage_audit.paper.study.config import Study
from cage_audit.report.leaderboard import entries
from cage_audit.report.leaderboard.cards import card_beside
from cage_audit.report.table import Cell, Number, Table, computed
from cage_audit.stats.intervals import Estimate, t_interval

Summaries = Mapping[str, pd.DataFrame]

TITLE = "The leaderboard"
INTRODUCTION = (
    "Warden is our own defender. In both games it reads the addresses and ports in its raw alerts, "
    "which the usual wrappers drop. A fair defender reads its own observation alone. A privileged "
    "one also reads the simulator. No seed here was used to make a choice in any of our defenders."
)
_INTERVALS = "Mean scores, with 95% intervals."
_MARKS = {"sleep": " (floor)", "ceiling": " (best known, with the truth)"}


def _score(summaries: Summaries, trial: str, decimals: int, rival: str | None = None) -> Number:
    """With a `rival` trial, the lead over it on the same seeds."""

    def estimate() -> Estimate:
        if not {trial, rival or trial} <= summaries.keys():
            raise NotRunError(f"The trial {trial} has not been played.")
        return t_interval(summaries[trial]["score"] - (summaries[rival]["score"] if rival else 0))

    return computed(estimate, decimals, interval=True)


def _ranked(table: Table, game: str, summaries: Summaries) -> Table:
    """The fair, then the privileged, each from the best in its first condition."""
    rows: list[tuple[Any, list[Cell]]] = []
    for name, entry in entries(game).items():
        trials = [f"{game}/{condition}/{name}" for condition in CONDITIONS[game]]
        reads, first = ", ".join(card_beside(entry).read_kinds), summaries.get(trials[0])
        place = bool(reads), np.inf if first is None else -first["score"].mean()
        words = entry.title + _MARKS.get(name, ""), f"Privileged: {reads}" if reads else "Fair"
        rows.append((place, [*words, *(_score(summaries, trial, 1) for trial in trials)]))
    for _, row in sorted(rows, key=lambda each: each[0]):
        table.add(*row)
    return table


def _cage4(study: Study, summaries: Summaries) -> Table:
    table = Table(
        "CAGE 4, against the stock adversary",
        f"{_INTERVALS} {study.leaderboard_seeds:,} seeds. `repaired` mends the simulator's faults, "
        "so its scores compare only with each other. The challenge's best entry was published at "
        "-113.81, and was not released.",
        ("Defender", "Reads", "Score", "Under repaired"),
    )
    return _ranked(table, "cage4", summaries)


def _adversaries(summaries: Summaries) -> Table:
    titles = [entries("cage4")[name].title for name in RIVALS]
    table = Table(
        "CAGE 4, against other adversaries",
        f"{_INTERVALS} A tenth as many seeds, and leads are on the same seeds. Warden's search met "
        "Wrecker and Discovery, and none of Trident's.",
        ("Adversary", titles[0], *(f"Lead over {title}" for title in titles[1:])),
    )
    for adversary in OTHER_ADVERSARIES:
        ours, *others = (f"cage4/{adversary}/{name}" for name in RIVALS)
        table.add(adversary, *(_score(summaries, ours, 0, rival) for rival in (None, *others)))
    return table


def _cage2(study: Study, summaries: Summaries) -> Table:
    table = Table(
        "CAGE 2, the nine-way score",
        f"{_INTERVALS} {study.leaderboard_seeds:,} seeds in each cell. `all-fixed` mends the "
        "simulator's faults. The best published entries in each cell add up to -51.64, on the "
        "leaderboard's revision.",
        ("Defender", "Reads", "Leaderboard revision", "Latest revision", "Under all-fixed"),
    )
    return _ranked(table, "cage2", summaries)


def tables(study: Study, summaries: Summaries) -> dict[str, Table]:
    return {
        "cage4": _cage4(study, summaries),
        "adversaries": _adversaries(summaries),
        "cage2": _cage2(study, summaries),
    }


def figures(study: Study, summaries: Summaries) -> dict[str, Any]:
    return {}
