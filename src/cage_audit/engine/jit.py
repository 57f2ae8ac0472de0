"""How the project compiles: `@compiled` for rules, `@kernel` for calls from Python."""

import hashlib
import os
import re
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import llvmlite.binding
import numba
import platformdirs

from cage_audit.engine.linking import register

Function = TypeVar("Function", bound=Callable[..., Any])

# Compiled code allocates nothing, so it needs no reference counts.
_OPTIONS: Any = {"_nrt": False, "error_model": "numpy"}
_SOURCE_ROOT = Path(__file__).parents[2]
_OWN_IMPORT = re.compile(r"^from (cage_audit[\w.]*) import", re.MULTILINE)


def cache_folder() -> Path:
    """Where compiled code and converted weights are kept."""
    return Path(os.environ.get("CAGE_AUDIT_CACHE") or platformdirs.user_cache_dir("cage-audit"))


def compiled(function: Function) -> Function:
    """Let kernels, and other compiled functions, call `function`."""
    register(function, inline=False, counts_references=False)
    return function


def inlined(function: Function) -> Function:
    """As `compiled`, for a few instructions in a hot loop."""
    register(function, inline=True, counts_references=False)
    return function


def view(function: Function) -> Function:
    """As `inlined`, for a function that returns a slice of a record's field.

    Numba allows that only with reference counts on. A field has none, so they cost nothing.
    """
    register(function, inline=True, counts_references=True)
    return function


def machine_code(builder: Callable[..., Any]) -> Callable[..., Any]:
    """A function written in LLVM's terms, for what Python cannot say."""
    return numba.extending.intrinsic(builder)


def kernel(function: Function) -> Function:
    """Compile `function` on its first call, keep it on disk, and run it without the GIL."""
    config: Any = numba.config
    shared = config.CACHE_DIR
    root = Path(shared) if shared else cache_folder() / "compiled"
    config.CACHE_DIR = str(root / _fingerprint(function.__module__))
    try:
        return cast(Function, numba.njit(cache=True, nogil=True, **_OPTIONS)(function))
    finally:
        config.CACHE_DIR = shared


@cache
def _fingerprint(module: str) -> str:
    """Digest a module, all of ours that it imports, and the processor.

    Numba watches only a kernel's own file, so it would keep stale code after an edit to a rule.
    Naming the processor keeps the nodes of a mixed cluster from racing for one file.
    """
    sources: dict[str, str] = {}
    waiting = [module]
    while waiting:
        name = waiting.pop()
        path = _SOURCE_ROOT.joinpath(*name.split(".")).with_suffix(".py")
        if name not in sources and path.is_file():
            sources[name] = path.read_text(encoding="utf-8")
            waiting += _OWN_IMPORT.findall(sources[name])
    processor = llvmlite.binding.get_host_cpu_features().flatten()
    text = repr((sorted(sources.items()), processor, numba.__version__))
    return hashlib.sha256(text.encode()).hexdigest()[:16]
