"""What a method's training runs say of it. Every `scores` is [run, episode], on the same seeds.

The estimates are rliable's (Agarwal and others, 2021). Its bootstrap covers too little with few
runs, so each interval here joins a t interval over the runs to one over the episodes.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import special

from cage_audit.stats.intervals import Estimate, Spread


class _Parts(NamedTuple):
    by_episode: NDArray[np.float64]  # the mean over the runs that count
    of_runs: Spread
    counted: float  # the variance of an episode's mean that this already counts


def _parts(scores: NDArray, trim: float = 0) -> _Parts:
    """With one run, nothing is known of training, and the interval is that one policy's."""
    runs, cut = len(scores), int(trim * len(scores))
    if runs == 1:
        return _Parts(scores[0], Spread(0, np.inf), 0)
    kept = scores[np.argsort(scores.mean(axis=1))[cut : runs - cut]]
    means = np.pad(kept.mean(axis=1), cut, mode="edge")  # winsorised, for Yuen's standard error
    variance = runs * means.var() / (len(kept) * (len(kept) - 1))
    by_episode = kept.mean(axis=0)
    rest = kept - by_episode - kept.mean(axis=1, keepdims=True) + kept.mean()
    counted = (rest**2).sum() / max((len(kept) - 1) * (len(by_episode) - 1) * len(kept), 1)
    return _Parts(by_episode, Spread(variance, len(kept) - 1), counted)


def _episode_reach(by_episode: NDArray, counted: float) -> float:
    variance, degrees = Spread.of_mean(by_episode)
    return Spread(np.maximum(variance - counted / len(by_episode), 0), degrees).reach


def _estimate(by_episode: NDArray, of_runs: Spread, counted: float) -> Estimate:
    value, reach = by_episode.mean(), np.hypot(of_runs.reach, _episode_reach(by_episode, counted))
    return Estimate(value, value - reach, value + reach)


def mean(scores: NDArray) -> Estimate:
    return _estimate(*_parts(scores))


def interquartile_mean(scores: NDArray) -> Estimate:
    """The mean of the runs that are left without the best quarter and the worst."""
    return _estimate(*_parts(scores, 0.25))


def _difference(one: NDArray, other: NDArray) -> _Parts:
    first, second = _parts(one), _parts(other)
    of_runs = first.of_runs.plus(second.of_runs)
    return _Parts(first.by_episode - second.by_episode, of_runs, first.counted + second.counted)


def lead(one: NDArray, other: NDArray) -> Estimate:
    """The difference of the means. Episodes are paired, and runs are not."""
    return _estimate(*_difference(one, other))


def chance_to_beat(one: NDArray, other: NDArray) -> Estimate:
    """That a run of `one` scores more than a run of `other`. A draw counts half.

    The interval is Clopper and Pearson's, for as many trials as the smaller method has runs. Its
    ends allow for the luck of the episodes, which moves all runs at once.
    """
    gaps = one.mean(axis=1)[:, None] - other.mean(axis=1)
    by_episode, _, counted = _difference(one, other)
    luck = _episode_reach(by_episode, counted) / 2  # about one standard error
    value, least, most = ((np.sign(gaps + shift).mean() + 1) / 2 for shift in (0, -luck, luck))
    trials = min((runs for runs in gaps.shape if runs > 1), default=0)
    if not trials or np.isnan(luck):
        return Estimate(value)

    def lowest(share: float) -> float:
        wins = share * trials
        return special.betaincinv(wins, trials - wins + 1, 0.025) if wins else 0

    return Estimate(value, lowest(least), 1 - lowest(1 - most))
