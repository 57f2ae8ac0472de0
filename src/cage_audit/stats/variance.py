"""How much of a score's variance lies between seeds, and how much between draws of one seed."""

import numpy as np
from numpy.typing import NDArray

from cage_audit.stats.intervals import Estimate, ratio

FEWEST_SEEDS = 10  # for a share's interval, which covers too little with fewer


def variance_parts(table: NDArray) -> tuple[NDArray, NDArray]:
    """Of `table` [..., group, draw]: the variance within groups, and that between them."""
    within = table.var(axis=-1, ddof=1).mean(axis=-1)
    of_means = table.mean(axis=-1).var(axis=-1, ddof=1)
    return within, np.maximum(of_means - within / table.shape[-1], 0)


def within_share(table: NDArray) -> NDArray:
    within, between = variance_parts(table)
    with np.errstate(invalid="ignore"):
        return within / (within + between)


def sampling_share(scores: NDArray) -> Estimate:
    """The part of the variance of `scores` [seed, draw] that is the policy's own sampling."""
    if min(scores.shape) < 2 or np.ptp(scores) == 0:
        return Estimate(np.nan)
    seeds, draws = scores.shape
    within, means = scores.var(axis=1, ddof=1), scores.mean(axis=1)
    # Each seed's term of the whole variance, so that the share is a ratio of sums over seeds.
    whole = (means - means.mean()) ** 2 * seeds / (seeds - 1) + within * (1 - 1 / draws)
    share = Estimate(*np.clip(ratio(within, whole), 0, 1))
    return share if seeds >= FEWEST_SEEDS else Estimate(share.value)
