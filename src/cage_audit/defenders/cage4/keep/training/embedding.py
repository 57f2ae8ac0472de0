"""What KEEP's networks compute for each node, as one layer: two convolutions and three pools."""

import numpy as np
from numpy.typing import NDArray

from cage_audit.defenders.cage4.keep.training.batch import Graphs
from cage_audit.defenders.cage4.keep.training.gating import gated
from cage_audit.defenders.cage4.keep.training.layers import Back
from cage_audit.defenders.cage4.keep.training.rectified import rectified_linear
from cage_audit.defenders.cage4.keep.training.sparse import RowSums


def embedding(graphs: Graphs, *weights: NDArray) -> tuple[NDArray | Back, ...]:
    """The deep rows, and each level's gated sums.

    `weights` are a weight and a bias for each convolution, then for each pool's gate and value.
    """
    hidden, back_hidden = _convolved(graphs.inputs, graphs.hidden, *weights[:2])
    deep, back_deep = _convolved(hidden, graphs.deep, *weights[2:4])
    levels = graphs.inputs, hidden[: graphs.hidden_read], deep
    pools = [
        _pooled(rows, level.sums, *weights[first : first + 4])
        for rows, level, first in zip(levels, graphs.pools, (4, 8, 12), strict=True)
    ]

    def back(d_heads: NDArray, *d_sums: NDArray) -> list[NDArray]:
        (_, *d_pool0), (d_read, *d_pool1), (d_deep, *d_pool2) = (
            back_pool(given) for (_, back_pool), given in zip(pools, d_sums, strict=True)
        )
        d_deep += d_heads
        d_hidden, *d_second = back_deep(d_deep)
        d_hidden[: len(d_read)] += d_read
        _, *d_first = back_hidden(d_hidden)
        return [*d_first, *d_second, *d_pool0, *d_pool1, *d_pool2]

    return deep, *(sums for sums, _ in pools), back


def _convolved(
    rows: NDArray, neighbours: RowSums, weight: NDArray, bias: NDArray
) -> tuple[NDArray, Back]:
    sent, back_linear = rectified_linear(rows, weight)
    out, back_sums = neighbours.of(sent, bias)

    def back(d_out: NDArray) -> list[NDArray]:
        d_sent, d_bias = back_sums(d_out)
        return [*back_linear(d_sent), d_bias]

    return out, back


def _pooled(rows: NDArray, sums: RowSums, *weights: NDArray) -> tuple[NDArray, Back]:
    """The gate and the value share one product."""
    weight, bias = np.concatenate(weights[0::2]), np.concatenate(weights[1::2])
    joined, back_linear = rectified_linear(rows, weight, bias)
    shares, back_gate = gated(joined)
    out, back_sums = sums.of(shares)

    def back(d_out: NDArray) -> list[NDArray]:
        d_rows, d_weight, d_bias = back_linear(*back_gate(*back_sums(d_out)))
        half = len(d_bias) // 2
        return [d_rows, d_weight[:half], d_bias[:half], d_weight[half:], d_bias[half:]]

    return out, back
