"""Defenders that went through the same trials on the same seeds, and what can be asked of each."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cage_audit.core.errors import NotRunError
from cage_audit.core.prices import Prices
from cage_audit.play.trials import STOCK, Kind, Trial
from cage_audit.report.table import Cell, Table, computed
from cage_audit.stats.intervals import Estimate, ratio, t_interval
from cage_audit.stats.variance import sampling_share
from cage_audit.traces.summary import REPORTED

SCORES = {"score": "Official", "executed_score": "Executed effects"}


@dataclass
class Entry:
    title: str
    privileges: str
    summaries: dict[Trial, pd.DataFrame]

    def column(self, name: str, trial: Trial = STOCK) -> NDArray[np.float64]:
        """[seed]. A kind of spend that was never reported is zero."""
        if trial not in self.summaries:
            raise NotRunError(f"{self.title} has not played the trial {trial}.")
        summary = self.summaries[trial]
        if name not in summary and not name.startswith(REPORTED):
            raise NotRunError(f"The game does not count {name}.")
        return summary[name].to_numpy(float) if name in summary else np.zeros(len(summary))

    def first_draw(self) -> "Entry":
        """The other trials play this draw alone, so only it may be set against them."""
        kept = {trial: each for trial, each in self.summaries.items() if trial.kind != Kind.DRAW}
        return replace(self, summaries=kept)

    def crossed(self, name: str) -> NDArray[np.float64]:
        """[seed, draw], at stock."""
        redraws = [trial for trial in self.summaries if trial.kind == Kind.DRAW]
        return np.column_stack([self.column(name, trial) for trial in (STOCK, *redraws)])

    def by_seed(self, name: str, trial: Trial = STOCK) -> NDArray[np.float64]:
        """[seed]. At stock it is the mean over draws. Seeds are independent, so draws count too."""
        return self.crossed(name).mean(axis=1) if trial == STOCK else self.column(name, trial)

    def mean(self, name: str, trial: Trial = STOCK) -> Estimate:
        return t_interval(self.by_seed(name, trial))

    def ratio(self, above: str, below: str) -> Estimate:
        return ratio(self.by_seed(above), self.by_seed(below))

    def percent(self, part: str, whole: str) -> Estimate:
        return Estimate(*np.clip(ratio(100 * self.by_seed(part), self.by_seed(whole)), 0, 100))

    def sampling_share(self) -> Estimate:
        return sampling_share(self.crossed("score"))

    @property
    def reported_kinds(self) -> set[str]:
        columns = (name for summary in self.summaries.values() for name in summary)
        return {name.removeprefix(REPORTED) for name in columns if name.startswith(REPORTED)}

    def spend(self, prices: Prices, trial: Trial = STOCK) -> NDArray[np.float64]:
        """[seed]"""
        priced = {f"started_{verb}": price for verb, price in prices.actions.items()}
        priced |= {REPORTED + kind: price for kind, price in prices.reported.items()}
        spent = (price * self.by_seed(name, trial) for name, price in priced.items())
        return sum(spent, 0 * self.column("score", trial))


Column = Callable[[Entry], Cell]


@dataclass
class Lineup:
    entries: list[Entry]
    sleep: Entry
    trials: list[Trial]
    prices: Prices
    scenario: dict[str, Any] = field(default_factory=dict)  # as in a trace's header
    cells: Sequence[str] = ()

    def values(self, kind: Kind) -> dict[Trial, str]:
        """The trials of one kind, such as the caps, each with its value."""
        return {trial: trial.value for trial in self.trials if trial.kind == kind}

    def table(self, title: str, note: str, columns: dict[str, Column]) -> Table:
        """With a row for each defender."""
        rows = [[each.title, *(cell(each) for cell in columns.values())] for each in self.entries]
        return Table(title, note, ("Defender", *columns), rows)


def shown(compute: Callable[[Entry], Estimate], decimals: int = 1, interval: bool = True) -> Column:
    return lambda each: computed(lambda: compute(each), decimals, interval)


def mean(name: str, trial: Trial = STOCK, interval: bool = False) -> Column:
    return shown(lambda each: each.mean(name, trial), 1, interval)
