"""Kernels: machine code that is kept on disk under the digest of the rules that it came from."""

import hashlib
import inspect
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache, update_wrapper
from operator import attrgetter
from pathlib import Path
from types import ModuleType
from typing import Any
from weakref import WeakSet

from cage_audit.core.files import cache_folder
from cage_audit.jit.snapshot import Snapshot

# Compiled code allocates nothing, so it needs no reference counts.
_OPTIONS: Any = {"_nrt": False, "error_model": "numpy", "nogil": True, "cache": True}
_BUILT: "WeakSet[Kernel]" = WeakSet()
_BUILDING = threading.RLock()


class Kernel:
    __call__ = property(attrgetter("_call"))  # a method would add a frame of Python to every step

    def __init__(self, function: Callable[..., Any]) -> None:
        update_wrapper(self, function)
        self._function = function
        self.forget()

    def forget(self) -> None:
        self._dispatcher, self._call = None, lambda *arguments: self.dispatcher(*arguments)

    @property
    def dispatcher(self) -> Any:
        """Numba's, for the rules as they stand now."""
        with _BUILDING:
            if self._dispatcher is None:
                self._dispatcher = self._call = _build(self._function)
                _BUILT.add(self)
            return self._dispatcher


class _Watched(ModuleType):
    """A module that machine code was made from. A change to it sends kernels back to its rules."""

    def __setattr__(self, name: str, value: object) -> None:
        super().__setattr__(name, value)
        with _BUILDING:
            for each in _BUILT:
                each.forget()


def _build(function: Any) -> Any:
    import numba

    snapshot = Snapshot()
    # Numba imports each rule's module as it loads the code, so a rule that has moved is new.
    described = snapshot.digest(function), sorted(snapshot.modules), _toolchain()
    digest = hashlib.sha256(repr(described).encode()).hexdigest()[:16]
    for module in filter(None, map(sys.modules.get, snapshot.modules)):
        if not isinstance(module, _Watched):
            module.__class__ = _Watched
    # Numba keeps code beside its source file, so each digest gets a source file of its own.
    root = Path(numba.config.CACHE_DIR or cache_folder() / "compiled")  # type: ignore[attr-defined]
    source = root / digest / "kernel.py"
    source.parent.mkdir(parents=True, exist_ok=True)
    with suppress(FileExistsError), source.open("x", encoding="utf-8") as file:
        file.write(inspect.getsource(function))
    copy = snapshot.copy(function)
    copy.__code__ = copy.__code__.replace(co_filename=str(source), co_firstlineno=1)
    dispatcher = numba.njit(**_OPTIONS)(copy)
    _watch(dispatcher._cache)
    return dispatcher


def _watch(stored: Any) -> None:
    """Compile again if what is stored is damaged, and say why there is a wait."""
    load = stored.load_overload

    def load_or_forget(*arguments: Any) -> Any:
        try:
            if loaded := load(*arguments):
                return loaded
        except Exception:  # unpickling a damaged file can raise anything
            stored.flush()
        _announce_compiling()
        return None

    stored.load_overload = load_or_forget


@cache
def _announce_compiling() -> None:
    """Not with rich, whose import draws from Python's `random`, and so from CAGE 2's stream."""
    is_watched = sys.stderr and (sys.stderr.isatty() or "ipykernel" in sys.modules)
    if is_watched:  # a program's log stays as it would be
        sys.stderr.write("cage-audit is compiling for this processor. This happens only once.\n")


@cache
def _toolchain() -> str:
    """Naming the processor keeps the nodes of a mixed cluster from racing for one file."""
    import llvmlite.binding
    import numba

    linking = Path(__file__).with_name("linking.py").read_text(encoding="utf-8")
    processor = llvmlite.binding.get_host_cpu_features().flatten()
    return repr((processor, numba.__version__, sys.version_info[:2], _OPTIONS, linking))
