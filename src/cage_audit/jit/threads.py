"""Sharing a kernel's worlds among threads, within one step.

A step is over in less time than a sleeping thread takes to wake. So each side watches a flag for a
moment, outside the GIL, before it sleeps on its queue.
"""

import os
from collections.abc import Callable
from itertools import pairwise
from queue import SimpleQueue
from threading import Thread
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numpy.typing import NDArray

from cage_audit.jit import kernel, machine_code

_ASKED, _DONE = 1, 0
_PATIENCE = 2000  # in turns given up, each of well under a microsecond
_PAUSE = 10_000  # in looks at the flag, for the other side to let go of the GIL
_YIELD = "SwitchToThread" if os.name == "nt" else "sched_yield"


class _Helper:
    def __init__(self) -> None:
        self._flag = np.zeros(32, np.int64)[16:17]  # in a cache line of its own
        self._jobs: SimpleQueue[tuple[Callable[..., Any], list[NDArray]]] = SimpleQueue()
        self._results: SimpleQueue[Any] = SimpleQueue()
        _watch(self._flag, _DONE)  # compiled by one thread
        Thread(target=self._serve, name="cage-audit", daemon=True).start()

    def begin(self, work: Callable[..., Any], arrays: list[NDArray]) -> None:
        self._jobs.put((work, arrays))
        self._flag[0] = _ASKED

    def finish(self) -> Any:
        _watch(self._flag, _DONE)
        return self._results.get()

    def _serve(self) -> None:
        while True:
            result = _attempt(*self._jobs.get())
            self._flag[0] = _DONE
            self._results.put(result)
            _watch(self._flag, _ASKED)


_IDLE: list[_Helper] = []
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_IDLE.clear)


def share(threads: int, work: Callable[..., Any], *arrays: NDArray) -> list[Any]:
    """Call `work` on a part of every array in each thread, this one included."""
    if threads == 1:
        return [work(*arrays)]
    ends = [len(arrays[0]) * part // threads for part in range(threads + 1)]
    own, *others = ([array[start:end] for array in arrays] for start, end in pairwise(ends))
    helpers = [_idle_helper() for _ in others]
    for helper, part in zip(helpers, others, strict=True):
        helper.begin(work, part)
    results = [_attempt(work, own), *(helper.finish() for helper in helpers)]
    _IDLE.extend(reversed(helpers))  # so that each finds its worlds in its cache again
    for result in results:
        if isinstance(result, BaseException):
            raise result
    return results


def _idle_helper() -> _Helper:
    try:
        return _IDLE.pop()
    except IndexError:
        return _Helper()


def _attempt(work: Callable[..., Any], arrays: list[NDArray]) -> Any:
    """Even after Ctrl-C, the other threads must be waited for."""
    try:
        return work(*arrays)
    except BaseException as error:
        return error


@machine_code
def _look(_typing: Any, flag: Any) -> Any:
    """`flag[0]`, read anew each time."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = context.make_array(flag)(context, builder, arguments[0]).data
        return builder.load_atomic(address, "acquire", 8)

    return types.int64(flag), generate


@machine_code
def _give_way(_typing: Any) -> Any:
    """The thread that is waited for may need this very core."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        kind = ir.FunctionType(ir.IntType(32), [])
        builder.call(cgutils.get_or_insert_function(builder.module, kind, _YIELD), [])

    return types.void(), generate


@kernel
def _watch(flag: NDArray, wanted: int) -> None:
    for looks in range(_PATIENCE):
        if _look(flag) == wanted:
            for _ in range(_PAUSE if looks else 0):
                _look(flag)
            return
        _give_way()
