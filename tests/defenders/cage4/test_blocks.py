"""Each processor's size of block adds in the same order, whichever processor runs the test."""

from functools import reduce

import numba
import numpy as np
import pytest

from cage_audit.defenders.cage4.keep.training import blocks

RANDOM = np.random.default_rng(0)
LEFT, RIGHT = RANDOM.standard_normal((2, 64, 64), np.float32)
LINES, OTHERS = RANDOM.permutation(64)[:6], RANDOM.permutation(64)[:8]


def running_sum(lefts, rights):
    """A double holds the product of two floats exactly, so each term rounds as if fused."""
    products = lefts.astype(np.float64) * rights
    return reduce(lambda total, term: np.float32(total + term), products, 0)


@pytest.mark.parametrize("columns", [16, 64])
def test_a_product_adds_its_terms_in_order(monkeypatch, columns):
    monkeypatch.setattr(blocks, "PRODUCT_COLUMNS", columns)
    out, expected = np.ones((2, 64, 64), np.float32)
    numba.njit(lambda a, b, c, i, t: blocks.add_product(a, b, c, i, t, 0))(
        out, LEFT, RIGHT, LINES, OTHERS
    )
    expected[LINES, :columns] += running_sum(
        LEFT[LINES].T[OTHERS, :, None], RIGHT[OTHERS, None, :columns]
    )
    np.testing.assert_array_equal(out, expected)


@pytest.mark.parametrize(("lefts", "rights"), [(3, 4), (6, 8)])
def test_a_dot_is_eight_running_sums_added_in_pairs(monkeypatch, lefts, rights):
    monkeypatch.setattr(blocks, "DOT_LEFTS", lefts)
    monkeypatch.setattr(blocks, "DOT_RIGHTS", rights)
    out, expected = np.ones((2, 64, 64), np.float32)
    numba.njit(lambda a, b, c, i, j: blocks.set_dots(a, b, c, i, j))(
        out, LEFT, RIGHT, LINES, OTHERS
    )
    for i in LINES[:lefts]:
        for j in OTHERS[:rights]:
            sums = running_sum(LEFT[i].reshape(-1, 8), RIGHT[j].reshape(-1, 8))
            while len(sums) > 1:
                sums = sums[0::2] + sums[1::2]
            expected[i, j] = sums[0]
    np.testing.assert_array_equal(out, expected)
