"""The tests that `docs/paper.md` fixed before any of these runs was scored.

Each array holds mean scores at one update: `new` is [seed, run], and the others are [seed].
"""

import numpy as np
from numpy.typing import NDArray

LEVEL = 0.05
CHECKPOINTS = 4  # among which we chose the one where we differ most from the paper


def rounding_sd(new: NDArray) -> float:
    return float(np.sqrt(new.var(axis=1, ddof=1).mean()))


def trainer_p(kept: NDArray, new: NDArray) -> float:
    """Of each kept run's gap to the nearer new one, beyond the gap between those two.

    It is 1 unless that excess is positive on average.
    """
    gaps = kept[:, None] - new
    excess = (np.sign(gaps.mean()) * gaps).min(axis=1) - np.ptp(new, axis=1)
    return _t_test(excess) if excess.mean() > 0 else 1.0


def seed_p(new: NDArray) -> float:
    """A kept run may repeat a new one exactly, so it is no third sample."""
    from scipy import stats  # slow to load

    return float(stats.f_oneway(*new).pvalue)


def paper_p(published: NDArray, new: NDArray) -> float:
    """With Bonferroni's correction."""
    return min(1.0, CHECKPOINTS * _t_test(published - new.mean(axis=1)))


def meaning(kept: NDArray, new: NDArray) -> str:
    if trainer_p(kept, new) < LEVEL:
        return "the trainer changed"
    return "the seed decides much of the curve" if seed_p(new) < LEVEL else "chance"


def _t_test(differences: NDArray) -> float:
    from scipy import stats

    return float(stats.ttest_1samp(differences, 0).pvalue)
