"""The paper's statistics. Intervals are 95%, and bootstraps repeat its very draws."""

import random
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import special


class Estimate(NamedTuple):
    value: float
    low: float = np.nan
    high: float = np.nan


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
    means = np.sort([sample[rows].mean() for rows in _resamples(len(sample), 10_000, by_choices)])
    return Estimate(sample.mean(), means[250], means[9749])


def paired_a(differences: ArrayLike) -> Estimate:
    """The mean of `differences` [episode], with the paper's first bootstrap."""
    return _paired(differences, by_choices=True)


def paired_b(differences: ArrayLike) -> Estimate:
    """As `paired_a`, with the paper's second bootstrap. The ends differ slightly."""
    return _paired(differences, by_choices=False)


def _share(within: NDArray, means: NDArray, draws: int) -> float:
    sampling = within.mean()
    total = sampling + max(means.var(ddof=1) - sampling / draws, 0)
    return sampling / total if total > 0 else np.nan


def sampling_share(scores: ArrayLike) -> Estimate:
    """The part of the variance of `scores` [episode, draw] that is the policy's own sampling."""
    table = np.asarray(scores, float)
    episodes, draws = table.shape
    if episodes < 2 or draws < 2:
        return Estimate(np.nan)
    within, means = table.var(axis=1, ddof=1), table.mean(axis=1)
    resamples = _resamples(episodes, 4000, by_choices=False)
    shares = np.sort([_share(within[rows], means[rows], draws) for rows in resamples])
    return Estimate(_share(within, means, draws), shares[100], shares[3900])
