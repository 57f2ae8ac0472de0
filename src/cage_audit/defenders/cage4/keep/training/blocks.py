"""The innermost loops of two matrix products, over lists of lines rather than all of them.

Each works out a small block whose sums fill three quarters of the vector registers. Numba cannot be
told that, so they are written in LLVM's terms. The size of a block changes no sum's order, and so
no bit of the result. A list that ends early repeats its last line, and both copies write the same
result. Nothing here checks bounds.
"""

from typing import Any

from llvmlite.binding import get_host_cpu_features
from numba import types
from numba.core import cgutils

from cage_audit.jit import machine_code
from cage_audit.jit.vectors import Emitter

_HAS_AVX512 = get_host_cpu_features().get("avx512f", False)
PRODUCT_LINES, PRODUCT_COLUMNS = 6, 64 if _HAS_AVX512 else 16
DOT_LEFTS, DOT_RIGHTS = (6, 8) if _HAS_AVX512 else (3, 4)
TILE = 16 if _HAS_AVX512 else 8
_DOT_STEP = 8  # a dot is eight running sums, so a register of sixteen holds two dots
_DOT_REGISTERS = 4  # that one left's dots fill, and `_totals` folds into one


@machine_code
def add_product(
    _typing: Any, out: Any, left: Any, right: Any, lines: Any, terms: Any, column: Any
) -> Any:
    """out[i, c] += sum(left[i, t] * right[t, c] for t in terms).

    For the first PRODUCT_LINES `lines` i, and PRODUCT_COLUMNS columns c from `column`.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        emit = Emitter(context, builder, PRODUCT_COLUMNS)
        out, left, right, listed, terms = emit.arrays(signature.args[:5], arguments)
        column, lines = arguments[5], emit.leading(listed, PRODUCT_LINES)
        totals = [emit.zeros() for _ in lines]
        with cgutils.for_range(builder, emit.length(terms)) as loop:
            term = emit.item(terms, loop.index)
            given = emit.load(right, term, column)
            for line, total in zip(lines, totals, strict=True):
                emit.keep_order()
                emit.add_product(total, emit.spread(emit.item(left, line, term)), given)
        results = [
            builder.fadd(emit.load(out, line, column), builder.load(total))
            for line, total in zip(lines, totals, strict=True)
        ]
        for line, result in zip(lines, results, strict=True):
            emit.store(result, out, line, column)

    return types.void(out, left, right, lines, terms, types.intp), generate


@machine_code
def set_dots(_typing: Any, out: Any, left: Any, right: Any, lefts: Any, rights: Any) -> Any:
    """out[i, j] = left[i] @ right[j], for the first DOT_LEFTS `lefts` and DOT_RIGHTS `rights`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        step = Emitter(context, builder, _DOT_STEP)
        emit = Emitter(context, builder, _DOT_STEP * DOT_RIGHTS // _DOT_REGISTERS)
        out, left, right, *listed = emit.arrays(signature.args, arguments)
        lefts, rights = map(emit.leading, listed, (DOT_LEFTS, DOT_RIGHTS))
        totals = [[emit.zeros() for _ in range(_DOT_REGISTERS)] for _ in lefts]
        lanes, width = range(emit.vector.count), emit.length(left, axis=1)
        steps = width.type(0), width, width.type(_DOT_STEP)
        with cgutils.for_range_slice(builder, *steps) as (column, _):
            held = [emit.pick(lanes, step.load(left, i, column)) for i in lefts]
            for place in range(_DOT_REGISTERS):
                sharing = rights[place::_DOT_REGISTERS]
                given = emit.pick(lanes, *(step.load(right, j, column) for j in sharing))
                for vector, line in zip(held, totals, strict=True):
                    emit.add_product(line[place], vector, given)
        for i, line in zip(lefts, totals, strict=True):
            dots = _totals(emit, *map(builder.load, line))
            for place, j in enumerate(rights):
                builder.store(emit.lane(dots, place), emit.address(out, i, j))

    return types.void(out, left, right, lefts, rights), generate


@machine_code
def transpose_tile(_typing: Any, out: Any, table: Any, row: Any, column: Any) -> Any:
    """out[c, r] = table[r, c], for TILE rows from `row` and TILE columns from `column`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        emit = Emitter(context, builder, TILE)
        out, table = emit.arrays(signature.args[:2], arguments)
        row, column = arguments[2:]
        lines = [emit.load(table, builder.add(row, row.type(n)), column) for n in range(TILE)]
        woven = [lane // 2 + lane % 2 * TILE for lane in range(2 * TILE)]
        for _ in range(TILE.bit_length() - 1):  # each weave moves one bit of a row's number
            pairs = zip(lines[: TILE // 2], lines[TILE // 2 :], strict=True)
            lines = [
                emit.pick(half, *pair) for pair in pairs for half in (woven[:TILE], woven[TILE:])
            ]
        for number, line in enumerate(lines):
            emit.store(line, out, builder.add(column, column.type(number)), row)

    return types.void(out, table, types.intp, types.intp), generate


def _totals(emit: Emitter, *vectors: Any) -> Any:
    """Of four vectors, the totals of their first eight lanes, and then of any second eight.

    Sharing the shuffles halves their number.
    """
    count = emit.vector.count

    def add_picks(lanes: list[int], apart: int, *pair: Any) -> Any:
        partners = [lane + apart for lane in lanes]
        return emit.builder.fadd(emit.pick(lanes, *pair), emit.pick(partners, *pair))

    evens = [four + lane for four in range(0, count, 4) for lane in (0, 2, count, count + 2)]
    pairs = add_picks(evens, 1, *vectors[:2]), add_picks(evens, 1, *vectors[2:])
    fours = add_picks(evens, 1, *pairs)
    return add_picks([lane for lane in range(count) if lane % 8 < 4], 4, fours)
