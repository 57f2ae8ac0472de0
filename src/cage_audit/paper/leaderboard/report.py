"""The leaderboard's part of the report."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from cage_audit.core.errors import NotRunError
from cage_audit.core.registry import game_named
from cage_audit.paper.leaderboard.plan import (
    CONDITIONS,
    OBJECTIVES,
    OTHER_ADVERSARIES,
    RIVALS,
    search_sizes,
)
from cage_audit.paper.study.config import Study
from cage_audit.report.leaderboard import entries
from cage_audit.report.leaderboard.cards import card_beside
from cage_audit.report.table import Cell, Number, Table, computed
from cage_audit.stats.intervals import Estimate, t_interval
from cage_audit.stats.ranking import reversals

Summaries = Mapping[str, pd.DataFrame]

TITLE = "The leaderboard"
INTRODUCTION = (
    "Warden is our own defender. In both games it reads the addresses and ports in its raw alerts, "
    "which the usual wrappers drop. A fair defender reads its own observation alone. A privileged "
    "one also reads the simulator. No seed here was used to make a choice in any of our defenders."
)
_INTERVALS = "Mean scores, with 95% intervals."
_COLUMNS = {"official": "score", "executed": "executed_score"}
_MARKS = {"sleep": " (floor)", "ceiling": " (best known, with the truth)"}


def _score(
    summaries: Summaries, trial: str, decimals: int, rival: str | None = None, column: str = "score"
) -> Number:
    """With a `rival` trial, the lead over it on the same seeds."""

    def estimate() -> Estimate:
        if not {trial, rival or trial} <= summaries.keys():
            raise NotRunError(f"The trial {trial} has not been played.")
        return t_interval(summaries[trial][column] - (summaries[rival][column] if rival else 0))

    return computed(estimate, decimals, interval=True)


def _worst(summaries: Summaries, game: str, objective: str, name: str) -> str:
    """The search that did most harm by one score. It may have aimed at the other."""
    trials = [f"{game}/{each}/{name}" for each in OBJECTIVES[game]]
    found = {t: summaries[t][_COLUMNS[objective]].mean() for t in trials if t in summaries}
    return min(found, key=found.__getitem__, default=trials[0])


def _ranked(table: Table, game: str, summaries: Summaries) -> Table:
    """The fair, then the privileged, each from the best in its first condition."""
    rows: list[tuple[Any, list[Cell]]] = []
    for name, entry in entries(game).items():
        trials = [f"{game}/{condition}/{name}" for condition in CONDITIONS[game]]
        reads, first = ", ".join(card_beside(entry).read_kinds), summaries.get(trials[0])
        place = bool(reads), np.inf if first is None else -first["score"].mean()
        words = entry.title + _MARKS.get(name, ""), f"Privileged: {reads}" if reads else "Fair"
        worst = (
            _score(
                summaries, _worst(summaries, game, objective, name), 0, column=_COLUMNS[objective]
            )
            for objective in OBJECTIVES[game]
        )
        rows.append((place, [*words, *(_score(summaries, trial, 1) for trial in trials), *worst]))
    for _, row in sorted(rows, key=lambda each: each[0]):
        table.add(*row)
    return table


def _searched(study: Study) -> str:
    budget, fresh = search_sizes(study)
    return (
        f"The worst found is no bound. Each defender met a search of {budget:,} seeds for each "
        f"objective, begun at the panel. The worst of them is shown, on {fresh} fresh seeds."
    )


def _cage4(study: Study, summaries: Summaries) -> Table:
    table = Table(
        "CAGE 4, against the stock adversary",
        f"{_INTERVALS} {study.leaderboard_seeds:,} seeds. `repaired` mends the simulator's faults, "
        "so its scores compare only with each other. The challenge's best entry was published at "
        f"-113.81, and was not released. {_searched(study)}",
        (
            *("Defender", "Reads", "Score", "Under repaired"),
            *("Worst found", "Worst found, executed effects"),
        ),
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
        f"leaderboard's revision. {_searched(study)} It is on the latest revision, and adds three "
        "cells, since it has one attacker.",
        (
            *("Defender", "Reads", "Leaderboard revision", "Latest revision", "Under all-fixed"),
            "Worst found",
        ),
    )
    return _ranked(table, "cage2", summaries)


def _order(summaries: Summaries) -> Table:
    table = Table(
        "Where the worst case changes the order",
        "One defender passes another if it is behind at stock and ahead when each meets the worst "
        "attacker found for it, and both paired 95% intervals leave out zero.",
        ("Game", "Score", "Defender", "Passes"),
    )
    for game, usual in (("cage4", "stock"), ("cage2", "latest")):
        for objective in OBJECTIVES[game]:
            known, column = entries(game), _COLUMNS[objective]
            both = {
                n: (f"{game}/{usual}/{n}", _worst(summaries, game, objective, n)) for n in known
            }
            names = [name for name in known if {*both[name]} <= summaries.keys()]
            if len(names) < 2:
                continue
            before, after = (
                np.column_stack([summaries[both[name][side]][column] for name in names])
                for side in (0, 1)
            )
            passed: dict[str, list[str]] = {}
            for one, other in sorted(reversals(before, after)):
                passed.setdefault(known[names[one]].title, []).append(known[names[other]].title)
            for title, others in passed.items():
                table.add(game_named(game).title, objective, title, ", ".join(others))
    return table


def tables(study: Study, summaries: Summaries) -> dict[str, Table]:
    return {
        "cage4": _cage4(study, summaries),
        "adversaries": _adversaries(summaries),
        "cage2": _cage2(study, summaries),
        "order": _order(summaries),
    }


def figures(study: Study, summaries: Summaries) -> dict[str, Any]:
    return {}
