"""Annexes: studies beside the paper's, each with a target, a folder and a part of the report.

An annex is a package in `paper/` with two modules. Its `plan`, which loads quickly, is listed
here. Its `report` is listed in `paper/report/build.py`.
"""

from pathlib import Path
from typing import Protocol

from cage_audit.core.arm import Arm
from cage_audit.paper.cage2 import plan as cage2
from cage_audit.paper.leaderboard import plan as leaderboard
from cage_audit.paper.pairs import plan as pairs
from cage_audit.paper.rounding import plan as rounding
from cage_audit.paper.study.catalogue import FIGURE_FORMATS, TABLE_FORMATS
from cage_audit.paper.study.config import Study
from cage_audit.paper.study.searches import Search
from cage_audit.paper.study.standing import Standing


class Plan(Protocol):
    TABLES: tuple[str, ...]
    FIGURES: tuple[str, ...]
    TRAINS: bool  # if so, it is no part of `all`, and its trials are rows of `Paired`

    def arms(self, study: Study) -> dict[str, Arm]:
        """By trial. Empty if the study leaves it out. A plan may list `searches` likewise."""


ANNEXES: dict[str, Plan] = {
    "cage2": cage2,
    "leaderboard": leaderboard,
    "pairs": pairs,
    "rounding": rounding,
}


class Annex:
    def __init__(self, name: str, study: Study) -> None:
        plan = ANNEXES[name]
        self.name, self.arms, self.trains = name, plan.arms(study), plan.TRAINS
        self._standing = {_resolved(arm): name for name, arm in Standing(study).playable.items()}
        self.playable = {
            trial: arm
            for trial, arm in self.arms.items()
            if not study.goes_without(arm.release) and (study.train or not self.trains)
        }
        self.searches: dict[str, Search] = plan.searches(study) if hasattr(plan, "searches") else {}
        self.searchable = {
            trial: search
            for trial, search in self.searches.items()
            if not study.goes_without(search.arm.release)
        }
        self.files = [
            Path(name, result + suffix)
            for results, suffixes in ((plan.TABLES, TABLE_FORMATS), (plan.FIGURES, FIGURE_FORMATS))
            for result in results
            for suffix in suffixes
        ]

    def shared(self, trial: str) -> str | None:
        """The standing comparison's trial with the same arm, which is not played again."""
        return self._standing.get(_resolved(self.arms[trial]))

    def summary_files(self, trial: str) -> list[Path]:
        """Where it may be within a study's folder. The workflow writes the first."""
        if trial in self.searches:
            return [Path(self.name, f"attacks/{trial}.json")]
        if self.trains:
            return [Study.summary_file(trial)]
        own = Path(self.name, f"summaries/{trial}.csv.gz")
        return [Standing.summary_file(shared), own] if (shared := self.shared(trial)) else [own]

    def summary_file(self, trial: str) -> Path:
        return self.summary_files(trial)[0]


def _resolved(arm: Arm) -> Arm:
    return arm.model_copy(update={"weights": arm.weights and arm.weights.resolve()})


def annexes_of(study: Study) -> dict[str, Annex]:
    """Those that the study does not leave out."""
    every = (Annex(name, study) for name in ANNEXES)
    return {annex.name: annex for annex in every if annex.arms}


def in_all(annexes: dict[str, Annex]) -> dict[str, Annex]:
    """Those that the target `all` plays."""
    return {name: annex for name, annex in annexes.items() if annex.playable and not annex.trains}
