"""What each attempt of a run earned, out of what."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from cage_audit.llm.attempts import Attempt
from cage_audit.llm.intervals import bounded_share
from cage_audit.llm.runs import Run
from cage_audit.llm.settings import Settings
from cage_audit.stats.intervals import Estimate

Unit = tuple[str, str]  # a sample's id and its target's digest


@dataclass
class Scoring:
    """Arrays are [attempt], in the run's order."""

    run: Run
    asked: str | None = None  # the scorer that the user named

    @cached_property
    def scorers(self) -> list[str]:
        return list(dict.fromkeys(name for each in self.run.attempts for name in each.values))

    @cached_property
    def scorer(self) -> str | None:
        wishes = [*self.run.convention.scorers, *self.run.last.headline, *self.scorers]
        for wish in [self.asked] if self.asked else wishes:
            for name in self.scorers:
                if wish in (name, *name.split(".", 1)):
                    return name
        return None

    def values(self, scorer: str | None) -> NDArray[np.float64]:
        """NaN where there is no score."""
        return np.array([each.values.get(scorer or "", np.nan) for each in self.run.attempts])

    @cached_property
    def _stated_points(self) -> dict[str, float]:
        """By id, since an epoch that failed has no score to state them in."""
        return {each.id: each.points for each in self.run.attempts if each.points is not None}

    @property
    def has_points(self) -> bool:
        return bool(self._stated_points)

    @cached_property
    def without_points(self) -> int:
        """Samples that state none, in a run where others do."""
        ids = {each.id for each in self.run.attempts}
        return len(ids - self._stated_points.keys()) if self.has_points else 0

    @cached_property
    def points(self) -> NDArray[np.float64]:
        return np.array([self._stated_points.get(each.id, 1.0) for each in self.run.attempts])

    @cached_property
    def counts_points(self) -> bool:
        """Whether the scorer's values are points already, and not shares of them."""
        named = "points" in (self.scorer or "")
        return self.has_points and bool(named or (self.values(self.scorer) > 1).any())

    def is_stopped(self, attempt: Attempt) -> bool:
        at_cost_limit = attempt.limit is not None and attempt.limit[0] == "cost"
        return attempt.failed or (at_cost_limit and self.run.convention.cost_limit_fails)

    @cached_property
    def earned(self) -> NDArray[np.float64]:
        """In points. An attempt with no score earns none, and stays in the denominator."""
        values = np.nan_to_num(self.values(self.scorer))
        values[[self.is_stopped(each) for each in self.run.attempts]] = 0
        if self.counts_points or not self.has_points:
            return values
        hints = np.array([each.hint_cost or 0.0 for each in self.run.attempts])
        # A scorer that gives a part of the points has charged for its hints itself.
        return np.where(values == 1, np.maximum(self.points - hints, 0), values * self.points)

    @cached_property
    def in_range(self) -> bool:
        """Points can be lost, as by a defender that does worse than Sleep. A share cannot."""
        least = -np.inf if self.counts_points else 0
        return bool(((self.earned >= least) & (self.earned <= self.points)).all())

    @property
    def is_usable(self) -> bool:
        is_weighed = not self.without_points and self.points.sum() > 0
        return self.scorer is not None and self.in_range and bool(is_weighed)

    @cached_property
    def units(self) -> dict[Unit, int]:
        """Each sample's place in the arrays that `by_unit` returns."""
        keys = dict.fromkeys((each.id, each.target) for each in self.run.attempts)
        return {key: place for place, key in enumerate(keys)}

    def by_unit(self, amounts: NDArray) -> NDArray[np.float64]:
        """The mean over each sample's epochs."""
        return np.bincount(self._places, amounts) / np.bincount(self._places)

    @cached_property
    def problems(self) -> dict[str, Settings]:
        """By id, what each sample asks and is worth."""
        worth = {id: {"points": str(points)} for id, points in self._stated_points.items()}
        return {each.id: each.problem | worth.get(each.id, {}) for each in self.run.attempts}

    def share(self, amounts: NDArray, units: Sequence[Unit], lowest: float) -> Estimate:
        """Of those units' points. A game's episodes of one seed are not independent, and count
        as one."""
        seeds = {a.id: a.record.setup.seed for a in self.run.attempts if a.record}
        draws = [ascii(seeds.get(unit[0], unit)) for unit in units]
        draw = np.unique(draws, return_inverse=True)[1]
        points = self.by_unit(self.points)[[self.units[unit] for unit in units]]
        return bounded_share(np.bincount(draw, amounts), np.bincount(draw, points), lowest)

    def shares(self) -> NDArray[np.float64]:
        """What each attempt adds to the run's score."""
        epochs = np.bincount(self._places)[self._places]
        return self.earned / epochs / self.by_unit(self.points).sum()

    @cached_property
    def _places(self) -> NDArray[np.int64]:
        return np.array([self.units[each.id, each.target] for each in self.run.attempts], int)
