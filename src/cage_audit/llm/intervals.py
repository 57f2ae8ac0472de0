"""The interval of a score, or of a difference between scores."""

import numpy as np
from numpy.typing import NDArray
from scipy import special

from cage_audit.stats.intervals import Estimate


def bounded_share(earned: NDArray, points: NDArray, lowest: float = 0.0) -> Estimate:
    """`earned` over `points`, both [unit], where a unit's own share is from `lowest` to 1.

    A bootstrap sees only the outcomes that came up, so on few samples it is far too sure. Here
    each end is that of a Bayesian bootstrap with one more unit, as bad or as good as can be
    (Gaffke's bound). For solves, that is Clopper and Pearson's exact interval.
    """
    value, counts = float(earned.sum() / points.sum()), points > 0
    if counts.sum() < 2:
        return Estimate(value)
    shares, weights = earned[counts] / points[counts], points[counts]
    weights = np.append(weights, weights @ weights / weights.sum())
    # A game's shares can pass those bounds. The next may then pass them twice as far.
    low = _quantile(np.append(shares, min(lowest, 2 * shares.min() - lowest)), weights, 0.025)
    high = _quantile(np.append(shares, max(1, 2 * shares.max() - 1)), weights, 0.975)
    return Estimate(value, min(low, value), max(high, value))


def _quantile(values: NDArray, weights: NDArray, level: float) -> float:
    """Of the mean under Dirichlet weights, by the beta law with its range, mean and variance."""
    least, span = values.min(), np.ptp(values)
    if span < 1e-9:
        return float(least)
    scaled, parts = (values - least) / span, weights / weights.sum()
    mean = parts @ scaled
    variance = parts**2 @ (scaled - mean) ** 2 * len(values) / (len(values) + 1)
    size = mean * (1 - mean) / variance - 1
    return float(least + span * special.betaincinv(mean * size, (1 - mean) * size, level))
