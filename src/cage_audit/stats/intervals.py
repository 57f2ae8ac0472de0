"""Estimates with their 95% intervals. Every sample has one row for each independent unit."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import special

_ENOUGH_ALIKE = 6  # fewer equal values do not show that there is no spread, by a sign test


class Estimate(NamedTuple):
    """The ends are NaN where the data set no bounds."""

    value: float
    low: float = np.nan
    high: float = np.nan

    @property
    def sign(self) -> int:
        """1 or -1 where the interval leaves out zero, or else 0."""
        return int(self.low > 0) - int(self.high < 0)


def t_quantile(degrees: float, risk: float = 0.05) -> float:
    """How many standard errors a two-sided interval reaches. NaN with no degree of freedom."""
    return float(special.stdtrit(degrees, 1 - risk / 2))


def t_interval(values: ArrayLike, risk: float = 0.05) -> Estimate:
    """The mean of `values` [unit], with Student's interval."""
    sample = np.asarray(values, float)
    is_fluke = len(sample) < _ENOUGH_ALIKE and sample.any() and np.ptp(sample) == 0
    if len(sample) < 2 or is_fluke:
        return Estimate(sample.mean())
    reach = t_quantile(len(sample) - 1, risk) * sample.std(ddof=1) / np.sqrt(len(sample))
    return Estimate(sample.mean(), sample.mean() - reach, sample.mean() + reach)


class Spread(NamedTuple):
    """The variance of an estimate, and its degrees of freedom."""

    variance: float
    degrees: float

    @classmethod
    def of_mean(cls, sample: NDArray) -> Self:
        return cls(sample.var(ddof=1) / len(sample) if len(sample) > 1 else np.nan, len(sample) - 1)

    @property
    def reach(self) -> float:
        return self.variance and t_quantile(self.degrees) * np.sqrt(self.variance)

    def plus(self, other: "Spread") -> "Spread":
        """Welch's, with fewer degrees where one side is far smaller, as it covers too little."""
        if not (variance := self.variance + other.variance) > 0:
            return Spread(variance, 0)
        degrees = variance**2 / sum(each.variance**2 / each.degrees for each in (self, other))
        fewer, more = sorted((self.degrees, other.degrees))
        return Spread(variance, min(degrees, fewer * (1 + fewer / more)))


def unpaired_difference(one: NDArray, other: NDArray) -> Estimate:
    """Of two means."""
    gap, reach = one.mean() - other.mean(), Spread.of_mean(one).plus(Spread.of_mean(other)).reach
    return Estimate(gap, gap - reach, gap + reach)


def ratio(above: ArrayLike, below: ArrayLike) -> Estimate:
    """Of two sums over units, with Fieller's interval. It is NaN if `below` adds up to 0.

    The interval holds each r for which a t test lets `above - r * below` have a mean of zero. It
    has no ends unless `below` is clearly not zero.
    """
    top, bottom = np.asarray(above, float), np.asarray(below, float)
    if bottom.sum() == 0:
        return Estimate(np.nan)
    value, units = top.sum() / bottom.sum(), len(top)
    if units < 2:
        return Estimate(value)
    (rest, both), (_, own) = np.cov(top - value * bottom, bottom) * t_quantile(units - 1) ** 2
    if (slack := units * bottom.mean() ** 2 - own) <= 0:
        return Estimate(value)
    reach = np.sqrt(both**2 + slack * rest)
    return Estimate(value, value - (both + reach) / slack, value - (both - reach) / slack)
