"""Linear layers and their gradients, a row at a time, with no work for an input that is zero.

A layer is a table [input, output], padded to whole cache lines, whose last row is its bias. A
vector is contiguous, and may be longer than its layer needs.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from cage_audit.jit import compiled, inlined, machine_code
from cage_audit.jit.layers import Vector, relu
from cage_audit.jit.records import Record
from cage_audit.jit.vectors import Emitter


def _blocks(context: Any, builder: Any, signature: Any, arguments: Any) -> Iterator[Any]:
    """Writes loops over the table's columns: as many as fit in registers, then a line at a time."""
    arrays = Emitter(context, builder, 1).arrays(signature.args[:4], arguments)
    width = builder.extract_value(arrays[1].fields.shape, 1)
    split = builder.and_(width, width.type(-64))
    for lanes, start, stop in ((64, width.type(0), split), (16, split, width)):
        with cgutils.for_range_slice(builder, start, stop, width.type(lanes)) as (column, _):
            yield Emitter(context, builder, lanes), column, *arrays


@machine_code
def _sum_rows(_typing: Any, out: Any, table: Any, rows: Any, scales: Any, count: Any) -> Any:
    """out = the sum of scales[i] * table[rows[i]]."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        for emit, column, out, table, rows, scales in _blocks(
            context, builder, signature, arguments
        ):
            total = emit.zeros()
            with cgutils.for_range(builder, arguments[4]) as term:
                row = builder.sext(emit.item(rows, term.index), column.type)
                scale = emit.spread(emit.item(scales, term.index))
                emit.add_product(total, emit.load(table, row, column), scale)
            emit.store(builder.load(total), out, column)

    return types.void(out, table, rows, scales, types.int64), generate


@machine_code
def _add_to_rows(_typing: Any, vector: Any, table: Any, rows: Any, scales: Any, count: Any) -> Any:
    """table[rows[i]] += scales[i] * vector for each i."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        for emit, column, vector, table, rows, scales in _blocks(
            context, builder, signature, arguments
        ):
            block = emit.load(vector, column)
            with cgutils.for_range(builder, arguments[4]) as term:
                at = table, builder.sext(emit.item(rows, term.index), column.type), column
                scale = emit.spread(emit.item(scales, term.index))
                emit.store(emit.call("fmuladd", block, scale, emit.load(*at)), *at)

    return types.void(vector, table, rows, scales, types.int64), generate


@machine_code
def _nonzero_bits(_typing: Any, vector: Any, start: Any) -> Any:
    """A bit for each of the 64 items from `start` on."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        emit = Emitter(context, builder, 64)
        (array,) = emit.arrays(signature.args[:1], arguments)
        emit.vector = ir.VectorType(context.get_data_type(vector.dtype), 64)
        at = builder.bitcast(emit.address(array, arguments[1]), emit.vector.as_pointer())
        compare = builder.fcmp_unordered if vector.dtype == types.float32 else builder.icmp_signed
        flags = compare("!=", builder.load(at, align=1), emit.vector(None))
        return builder.bitcast(flags, ir.IntType(64))

    return types.uint64(vector, types.int64), generate


@machine_code
def _lowest_bit(_typing: Any, bits: Any) -> Any:
    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], cgutils.true_bit)

    return types.uint64(types.uint64), generate


@machine_code
def add_product(_typing: Any, out: Any, left: Any, shape: Any, steps: Any, right: Any) -> Any:
    """out += left @ right, where those two have rows of one line. Nothing is skipped.

    `left` has this `shape`, and its items lie these `steps` apart. Give both as constants.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        emit = Emitter(context, builder, 16)
        arrays = emit.arrays(
            *([each[n] for n in (0, 1, 4)] for each in (signature.args, arguments))
        )
        out, left, right = (array.fields.data for array in arrays)
        out, right = (builder.bitcast(each, emit.vector.as_pointer()) for each in (out, right))
        (rows, terms), (down, across) = (cgutils.unpack_tuple(builder, t) for t in arguments[2:4])
        with cgutils.for_range(builder, rows) as row:
            at, first = builder.gep(out, [row.index]), builder.mul(row.index, down)
            total = cgutils.alloca_once_value(builder, builder.load(at, align=4))
            with cgutils.for_range(builder, terms) as term:
                item = builder.gep(left, [builder.add(first, builder.mul(term.index, across))])
                line = builder.load(builder.gep(right, [term.index]), align=4)
                emit.add_product(total, line, emit.spread(builder.load(item)))
            builder.store(builder.load(total), at, align=4)

    pair = types.UniTuple(types.int64, 2)
    return types.void(out, left, pair, pair, right), generate


@compiled
def _list_terms(terms: Record, inputs: Any, length: int) -> None:
    """The nonzeros among the first `length` inputs, and then the bias."""
    count, one, whole = np.uint64(0), np.uint64(1), length - length % 64
    for start in range(0, whole, 64):
        bits = _nonzero_bits(inputs, start)
        while bits:
            row = np.uint64(start) + _lowest_bit(bits)
            terms.rows[count], terms.scales[count] = row, inputs[row]
            count, bits = count + one, bits & (bits - one)
    for last in range(np.uint64(whole), np.uint64(length)):
        terms.rows[count], terms.scales[count] = last, inputs[last]
        count += np.uint64(inputs[last] != 0)
    terms.rows[count], terms.scales[count], terms.count = length, 1, count + one


@inlined
def affine(out: Vector, table: Vector, inputs: Any, terms: Record) -> None:
    _list_terms(terms, inputs, len(table) - 1)
    _sum_rows(out, table, terms.rows, terms.scales, terms.count)


@inlined
def rectified(out: Vector, table: Vector, inputs: Any, terms: Record) -> None:
    affine(out, table, inputs, terms)
    relu(out[: table.shape[1]])


@inlined
def add_gradient(gradient: Vector, inputs: Any, slopes: Vector, terms: Record) -> None:
    """Of a table, given the slopes of the loss by its outputs."""
    _list_terms(terms, inputs, len(gradient) - 1)
    add_listed_gradient(gradient, terms, slopes)


@inlined
def add_listed_gradient(gradient: Vector, terms: Record, slopes: Vector) -> None:
    """The same, where `affine` has left the inputs in `terms`."""
    _add_to_rows(slopes, gradient, terms.rows, terms.scales, terms.count)


@inlined
def gate(slopes: Vector, hidden: Vector, width: int) -> None:
    """Take slopes back through the ReLU that gave `hidden`."""
    for column in range(width):
        slopes[column] = slopes[column] if hidden[column] > 0 else np.float32(0)
