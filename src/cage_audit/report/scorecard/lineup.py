"""Defenders that went through the same trials on the same seeds, and what can be asked of each."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cage_audit.core.errors import NotRunError
from cage_audit.core.prices import Prices
from cage_audit.core.trials import DRAW, STOCK
from cage_audit.stats.intervals import Estimate, ratio, t_interval
from cage_audit.stats.variance import sampling_share
from cage_audit.traces.summary import REPORTED


@dataclass
class Entry:
    title: str
    privileges: str
    summaries: dict[str, pd.DataFrame]  # by trial

    def column(self, name: str, trial: str = STOCK) -> NDArray[np.float64]:
        """[seed]. A kind of spend that was never reported is zero."""
        if trial not in self.summaries:
            raise NotRunError(f"{self.title} has not played the trial {trial}.")
        summary = self.summaries[trial]
        if name.startswith(REPORTED) and name not in summary:
            return np.zeros(len(summary))
        return summary[name].to_numpy(float)

    def first_draw(self) -> "Entry":
        """The other trials play this draw alone, so only it may be set against them."""
        kept = {trial: each for trial, each in self.summaries.items() if not trial.startswith(DRAW)}
        return replace(self, summaries=kept)

    def crossed(self, name: str) -> NDArray[np.float64]:
        """[seed, draw], at stock."""
        redraws = [trial for trial in self.summaries if trial.startswith(DRAW)]
        return np.column_stack([self.column(name, trial) for trial in (STOCK, *redraws)])

    def by_seed(self, name: str, trial: str = STOCK) -> NDArray[np.float64]:
        """[seed]. At stock it is the mean over draws. Seeds are independent, so draws count too."""
        return self.crossed(name).mean(axis=1) if trial == STOCK else self.column(name, trial)

    def mean(self, name: str, trial: str = STOCK) -> Estimate:
        return t_interval(self.by_seed(name, trial))

    def ratio(self, above: str, below: str, scale: float = 1) -> Estimate:
        return ratio(scale * self.by_seed(above), self.by_seed(below))

    def sampling_share(self) -> Estimate:
        return sampling_share(self.crossed("score"))

    @property
    def reported_kinds(self) -> set[str]:
        columns = (name for summary in self.summaries.values() for name in summary)
        return {name.removeprefix(REPORTED) for name in columns if name.startswith(REPORTED)}

    def spend(self, prices: Prices, trial: str = STOCK) -> NDArray[np.float64]:
        """[seed]"""
        priced = {f"started_{verb}": price for verb, price in prices.actions.items()}
        priced |= {REPORTED + kind: price for kind, price in prices.reported.items()}
        return np.sum([price * self.by_seed(name, trial) for name, price in priced.items()], axis=0)
