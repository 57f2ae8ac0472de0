"""Weighted sums of rows, with their gradient. torch's sparse products are many times slower."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cage_audit.defenders.cage4.keep.training.layers import Back, empty, zeros
from cage_audit.defenders.cage4.keep.training.strips import (
    STRIP,
    larger,
    load,
    require_whole_strips,
    store,
    where_positive,
)
from cage_audit.jit import kernel


class RowSums(NamedTuple):
    """Row r is the sum of scales[i] * table[sources[i]], for starts[r] <= i < starts[r + 1]."""

    starts: NDArray[np.int32]
    sources: NDArray[np.int32]
    scales: NDArray[np.float32]

    def of(self, table: NDArray, bias: NDArray | None = None) -> tuple[NDArray, Back]:
        """With a bias, relu(sums + bias), in one pass."""
        count, width = table.shape
        require_whole_strips(width)
        out, rectifies = empty(len(self.starts) - 1, width), bias is not None
        start = np.zeros(width, np.float32) if bias is None else bias
        _gather(*self, rectifies, table, start[None], out)

        def back(d_out: NDArray) -> list[NDArray]:
            d_table, d_bias = zeros(count, width), zeros(1, width)
            _scatter(*self, rectifies, out, d_out, d_table, d_bias)
            return [d_table, *(d_bias if rectifies else ())]

        return out, back

    def only(self, rows: NDArray) -> "RowSums":
        lengths = np.diff(self.starts)[rows]
        starts = _starts(lengths)
        terms = np.arange(starts[-1]) + np.repeat(self.starts[rows] - starts[:-1], lengths)
        return RowSums(starts, self.sources[terms], self.scales[terms])


def _starts(lengths: NDArray) -> NDArray[np.int32]:
    return np.concatenate([[0], np.cumsum(lengths)]).astype(np.int32)


def sums_of(rows: NDArray) -> RowSums:
    """Plain sums of the rows listed in each line of `rows`. A negative entry adds nothing."""
    listed = rows >= 0
    sources = rows[listed].astype(np.int32)
    return RowSums(_starts(listed.sum(axis=1)), sources, np.ones(len(sources), np.float32))


def distinct_lines(table: NDArray) -> tuple[NDArray, NDArray[np.int64]]:
    """The distinct lines, and each line's place among those. `np.unique` is many times slower."""
    seen: dict[bytes, int] = {}
    places = np.array([seen.setdefault(line.tobytes(), len(seen)) for line in table], np.int64)
    return np.frombuffer(b"".join(seen), table.dtype).reshape(len(seen), -1), places


@kernel
def _gather(
    starts: NDArray,
    sources: NDArray,
    scales: NDArray,
    rectifies: bool,
    table: NDArray,
    bias: NDArray,
    out: NDArray,
) -> None:
    for row in range(len(out)):
        for column in range(0, out.shape[1], STRIP):
            total = load(bias, 0, column)
            for term in range(starts[row], starts[row + 1]):
                total = total + scales[term] * load(table, sources[term], column)
            store(out, row, column, larger(0, total) if rectifies else total)


@kernel
def _scatter(
    starts: NDArray,
    sources: NDArray,
    scales: NDArray,
    rectifies: bool,
    out: NDArray,
    d_out: NDArray,
    d_table: NDArray,
    d_bias: NDArray,
) -> None:
    for row in range(len(out)):
        for column in range(0, out.shape[1], STRIP):
            given = load(d_out, row, column)
            if rectifies:
                given = where_positive(load(out, row, column), given)
                store(d_bias, 0, column, load(d_bias, 0, column) + given)
            for term in range(starts[row], starts[row + 1]):
                source = sources[term]
                store(d_table, source, column, load(d_table, source, column) + scales[term] * given)
