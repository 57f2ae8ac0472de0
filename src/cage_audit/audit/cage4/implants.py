"""Noticing a program's code inside the simulator, where it is handed what no watch can follow."""

import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

from cage_audit.audit.runner import findings, locations
from cage_audit.compat import forks, upstream

_DATA = (type(None), bool, int, float, str, tuple, list, dict, set, ModuleType)
_PACKAGES = ("CybORG", "cage_audit.compat.cage4")
_WRAPPERS = ("Wrappers", "wrappers", "flat", "rllib", "tables")  # they are outside it


def note(value: Any) -> None:
    """It has been put into the simulator. Plain data can report nothing back."""
    if type(value) not in _DATA:
        code = getattr(value.fget if type(value) is property else value, "__code__", None)
        line = (code.co_filename, code.co_firstlineno) if code else locations.calling_line()
        _doubt(line and locations.blamed([line]))


def _doubt(at: locations.Place | None) -> None:
    for kind in findings.BUSY_FLAG, findings.TRUE_STATE:
        findings.doubts.note(kind, at)


@cache
def is_stock(filename: str) -> bool:
    """Whether it is a file of CybORG's, as the challenge released it."""
    known = upstream.files_of("cage4").get(filename.rpartition("/CybORG/")[2])
    return bool(known and forks.is_unchanged(Path(filename), known["digests"]))


def check_checkout() -> None:
    """A fork's own simulator may hand blue anything."""
    for name, module in list(sys.modules.items()):
        file = name.startswith("CybORG.") and getattr(module, "__file__", None)
        if file and locations.is_simulator(file) and not is_stock(file):
            _doubt(locations.place(file, 1))


def _namespaces() -> Iterator[Any]:
    for name, module in list(sys.modules.items()):
        is_inside = name.startswith(_PACKAGES) and set(name.split(".")).isdisjoint(_WRAPPERS)
        if is_inside and type(module) is ModuleType:  # our `CybORG` modules guard themselves
            yield vars(module)
            for kind in vars(module).values():
                if issubclass(type(kind), type) and kind.__module__.startswith(_PACKAGES):
                    yield vars(kind)


class Namespaces:
    """The simulator's modules and classes, as they were before the program was loaded."""

    def __init__(self) -> None:
        self._kept = [(live, dict(live)) for live in _namespaces()]

    def check(self) -> None:
        for live, kept in self._kept:
            for name, value in live.items():
                if value is not kept.get(name):
                    note(value)
