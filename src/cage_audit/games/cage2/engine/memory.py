"""Two hints that Numba cannot give. They speed up a large batch."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from cage_audit.jit import machine_code

_LINE = 64  # bytes


def offset_of(record: Any, field: str) -> int:
    return record.fields[field][1]


@machine_code
def copy_bytes(_typing: Any, target: Any, source: Any, size: Any) -> Any:
    """Copy so many of an array's first bytes to another that does not overlap it."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        to, of = (
            context.make_array(kind)(context, builder, value).data
            for kind, value in zip(signature.args[:2], arguments[:2], strict=True)
        )
        cgutils.raw_memcpy(builder, to, of, arguments[2], 1)

    return types.void(target, source, types.int64), generate


@machine_code
def prefetch(_typing: Any, record: Any, start: Any, size: Any) -> Any:
    """Ask for some of a record's bytes to be brought into the processor's cache."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        pointer, whole = ir.IntType(8).as_pointer(), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [pointer, whole, whole, whole])
        hint = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        first, line = builder.bitcast(arguments[0], pointer), ir.IntType(64)(_LINE)
        stop = builder.add(arguments[1], arguments[2])
        with cgutils.for_range_slice(builder, arguments[1], stop, line) as (offset, _):
            builder.call(hint, [builder.gep(first, [offset]), whole(1), whole(3), whole(1)])

    return types.void(record, types.int64, types.int64), generate
