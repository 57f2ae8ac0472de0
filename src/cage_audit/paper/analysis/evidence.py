"""The summaries of a study's arms, found by what each arm is."""

import copy
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from cage_audit.core.errors import NotRunError
from cage_audit.paper.study import Study
from cage_audit.paper.study.conditions import Condition, conditions_of
from cage_audit.traces.checksums import SideBySide
from cage_audit.traces.reader import Trace
from cage_audit.traces.summary import read_summary, summarise

Summary = dict[str, NDArray[np.int64]]


class Evidence:
    def __init__(self, study: Study, folder: Path) -> None:
        """`folder` holds summaries/ARM.csv, or else traces/ARM.parquet."""
        self.study, self.folder = study, folder
        self.conditions = conditions_of(study)
        self.used: dict[str, None] = {}  # the arms read so far, in order
        self.is_resample = False
        self._side_by_side = SideBySide()
        self._names = {condition: name for name, condition in reversed(self.conditions.items())}
        self._summaries: dict[str, Summary] = {}
        self._episodes: NDArray[np.int64] | None = None
        self._runs: Mapping[int, int] = {}
        self._shifts: Mapping[Condition, float] = {}

    def only(self, names: Iterable[str]) -> Self:
        view = copy.copy(self)
        view.conditions = {name: self.conditions[name] for name in names}
        view._names = {arm: name for arm, name in self._names.items() if name in view.conditions}
        return view

    def first(self, episodes: int) -> Self:
        view = copy.copy(self)
        view._episodes, view.used = np.arange(episodes), {}
        return view

    def resampled(
        self,
        episodes: NDArray[np.int64],
        runs: Mapping[int, int] = {},
        shifts: Mapping[Condition, float] = {},
    ) -> Self:
        """With these episodes of every arm, and each run in `runs` standing for another.

        An arm in `shifts` scores that much more, on every draw.
        """
        view = copy.copy(self)
        view._episodes, view._runs, view._shifts = episodes, runs, shifts
        view.used, view.is_resample = {}, True
        return view

    def __contains__(self, condition: Condition) -> bool:
        return condition in self._names

    def arms(self, **fields: object) -> list[Condition]:
        """Those with these settings, in the order of their rows."""
        return [arm for arm in dict.fromkeys(self.conditions.values()) if arm.but(**fields) == arm]

    def column(self, condition: Condition, column: str) -> NDArray[np.int64]:
        """[episode]"""
        if condition.run is not None and condition.run in self._runs:
            condition = condition.but(run=self._runs[condition.run])
        if condition not in self._names:
            raise NotRunError(f"The study has no arm of {_described(condition)}.")
        name = self._names[condition]
        if column not in self.summary(name):
            raise NotRunError(f"The summary of {name} has no {column}. Summarise its trace again.")
        values = self.summary(name)[column]
        if self._shifts and column == "score":
            values = values + round(self._shifts.get(condition.but(draw=None), 0))
        self.used[name] = None
        if self._episodes is None:
            return values
        if len(values) < len(self._episodes):
            raise NotRunError(
                f"{name} has {len(values)} episodes, of {len(self._episodes)} needed."
            )
        return values[self._episodes]

    def summary(self, name: str) -> Summary:
        if name not in self._summaries:
            self._summaries[name] = self._read(name)
        return self._summaries[name]

    def _read(self, name: str) -> Summary:
        row = self.study.rows[name]
        path = self.folder / self.study.summary_file(name)
        trace = self.folder / f"traces/{name}.parquet"
        if (row.run and not self.study.train) or not (path.exists() or trace.exists()):
            needs = (
                f" It needs the training run {row.run} at update {row.update}." if row.run else ""
            )
            raise NotRunError(f"{name} has not been played.{needs}")
        path = path if path.exists() else trace
        summary = summarise(Trace(path)) if path == trace else read_summary(path)
        self._side_by_side.check(summary, self.study.arm_named[name], path)
        return {column: values.to_numpy() for column, values in summary.items()}


def _described(condition: Condition) -> str:
    settings = [
        f"{field} {value}"
        for field, value, usual in zip(Condition._fields, condition, Condition(), strict=True)
        if value != usual and field not in ("defender", "adversary")
    ]
    return ", ".join([f"{condition.defender} against {condition.adversary}", *settings])
