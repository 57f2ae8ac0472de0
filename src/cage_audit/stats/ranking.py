"""Ranking defenders, and comparing rankings. Every `scores` is [seed, defender]."""

from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from cage_audit.stats.intervals import Estimate, t_interval


def ranks(scores: NDArray) -> list[Estimate]:
    """Each defender's, with a 95% range. The best is 1, and equals share the better place.

    The range runs from those that are clearly ahead of it to all that may be. Its paired t
    intervals share the 5%.
    """
    risk, found = 0.05 / max(scores.shape[1] - 1, 1), []
    for own in scores.T:
        lead, low, high = np.transpose([t_interval(other - own, risk) for other in scores.T])
        ends = (1 + (low > 0).sum(), 1 + (high > 0).sum()) if len(scores) > 1 else ()
        found.append(Estimate(1 + (lead > 0).sum(), *ends))
    return found


def reversals(before: NDArray, after: NDArray) -> list[tuple[int, int]]:
    """The pairs whose order is settled both times, and differs. The new leader comes first."""
    found = []
    for one, other in combinations(range(before.shape[1]), 2):
        was, now = (t_interval(each[:, one] - each[:, other]).sign for each in (before, after))
        if was * now < 0:
            found.append((one, other) if now > 0 else (other, one))
    return found


def agreement(before: NDArray, after: NDArray) -> float:
    """Kendall's tau-b: 1 for the same order, and -1 for its reverse."""
    if before.shape[1] < 2:
        return np.nan
    from scipy import stats  # slow to load

    return stats.kendalltau(before.sum(axis=0), after.sum(axis=0)).statistic
