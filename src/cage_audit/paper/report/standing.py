"""The standing comparison's tables and figures, from whichever of its trials have been played."""

from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from cage_audit.core.arm import Arm
from cage_audit.paper.report.scenarios import scenarios
from cage_audit.paper.report.titles import title_of
from cage_audit.paper.study.standing import Standing
from cage_audit.play.trials import STOCK
from cage_audit.report.card import built_in_reads
from cage_audit.report.scorecard import cage4, costs, ranks
from cage_audit.report.scorecard.lineup import Entry, Lineup
from cage_audit.report.table import Table
from cage_audit.traces.checksums import SideBySide
from cage_audit.traces.summary import MAYBE_READ, READ, read_summary

_TABLES = {
    "scores": ranks.scores,
    "ranks": ranks.ranks,
    "reversals": ranks.reversals,
    "adversaries": ranks.adversaries,
    "scenarios": scenarios,
    "caps": costs.caps,
    "spend": costs.spend,
    "gains": costs.gains,
    **cage4.EXTRAS.tables,
}


def _entry(standing: Standing, folder: Path, name: str, side_by_side: SideBySide) -> Entry:
    arm, summaries = standing.defenders[name], {}
    for trial in standing.trials:
        if (path := folder / standing.summary_file(f"{name}/{trial}")).exists():
            summaries[trial] = read_summary(path)
            side_by_side.check(summaries[trial], standing.arms[f"{name}/{trial}"], path)
    return Entry(title_of(name), ", ".join(_reads(arm, summaries.values())) or "none", summaries)


def _reads(arm: Arm, summaries: Iterable[pd.DataFrame]) -> list[str]:
    """A program's are those seen in any trial. Only an audit can settle a maybe."""
    if arm.built_in:
        return built_in_reads(arm.model_dump(), arm.busy_check)
    columns = {column for summary in summaries for column in summary}
    read, maybe = (
        {
            column.removeprefix(kind).replace("_", " ")
            for column in columns
            if column.startswith(kind)
        }
        for kind in (READ, MAYBE_READ)
    )
    return sorted(read) + [f"maybe {kind}" for kind in sorted(maybe - read)]


def standing_lineup(standing: Standing, folder: Path) -> Lineup:
    """Best first. A defender that has not played at stock is left out."""
    side_by_side = SideBySide()
    every = {name: _entry(standing, folder, name, side_by_side) for name in standing.defenders}
    played = [each for each in every.values() if STOCK in each.summaries]
    played.sort(key=lambda each: -each.mean("score").value)
    sleeps = (every[name] for name, arm in standing.defenders.items() if arm.defender == "sleep")
    sleep = next(sleeps, Entry("Sleep", "none", {}))
    return Lineup(played, sleep, list(standing.trials), standing.prices)


def standing_tables(lineup: Lineup) -> dict[str, Table]:
    return {name: build(lineup) for name, build in _TABLES.items()}
