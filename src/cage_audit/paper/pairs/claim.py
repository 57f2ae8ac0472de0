"""The test of the busy-check claim. It was fixed before any pair beyond the paper's four was run.

The claim has two parts: F trails N at the first checkpoint, and leads it over the later ones. A
pair gives one number to each: its first lead, and the mean of its later leads. Each part gets a
two-sided sign-flip test on the mean over all planned pairs, at 5%. The claim needs both parts, so
neither is corrected for the other. No verdict is given while a pair is missing.
"""

from math import comb

import numpy as np
from numpy.typing import NDArray

LEVEL = 0.05
PAPER_PAIRS = 4
CLAIMED_SIGNS = -1, 1  # of the two parts
_EXACT_UP_TO = 2**16  # sign patterns. More pairs than 16 get as many seeded ones.


def parts(leads: NDArray) -> tuple[NDArray, NDArray]:
    """`leads` is F's score less N's, [pair, checkpoint]."""
    return leads[:, 0], leads[:, 1:].mean(axis=1)


def sign_flip_p(leads: NDArray) -> float:
    """The chance of a mean as far from zero, were F and N interchangeable within each pair."""
    from scipy import stats  # slow to load

    found = stats.permutation_test(
        [leads], np.mean, permutation_type="samples", n_resamples=_EXACT_UP_TO, random_state=0
    )
    return float(found.pvalue)


def verdict(leads: NDArray, claimed_sign: int) -> str:
    if sign_flip_p(leads) >= LEVEL:
        return "not shown"
    return "holds" if np.sign(leads.mean()) == claimed_sign else "the opposite holds"


def agrees(leads: NDArray) -> NDArray[np.bool_]:
    """[pair, checkpoint]: whether the lead has the sign that the paper saw."""
    early, later = CLAIMED_SIGNS
    return np.sign(leads) == [early] + [later] * (leads.shape[1] - 1)


def chance_of_unanimity(agreeing: NDArray[np.bool_]) -> float:
    """That four new pairs all agree. The share of sets of four that do is an unbiased estimate."""
    sets = comb(len(agreeing), PAPER_PAIRS)
    return comb(int(agreeing.sum()), PAPER_PAIRS) / sets if sets else np.nan
