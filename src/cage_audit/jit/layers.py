"""Neural-network layers for one row at a time.

BLAS rounds differently for different batch shapes, which can flip a sample. These always add in
the same order, so a score cannot depend on batch size. They also skip the zeros that ReLU leaves.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numba import types
from numba.core import cgutils
from numpy.typing import NDArray

from cage_audit.jit import compiled, inlined, machine_code
from cage_audit.jit.records import Record, record
from cage_audit.jit.vectors import Emitter
from cage_audit.weights.checkpoint import Tensors, WeightsError

Vector = NDArray[np.float32]

_LINE = 16  # floats in a cache line; every row is padded to whole lines
_BLOCK = 64  # floats summed at once, in registers
_RUN = 32  # terms summed apart. One long sum would round three times as coarsely as BLAS does.
MAX_TERMS = 4096
TERMS = record(("count", "i8"), ("rows", "i4", MAX_TERMS), ("scales", "f4", MAX_TERMS))

_F = np.float32
_LOG2_E, _LN2_HIGH, _LN2_LOW = _F(1.442695041), _F(0.693359375), _F(-2.12194440e-4)
_TAYLOR = tuple(_F(1 / math.factorial(power)) for power in range(7, -1, -1))


def padded(width: int) -> int:
    return -(-width // _LINE) * _LINE


def layer(inputs: int, outputs: int) -> np.dtype[np.void]:
    return record(("weight", "f4", (inputs, padded(outputs))), ("bias", "f4", padded(outputs)))


def aligned(allocate: Callable[..., NDArray], shape: tuple[int, ...], dtype: np.dtype) -> NDArray:
    """An array from `np.empty` or `np.zeros` that starts on a cache line."""
    size = math.prod(shape) * dtype.itemsize
    raw = allocate(size + 4 * _LINE, np.uint8)
    start = -raw.ctypes.data % (4 * _LINE)
    return raw[start : start + size].view(dtype).reshape(shape)


def aligned_zeros(shape: tuple[int, ...], dtype: np.dtype[np.void]) -> NDArray[np.void]:
    """Records that start on a cache line. Pages that are never touched take no memory."""
    return aligned(np.zeros, shape, dtype)


def checked(tensors: Tensors, name: str, shape: tuple[int, ...]) -> Vector:
    if name not in tensors or tensors[name].shape != shape:
        raise WeightsError(f"These weights do not fit the defender: {name} must be {shape}.")
    if not np.isfinite(tensors[name]).all():
        raise WeightsError(f"These weights are damaged: {name} is not finite.")
    return tensors[name]


def load_layer(target: Record, tensors: Tensors, name: str, inputs: int, outputs: int) -> None:
    """Copy torch's `Linear` called `name` into a `layer` record."""
    target["weight"][:inputs, :outputs] = checked(tensors, f"{name}.weight", (outputs, inputs)).T
    target["bias"][:outputs] = checked(tensors, f"{name}.bias", (outputs,))


@machine_code
def _add_rows(_typing: Any, out: Any, table: Any, rows: Any, scales: Any, count: Any) -> Any:
    """out += scales[i] * table[rows[i]] for each i. Numba alone would not keep out in registers."""
    width = table.shape[1]

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        for start in range(0, width, _BLOCK):
            emit = Emitter(context, builder, min(_BLOCK, width - start))
            out, table, rows, scales = emit.arrays(signature.args[:4], arguments)
            column, total = context.get_constant(types.intp, start), emit.zeros()
            with cgutils.for_range(builder, arguments[4]) as term:
                row = builder.sext(emit.item(rows, term.index), column.type)
                scale = emit.spread(emit.item(scales, term.index))
                emit.add_product(total, emit.load(table, row, column), scale)
            emit.store(builder.fadd(emit.load(out, column), builder.load(total)), out, column)

    return types.void(out, table, rows, scales, types.int64), generate


@inlined
def add_term(terms: Record, row: int, scale: float) -> None:
    terms.rows[terms.count], terms.scales[terms.count] = row, scale
    terms.count += 1


@compiled
def add_rows(out: Vector, table: Vector, terms: Record) -> None:
    """Add a weighted sum of the table's rows to `out`."""
    for start in range(0, terms.count, _RUN):
        count = min(_RUN, terms.count - start)
        _add_rows(out, table, terms.rows[start:], terms.scales[start:], count)


@compiled
def list_nonzeros(terms: Record, vector: Vector) -> None:
    count = np.uint64(0)  # unsigned, which spares Numba's test for a negative index
    for row in range(len(vector)):
        terms.rows[count], terms.scales[count] = row, vector[row]
        count += np.uint64(vector[row] != 0)
    terms.count = count


@compiled
def copy(out: Vector, source: Vector) -> None:
    for column in range(len(source)):
        out[column] = source[column]


@compiled
def apply(out: Vector, linear: Record, terms: Record) -> None:
    """A linear layer, on the input whose nonzeros are in `terms`."""
    copy(out, linear.bias)
    add_rows(out, linear.weight, terms)


@compiled
def relu(vector: Vector) -> None:
    for column in range(len(vector)):
        vector[column] = vector[column] if vector[column] > 0 else _F(0)


@inlined
def _exp(power: Any) -> Any:
    """exp of a power up to 0, to float32's precision, in a form that vectorises."""
    power = power if power > _F(-80) else _F(-80)
    twos = np.floor(power * _LOG2_E + _F(0.5))
    rest = power - twos * _LN2_HIGH - twos * _LN2_LOW
    value = _F(0)
    for coefficient in _TAYLOR:
        value = value * rest + coefficient
    return value * np.int32((np.int32(twos) + 127) << 23).view(np.float32)


@compiled
def tanh(vector: Vector) -> None:
    for column in range(len(vector)):
        decay = _exp(_F(-2) * abs(vector[column]))
        vector[column] = math.copysign((_F(1) - decay) / (_F(1) + decay), vector[column])


@compiled
def softmax(vector: Vector) -> None:
    """An entry of minus infinity gets probability zero."""
    highest, total = vector[0], 0.0
    for column in range(len(vector)):
        highest = vector[column] if vector[column] > highest else highest
    for column in range(len(vector)):
        vector[column] = _exp(vector[column] - highest) if vector[column] > -np.inf else _F(0)
    for column in range(len(vector)):
        total += vector[column]
    scale = _F(1 / total)
    for column in range(len(vector)):
        vector[column] *= scale
