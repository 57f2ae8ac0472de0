"""A linear layer on ReLU's output, which skips the zeros: half of it or more.

Zeros add nothing to the output or to the weights' gradient, and ReLU discards their own gradient.
So for each small group of rows, all three products visit only the *live* columns: those that are
not zero throughout. It pays when neighbouring rows are alike, so `batch_of` sorts them.
"""

import numpy as np
from numpy.typing import NDArray

from cage_audit.defenders.cage4.keep.training.blocks import (
    DOT_LEFTS,
    DOT_RIGHTS,
    PRODUCT_COLUMNS,
    PRODUCT_LINES,
    TILE,
    add_product,
    set_dots,
    transpose_tile,
)
from cage_audit.defenders.cage4.keep.training.layers import Back, empty, zeros
from cage_audit.defenders.cage4.keep.training.strips import (
    STRIP,
    filled,
    load,
    magnitude,
    require_whole_strips,
    store,
)
from cage_audit.jit import compiled, kernel

_GROUP = 24  # rows. More would share fewer zeros; fewer would reuse less of what is loaded.


def rectified_linear(
    rows: NDArray, weight: NDArray, bias: NDArray | None = None
) -> tuple[NDArray, Back]:
    """torch's `linear`, except that the zeros in `rows` may get no gradient."""
    require_whole_strips(*weight.shape)
    (count, inputs), outputs = rows.shape, len(weight)
    if inputs != weight.shape[1]:
        raise ValueError(f"Rows of width {inputs} do not fit weights of {weight.shape}.")
    # Kernels allocate nothing: the rows' numbers, and room for column totals and live columns.
    spare = np.arange(count), np.empty((1, inputs), np.float32), np.empty(inputs, np.int64)
    by_input, out = _transposed(weight), empty(count, outputs)
    start = np.zeros(outputs, np.float32) if bias is None else bias
    _forward(rows, by_input, start[None], out, *spare)

    def back(d_out: NDArray) -> list[NDArray]:
        d_rows, d_by_input, d_bias = empty(count, inputs), zeros(inputs, outputs), zeros(1, outputs)
        _backward(rows, by_input, d_out, d_rows, d_by_input, d_bias, *spare)
        return [d_rows, _transposed(d_by_input), *(() if bias is None else d_bias)]

    return out, back


def _transposed(table: NDArray) -> NDArray:
    out = empty(*table.shape[::-1])
    _transpose(table, out)
    return out


@kernel
def _forward(
    rows: NDArray,
    weight: NDArray,
    bias: NDArray,
    out: NDArray,
    numbers: NDArray,
    totals: NDArray,
    columns: NDArray,
) -> None:
    for first in range(0, len(rows), _GROUP):
        group = numbers[first : first + _GROUP]
        live = columns[: _list_live(rows, group, totals, columns)]
        for row in group:
            for column in range(0, out.shape[1], STRIP):
                store(out, row, column, load(bias, 0, column))
        for column in range(0, out.shape[1], PRODUCT_COLUMNS):
            for line in range(0, len(group), PRODUCT_LINES):
                add_product(out, rows, weight, group[line:], live, column)


@kernel
def _backward(
    rows: NDArray,
    weight: NDArray,
    d_out: NDArray,
    d_rows: NDArray,
    d_weight: NDArray,
    d_bias: NDArray,
    numbers: NDArray,
    totals: NDArray,
    columns: NDArray,
) -> None:
    for first in range(0, len(rows), _GROUP):
        group = numbers[first : first + _GROUP]
        live = columns[: _list_live(rows, group, totals, columns)]
        for column in range(0, d_out.shape[1], STRIP):
            total = filled(0)
            for row in group:
                total = total + load(d_out, row, column)
            store(d_bias, 0, column, load(d_bias, 0, column) + total)
        for line in range(0, len(live), PRODUCT_LINES):
            lines = live[line:]
            for column in range(0, d_out.shape[1], PRODUCT_COLUMNS):
                add_product(d_weight, rows.T, d_out, lines, group, column)
        for row in group:
            for column in range(0, rows.shape[1], STRIP):
                store(d_rows, row, column, filled(0))
        for right in range(0, len(live), DOT_RIGHTS):
            for left in range(0, len(group), DOT_LEFTS):
                set_dots(d_rows, d_out, weight, group[left:], live[right:])


@compiled
def _list_live(rows: NDArray, group: NDArray, totals: NDArray, columns: NDArray) -> int:
    """Put the group's live columns first in `columns`, and count them."""
    for column in range(0, len(columns), STRIP):
        total = filled(0)
        for row in group:
            total = total + magnitude(load(rows, row, column))  # a feature can be negative
        store(totals, 0, column, total)
    count = 0
    for column in range(len(columns)):
        columns[count] = column
        count += totals[0, column] != 0
    return count


@kernel
def _transpose(table: NDArray, out: NDArray) -> None:
    """numpy and torch are several times slower at this."""
    for first in range(0, len(table), TILE):
        for column in range(0, len(out), TILE):
            transpose_tile(out, table, first, column)
