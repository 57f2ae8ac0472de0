"""The paper's statistics. Intervals are 95%, and bootstraps repeat its very draws.

Those cover too little on fewer episodes than the paper had, so there the intervals are ours.
"""

import math
import random
from functools import cache

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import special

from cage_audit.paper.study.config import PAPER_EPISODES
from cage_audit.stats import intervals, variance
from cage_audit.stats.intervals import Estimate
from cage_audit.stats.variance import within_share


def t_interval(values: ArrayLike) -> Estimate:
    """The mean of `values` [n], with Student's interval."""
    sample = np.asarray(values, float)
    if len(sample) < 2:
        return Estimate(sample.mean())
    quantile = round(special.stdtrit(len(sample) - 1, 0.975), 3)  # as printed in tables
    reach = quantile * sample.std(ddof=1) / np.sqrt(len(sample))
    return Estimate(sample.mean(), sample.mean() - reach, sample.mean() + reach)


@cache
def _resamples(size: int, count: int, by_choices: bool) -> NDArray[np.int32]:
    """Indices [count, size]. `choices` and `randrange` use the stream differently."""
    stream, indices = random.Random(0), np.empty((count, size), np.int32)
    for row in indices:
        if by_choices:
            row[:] = stream.choices(range(size), k=size)
        else:
            row[:] = [stream.randrange(size) for _ in range(size)]
    return indices


def _paired(differences: ArrayLike, by_choices: bool) -> Estimate:
    sample = np.asarray(differences, float)
    if len(sample) < PAPER_EPISODES:
        return t_interval(sample)
    means = np.sort(sample[_resamples(len(sample), 10_000, by_choices)].mean(axis=1))
    return Estimate(sample.mean(), means[250], means[9749])


def paired_a(differences: ArrayLike) -> Estimate:
    """The mean of `differences` [episode], with the paper's first bootstrap."""
    return _paired(differences, by_choices=True)


def paired_b(differences: ArrayLike) -> Estimate:
    """As `paired_a`, with the paper's second bootstrap. The ends differ slightly."""
    return _paired(differences, by_choices=False)


def ratio_of_means(above: ArrayLike, below: ArrayLike, turn: int = 0) -> Estimate:
    """Both are [episode]. One stream serves the paper's arms in turn, counted from 0."""
    top, bottom = np.asarray(above, float), np.asarray(below, float)
    if len(top) < PAPER_EPISODES:
        return intervals.ratio(top, bottom)
    rows = _resamples(len(top), 10_000 * (turn + 1), by_choices=False)[-10_000:]
    ratios = np.sort(top[rows].mean(axis=1) / bottom[rows].mean(axis=1))
    return Estimate(top.mean() / bottom.mean(), ratios[250], ratios[9749])


def sign_test(differences: ArrayLike) -> float:
    """The exact two-sided p of `differences` [n], with ties left out."""
    signs = np.sign(differences)
    wins, losses = int((signs > 0).sum()), int((signs < 0).sum())
    tail = sum(math.comb(wins + losses, fewer) for fewer in range(min(wins, losses) + 1))
    return min(1.0, 2 * tail / 2 ** (wins + losses))


def sampling_share(scores: ArrayLike) -> Estimate:
    """The part of the variance of `scores` [episode, draw] that is the policy's own sampling."""
    table = np.asarray(scores, float)
    if len(table) < PAPER_EPISODES or table.shape[1] < 2:
        return variance.sampling_share(table)
    shares = np.sort(within_share(table[_resamples(len(table), 4000, by_choices=False)]))
    return Estimate(float(within_share(table)), shares[100], shares[3900])


@cache
def _shuffles(size: int) -> NDArray[np.int64]:
    """Orders [10000, size]. Each shuffles the one before."""
    stream, order, orders = random.Random(0), list(range(size)), []
    for _ in range(10_000):
        stream.shuffle(order)
        orders.append(order.copy())
    return np.array(orders)


def permutation_test(means: NDArray) -> float:
    """How often shuffling `means` [run, draw] sets the runs as far apart as they are."""
    shuffled = means.ravel()[_shuffles(means.size)].reshape(-1, *means.shape)
    observed = means.mean(axis=1).var()
    return (shuffled.mean(axis=2).var(axis=1) >= observed * (1 - 1e-9)).mean()
