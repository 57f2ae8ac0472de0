"""Hints to the processor, which Numba cannot give."""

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
def flattened(_typing: Any, array: Any) -> Any:
    """`array.ravel()` of a contiguous array, which Numba allows only where it may allocate."""
    flat = array.copy(ndim=1)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        whole = context.make_array(array)(context, builder, arguments[0])
        row = context.make_array(flat)(context, builder)
        size = whole.itemsize
        context.populate_array(
            row, data=whole.data, shape=[whole.nitems], strides=[size], itemsize=size, meminfo=None
        )
        return row._getvalue()

    return (flat(array), generate) if array.layout == "C" else None


@machine_code
def prefetch(_typing: Any, place: Any, start: Any, size: Any) -> Any:
    """Ask for some of a record's bytes, or an array's, to be brought into the processor's cache."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        pointer, whole = ir.IntType(8).as_pointer(), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [pointer, whole, whole, whole])
        hint = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        data, begin, length = arguments
        if isinstance(place, types.Array):
            data = context.make_array(place)(context, builder, data).data
        first, line = builder.gep(builder.bitcast(data, pointer), [begin]), length.type(_LINE)
        with cgutils.for_range_slice(builder, length.type(0), length, line) as (offset, _):
            builder.call(hint, [builder.gep(first, [offset]), whole(1), whole(3), whole(1)])

    return types.void(place, types.int64, types.int64), generate
