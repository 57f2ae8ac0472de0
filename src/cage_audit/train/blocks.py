"""The innermost loops of two matrix products, over lists of lines rather than all of them.

Each works out a small block whose sums fill twelve of AVX2's sixteen registers. Numba cannot be
told that, so they are written in LLVM's terms. A list that ends early repeats its last line, and
both copies write the same result. Nothing here checks bounds.
"""

from typing import Any

from numba import types
from numba.core import cgutils

from cage_audit.engine.jit import machine_code
from cage_audit.engine.vectors import Emitter

PRODUCT_LINES, PRODUCT_COLUMNS = 6, 16
DOT_LEFTS, DOT_RIGHTS, _DOT_STEP = 3, 4, 8


@machine_code
def add_product(
    _typing: Any, out: Any, left: Any, right: Any, lines: Any, terms: Any, column: Any
) -> Any:
    """out[i, c] += sum(left[i, t] * right[t, c] for t in terms).

    For the first six `lines` i, and sixteen columns c from `column`.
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
    """out[i, j] = left[i] @ right[j], for the first three `lefts` i and four `rights` j."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        emit = Emitter(context, builder, _DOT_STEP)
        out, left, right, *listed = emit.arrays(signature.args, arguments)
        lefts, rights = map(emit.leading, listed, (DOT_LEFTS, DOT_RIGHTS))
        totals = [[emit.zeros() for _ in rights] for _ in lefts]
        width = emit.length(left, axis=1)
        steps = width.type(0), width, width.type(_DOT_STEP)
        with cgutils.for_range_slice(builder, *steps) as (column, _):
            held = [emit.load(left, i, column) for i in lefts]
            for place, j in enumerate(rights):
                given = emit.load(right, j, column)
                for vector, line in zip(held, totals, strict=True):
                    emit.add_product(line[place], vector, given)
        for i, line in zip(lefts, totals, strict=True):
            dots = _four_totals(emit, *map(builder.load, line))
            for place, j in enumerate(rights):
                builder.store(emit.lane(dots, place), emit.address(out, i, j))

    return types.void(out, left, right, lefts, rights), generate


def _four_totals(emit: Emitter, *vectors: Any) -> Any:
    """The totals of four vectors of eight. Sharing the shuffles halves their number."""

    def add_neighbours(one: Any, other: Any) -> Any:
        evens = [0, 2, 8, 10, 4, 6, 12, 14]
        odds = [lane + 1 for lane in evens]
        return emit.builder.fadd(emit.pick(evens, one, other), emit.pick(odds, one, other))

    halves = add_neighbours(add_neighbours(*vectors[:2]), add_neighbours(*vectors[2:]))
    return emit.builder.fadd(emit.pick(range(4), halves), emit.pick(range(4, 8), halves))
