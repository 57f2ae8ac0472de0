"""Whose code a line is, and how to name it in a report."""

import linecache
import sys
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from types import FrameType
from typing import NamedTuple

from cage_audit.core.user_files import OURS, STANDARD_LIBRARY

_SIMULATOR = ("env.py", "Simulator", "Shared", "Agents/Wrappers/BaseWrapper.py")  # in CybORG
_INSTALLED = {"site-packages", "dist-packages"}

roots: list[Path] = []  # the submission's folder, and then the checkout if there is one


class Place(NamedTuple):
    file: str
    line: int
    code: str

    def __str__(self) -> str:
        return f"{self.file}, line {self.line}: {self.code}"


@cache
def place(filename: str, line: int) -> Place:
    path = Path(filename)
    name = next((path.relative_to(r).as_posix() for r in roots if r in path.parents), path.name)
    return Place(name, line, linecache.getline(filename, line).strip()[:200])


@cache
def is_own(filename: str) -> bool:
    """Whether a file is the submission's, and no library that merely lies in its folder."""
    path = Path(filename)
    if not path.is_relative_to(roots[0]) or path.is_relative_to(OURS):
        return False
    if path.is_relative_to(STANDARD_LIBRARY) and not roots[0].is_relative_to(STANDARD_LIBRARY):
        return False
    return {*_INSTALLED, "CybORG"}.isdisjoint(path.relative_to(roots[0]).parts)


@cache
def is_simulator(filename: str) -> bool:
    """Whether a file is ours, or part of CybORG that is neither a wrapper nor an agent."""
    homes = [OURS, *(root / "CybORG" / name for root in roots[1:] for name in _SIMULATOR)]
    return any(Path(filename).is_relative_to(home) for home in homes)


def stack() -> Iterator[FrameType]:
    """The callers, innermost first."""
    frame: FrameType | None = sys._getframe(1)
    while frame:
        yield frame
        frame = frame.f_back


@cache
def _can_be_blamed(filename: str) -> bool:
    """The submission's code may also lie in the checkout, as a wrapper or an agent."""
    in_checkout = any(Path(filename).is_relative_to(root / "CybORG") for root in roots[1:])
    return is_own(filename) or (in_checkout and not is_simulator(filename))


def blamed(lines: Iterable[tuple[str, int]]) -> Place | None:
    """The first of these lines in the submission's folder, or else in the checkout's wrappers."""
    found = sorted((at for at in lines if _can_be_blamed(at[0])), key=lambda at: not is_own(at[0]))
    return place(*found[0]) if found else None


def calling_line() -> tuple[str, int] | None:
    """The innermost one that can be blamed."""
    frames = (frame for frame in stack() if _can_be_blamed(frame.f_code.co_filename))
    return next(((frame.f_code.co_filename, frame.f_lineno) for frame in frames), None)
