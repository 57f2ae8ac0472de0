"""What the CAGE 2 study measured, and the published values that it is compared with."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cage_audit.core.errors import NotRunError
from cage_audit.core.game import Cell
from cage_audit.defenders.cage2.catalogue import DEFENDERS
from cage_audit.games.cage2.game import cell_of
from cage_audit.games.cage2.metrics import score_column
from cage_audit.games.cage2.spec import LENGTHS
from cage_audit.stats.intervals import Estimate, t_interval

EVALUATOR_EPISODES, LEADERBOARD_EPISODES = 100, 1000
# From the README of john-cardiff/-cyborg-cage-2.
CARDIFFS_README = {
    "b-line": (-3.4108, -6.3438, -13.2378),
    "meander": (-5.539, -8.8347, -16.2844),
}


@cache
def leaderboard() -> pd.DataFrame:
    """The TTCP CAGE Working Group's final table, from the challenge's README. Best first.

    `reach` is half the width of a total's 95% interval.
    """
    return pd.read_csv(Path(__file__).with_name("leaderboard.csv"))


def miscounted() -> pd.DataFrame:
    """The entries whose published `cells` do not add up to their total, beyond rounding."""
    entries = leaderboard().assign(cells=leaderboard().filter(like="/").sum(axis=1))
    return entries[(entries["cells"] - entries["total"]).abs() > 0.05]


def reach_at(reach: NDArray, episodes: int) -> NDArray:
    """What a published interval would have been with another number of episodes."""
    return reach * np.sqrt(LEADERBOARD_EPISODES / episodes)


def gaps_told_apart(episodes: int) -> NDArray[np.bool_]:
    """For each entry but the last: whether its lead over the next is outside its 95% interval."""
    reach = reach_at(leaderboard()["reach"].to_numpy(), episodes)
    return -np.diff(leaderboard()["total"]) > np.hypot(reach[:-1], reach[1:])


def title_of(defender: str) -> str:
    return DEFENDERS[defender].title


class Evidence:
    """Every array has a score for each seed."""

    def __init__(self, summaries: Mapping[str, pd.DataFrame]) -> None:
        self._summaries = summaries

    def scores(self, trial: str, column: str = "score") -> NDArray[np.float64]:
        if trial not in self._summaries:
            raise NotRunError(f"The trial {trial} has not been played.")
        return self._summaries[trial][column].to_numpy(float)

    def cell(self, trial: str, cell: Cell) -> NDArray[np.float64]:
        return self.scores(trial, score_column(cell.name))

    def usual(self, defender: str, adversary: str | None = None) -> NDArray[np.float64]:
        """On the leaderboard's revision: the nine-way score, or one attacker's three cells."""
        trial = f"scores/leaderboard/{defender}"
        if adversary is None:
            return self.scores(trial)
        return np.sum([self.cell(trial, cell_of(adversary, steps)) for steps in LENGTHS], axis=0)

    def change(self, condition: str, defender: str) -> Estimate:
        """Its score in a condition, minus its usual one on the same seeds."""
        return t_interval(self.scores(f"{condition}/{defender}") - self.usual(defender))

    def worth(self, fault: str, defender: str) -> Estimate:
        """The change from fixing a fault. CardiffUni's own wrapper has fixed one already."""
        if (fault, defender) == ("decoy-hides-alert", "cardiff"):
            return t_interval(self.usual(defender) - self.scores("wrapper/challenge/cardiff"))
        return self.change(f"faults/{fault}", defender)
