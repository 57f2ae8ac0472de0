"""Letting compiled code call a rule. Numba types and lowers each rule once, and only the kernel
that calls them is optimised and turned into machine code.
"""

import inspect
from collections.abc import Callable
from functools import cache
from typing import Any

from numba import types
from numba.core import codegen, compiler
from numba.core.registry import cpu_target
from numba.extending import lower_builtin, type_callable

_OPTIONS = {
    "error_model": "numpy",
    **dict.fromkeys(("nopython", "no_cpython_wrapper", "no_cfunc_wrapper"), True),
}


class _Unoptimised(codegen.JITCodeLibrary):
    """Left alone, Numba would optimise and assemble a rule again with each of its callers."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


def _lowered(rule: Callable[..., Any], kinds: tuple[Any, ...], options: dict[str, Any]) -> Any:
    typing, target = cpu_target.typing_context, cpu_target.target_context
    flags: Any = cpu_target.options.parse_as_flags(compiler.Flags(), _OPTIONS | options)
    flags.no_compile = True
    library = _Unoptimised(target.codegen(), rule.__qualname__)
    return compiler.compile_extra(typing, target, rule, kinds, None, flags, {}, library)


def _widened(kind: Any) -> Any:
    """Pass every enum and whole number as an int64, so that a rule is compiled once."""
    kind = types.unliteral(kind)
    if isinstance(kind, types.Integer | types.IntEnumMember) and kind != types.uint64:
        return types.int64
    return kind


def register(rule: Callable[..., Any], inline: bool, counts_references: bool) -> None:
    """Teach Numba to compile calls to `rule`. It remains plain Python for other callers."""

    @cache
    def built(kinds: tuple[Any, ...]) -> Any:
        return _lowered(rule, kinds, {"forceinline": inline, "_nrt": counts_references})

    def signature_for(*kinds: Any) -> Any:
        return built(tuple(map(_widened, kinds))).signature

    signature_for.__signature__ = inspect.signature(rule)  # type: ignore[attr-defined]
    type_callable(rule)(lambda _context: signature_for)

    @lower_builtin(rule, types.VarArg(types.Any))
    def call(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        callee = built(signature.args)
        context.add_linking_libs([callee.library])
        return context.call_internal(builder, callee.fndesc, signature, arguments)
