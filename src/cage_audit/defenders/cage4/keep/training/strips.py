"""A *strip* is 64 neighbouring floats of a row, which compiled code holds as one value.

Numba vectorises a loop over columns, but keeps its running sums in memory. A strip stays in
registers: eight of AVX2's sixteen. Strips take +, - and *, with one another or with a number.
Nothing here checks bounds.
"""

import operator
from collections.abc import Callable
from functools import partial
from typing import Any, TypeAlias

from llvmlite import ir
from numba import types
from numba.extending import models, overload, register_model

from cage_audit.jit import machine_code
from cage_audit.jit.vectors import Emitter

STRIP = 64
Strip: TypeAlias = Any

_FLOATS, _INTEGERS = ir.VectorType(ir.FloatType(), STRIP), ir.VectorType(ir.IntType(32), STRIP)


class _StripType(types.Type):
    pass


_strip = _StripType("strip")
register_model(_StripType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _FLOATS))


def require_whole_strips(*widths: int) -> None:
    if any(width % STRIP for width in widths):
        raise ValueError(f"Widths must be multiples of {STRIP}, but are {widths}.")


@machine_code
def load(_typing: Any, table: Any, row: Any, column: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        emit = Emitter(context, builder, STRIP)
        return emit.load(*emit.arrays(signature.args[:1], arguments), *arguments[1:])

    return _strip(table, types.intp, types.intp), generate


@machine_code
def store(_typing: Any, table: Any, row: Any, column: Any, strip: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        emit = Emitter(context, builder, STRIP)
        emit.store(arguments[3], *emit.arrays(signature.args[:1], arguments), *arguments[1:3])

    return types.void(table, types.intp, types.intp, _strip), generate


def _on_strips(write: Callable[..., Any]) -> Callable[..., Any]:
    """Make the code generator that calls `write(emit, *strips)`. A number fills a strip."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        emit = Emitter(context, builder, STRIP)
        strips = [
            value
            if kind == _strip
            else emit.spread(context.cast(builder, value, kind, types.float32))
            for kind, value in zip(signature.args, arguments, strict=True)
        ]
        return write(emit, *strips)

    return generate


def _define(operation: Callable[..., Any], instruction: str) -> None:
    def write(emit: Emitter, left: Any, right: Any) -> Any:
        return getattr(emit.builder, instruction)(left, right, flags=["contract"])  # fuse a * b + c

    @machine_code
    def apply(_typing: Any, left: Any, right: Any) -> Any:
        return _strip(left, right), _on_strips(write)

    @overload(operation, jit_options={"forceinline": True})
    def choose(left, right):  # type: ignore[no-untyped-def]  # Numba compares the signatures
        return (lambda left, right: apply(left, right)) if _strip in (left, right) else None


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")


@machine_code
def filled(_typing: Any, number: Any) -> Any:
    return _strip(number), _on_strips(lambda _emit, strip: strip)


@machine_code
def magnitude(_typing: Any, strip: Any) -> Any:
    return _strip(strip), _on_strips(lambda emit, strip: emit.call("fabs", strip))


@machine_code
def floor(_typing: Any, strip: Any) -> Any:
    return _strip(strip), _on_strips(lambda emit, strip: emit.call("floor", strip))


@machine_code
def larger(_typing: Any, left: Any, right: Any) -> Any:
    """Column by column. If either is NaN, this gives `right`."""
    return _strip(left, right), _on_strips(_larger)


@machine_code
def where_positive(_typing: Any, test: Any, strip: Any) -> Any:
    """`strip` where `test` is positive, and zero elsewhere."""

    def write(emit: Emitter, test: Any, strip: Any) -> Any:
        zero = _FLOATS(None)
        return emit.builder.select(emit.builder.fcmp_ordered(">", test, zero), strip, zero)

    return _strip(test, strip), _on_strips(write)


@machine_code
def power_of_two(_typing: Any, whole: Any) -> Any:
    """For whole numbers from -126 to 127, which go straight into a float's exponent."""

    def write(emit: Emitter, whole: Any) -> Any:
        builder = emit.builder
        exponent = builder.add(builder.fptosi(whole, _INTEGERS), _INTEGERS([127] * STRIP))
        return builder.bitcast(builder.shl(exponent, _INTEGERS([23] * STRIP)), _FLOATS)

    return _strip(whole), _on_strips(write)


@machine_code
def total_of(_typing: Any, strip: Any) -> Any:
    return types.float32(strip), _on_strips(partial(_fold, _sum))


@machine_code
def highest_of(_typing: Any, strip: Any) -> Any:
    return types.float32(strip), _on_strips(partial(_fold, _larger))


def _sum(emit: Emitter, left: Any, right: Any) -> Any:
    return emit.builder.fadd(left, right)


def _larger(emit: Emitter, left: Any, right: Any) -> Any:
    return emit.builder.select(emit.builder.fcmp_ordered(">", left, right), left, right)


def _fold(combine: Callable[..., Any], emit: Emitter, floats: Any) -> Any:
    """Combine halves until one float is left. The order is the same on any processor."""
    while half := floats.type.count // 2:
        low, high = emit.pick(range(half), floats), emit.pick(range(half, 2 * half), floats)
        floats = combine(emit, low, high)
    return emit.lane(floats, 0)
