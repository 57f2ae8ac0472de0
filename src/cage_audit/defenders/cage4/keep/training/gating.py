"""softmax(gate) * value, with its gradient, in one pass over memory each way."""

import math

from numpy.typing import NDArray

from cage_audit.defenders.cage4.keep.training.layers import Back, empty
from cage_audit.defenders.cage4.keep.training.strips import (
    STRIP,
    Strip,
    filled,
    floor,
    highest_of,
    larger,
    load,
    power_of_two,
    require_whole_strips,
    store,
    total_of,
)
from cage_audit.jit import inlined, kernel

_LOG2_E, _LN2_HIGH, _LN2_LOW = 1.442695041, 0.693359375, -2.12194440e-4


def gated(joined: NDArray) -> tuple[NDArray, Back]:
    """Each row of `joined` is a gate, then a value. It is overwritten, as working space."""
    require_whole_strips(joined.shape[1] // 2)
    out = empty(len(joined), joined.shape[1] // 2)
    _forward(joined, out)

    def back(d_out: NDArray) -> list[NDArray]:
        _backward(joined, d_out)
        return [joined]

    return out, back


@inlined
def _exp(power: Strip) -> Strip:
    """exp of a power up to 0, to float32's precision."""
    power = larger(-80, power)
    twos = floor(power * _LOG2_E + 0.5)
    rest = power - twos * _LN2_HIGH - twos * _LN2_LOW
    value = 1 / 24 + rest * (1 / 120 + rest * (1 / 720 + rest * (1 / 5040)))
    value = 1 + rest * (1 + rest * (1 / 2 + rest * (1 / 6 + rest * value)))
    return value * power_of_two(twos)


@kernel
def _forward(joined: NDArray, out: NDArray) -> None:
    """Leaves the softmax in the gate's place."""
    width = out.shape[1]
    for row in range(len(out)):
        highs, totals = filled(-math.inf), filled(0)
        for column in range(0, width, STRIP):
            highs = larger(highs, load(joined, row, column))
        highest = highest_of(highs)
        for column in range(0, width, STRIP):
            odds = _exp(load(joined, row, column) - highest)
            store(joined, row, column, odds)
            totals = totals + odds
        scale = 1 / total_of(totals)
        for column in range(0, width, STRIP):
            share = load(joined, row, column) * scale
            store(joined, row, column, share)
            store(out, row, column, share * load(joined, row, width + column))


@kernel
def _backward(joined: NDArray, d_out: NDArray) -> None:
    width = d_out.shape[1]
    for row in range(len(d_out)):
        totals = filled(0)
        for column in range(0, width, STRIP):
            d_value = load(d_out, row, column) * load(joined, row, column)
            totals = totals + d_value * load(joined, row, width + column)
        total = total_of(totals)
        for column in range(0, width, STRIP):
            share, value = load(joined, row, column), load(joined, row, width + column)
            given = load(d_out, row, column)
            store(joined, row, column, share * (given * value - total))
            store(joined, row, width + column, share * given)
