"""Scores under a cap that is set after the fact. An attempt that spent more earns nothing."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

_DECIMALS = 10  # so that 0.1 + 0.2 is within a cap of 0.3


class Curve(NamedTuple):
    """`scores[i]` holds from `caps[i]` up to the next cap. The first cap is 0."""

    caps: NDArray[np.float64]
    scores: NDArray[np.float64]


def is_within(spend: NDArray, cap: float) -> NDArray[np.bool_]:
    return spend.round(_DECIMALS) <= cap


def earned_within(earned: NDArray, spend: NDArray, cap: float) -> NDArray[np.float64]:
    """Both are [attempt]."""
    return np.where(is_within(spend, cap), earned, 0.0)


def cap_curve(earned: NDArray, spend: NDArray, limit: float = np.inf) -> Curve:
    """The sum of `earned` under every cap, up to the most that was spent or `limit`."""
    spend = spend.round(_DECIMALS)
    end = min(spend.max(), limit)
    caps = np.unique([0, *spend[(earned != 0) & (spend <= end)], end])
    order = np.argsort(spend)
    sums = np.concatenate([[0], earned[order].cumsum()])
    return Curve(caps, sums[np.searchsorted(spend[order], caps, side="right")])
