"""Weighted sums of rows, with their gradient. torch's sparse products are many times slower."""

from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from cage_audit.engine.jit import kernel


class RowSums(NamedTuple):
    """Row r is the sum of scales[i] * table[sources[i]], for starts[r] <= i < starts[r + 1]."""

    starts: NDArray[np.int32]
    sources: NDArray[np.int32]
    scales: NDArray[np.float32]

    def __call__(self, table: Tensor) -> Tensor:
        return _Sum.apply(table.contiguous(), self)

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


def distinct(rows: NDArray) -> tuple[NDArray, NDArray[np.int32]]:
    """The distinct entries that are not negative, and `rows` as places among those."""
    present = np.zeros(rows.max() + 2, bool)
    present[rows] = True
    present[-1] = False
    places = np.cumsum(present, dtype=np.int32) - 1
    places[-1] = -1
    return np.flatnonzero(present), places[rows]


class _Sum(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, table: Tensor, sums: RowSums) -> Tensor:
        context.sums, context.shape = sums, table.shape
        out = torch.empty(len(sums.starts) - 1, table.shape[1])
        _gather(*sums, table.detach().numpy(), out.numpy())
        return out

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None]:
        spread = torch.zeros(context.shape)
        sums: RowSums = context.sums
        _scatter(*sums, gradient.contiguous().numpy(), spread.numpy())
        return spread, None


@kernel
def _gather(
    starts: NDArray, sources: NDArray, scales: NDArray, table: NDArray, out: NDArray
) -> None:
    for row in range(len(out)):
        total = out[row]
        for column in range(len(total)):
            total[column] = 0
        for term in range(starts[row], starts[row + 1]):
            source, scale = table[sources[term]], scales[term]
            for column in range(len(total)):
                total[column] += scale * source[column]


@kernel
def _scatter(
    starts: NDArray, sources: NDArray, scales: NDArray, rows: NDArray, out: NDArray
) -> None:
    for row in range(len(rows)):
        given = rows[row]
        for term in range(starts[row], starts[row + 1]):
            total, scale = out[sources[term]], scales[term]
            for column in range(len(total)):
                total[column] += scale * given[column]
