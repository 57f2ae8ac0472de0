"""Whose code a line is, and how to name it in a report."""

import linecache
import sys
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from types import FrameType
from typing import NamedTuple

_OURS = Path(__file__).parents[1]
_SIMULATOR = ("env.py", "Simulator", "Shared")  # in CybORG's package

roots: list[Path] = []  # the submission's folder, and then the checkout if there is one


class Place(NamedTuple):
    file: str
    line: int
    code: str

    def __str__(self) -> str:
        return f"{self.file}, line {self.line}: {self.code}"


def place(filename: str, line: int) -> Place:
    path = Path(filename)
    name = next(
        (path.relative_to(r).as_posix() for r in roots if path.is_relative_to(r)), path.name
    )
    return Place(name, line, linecache.getline(filename, line).strip()[:200])


@cache
def is_own(filename: str) -> bool:
    """Whether a file is the submission's, and no library that merely lies in its folder."""
    path = Path(filename)
    if not path.is_relative_to(roots[0]) or path.is_relative_to(_OURS):
        return False
    return {"site-packages", "CybORG"}.isdisjoint(path.relative_to(roots[0]).parts)


@cache
def is_simulator(filename: str) -> bool:
    """Whether a file is ours, or part of CybORG that is neither a wrapper nor an agent."""
    homes = [_OURS, *(root / "CybORG" / name for root in roots[1:] for name in _SIMULATOR)]
    return any(Path(filename).is_relative_to(home) for home in homes)


def stack() -> Iterator[FrameType]:
    """The callers, innermost first."""
    frame: FrameType | None = sys._getframe(1)
    while frame:
        yield frame
        frame = frame.f_back


def blamed(lines: Iterable[tuple[str, int]]) -> Place | None:
    """Among lines listed innermost first: the submission's own, or else a wrapper's."""
    outside = [(file, line) for file, line in lines if not is_simulator(file)]
    in_checkout = [at for at in outside if any(Path(at[0]).is_relative_to(r) for r in roots[1:])]
    found = [at for at in outside if is_own(at[0])] or in_checkout
    return place(*found[0]) if found else None


def caller() -> Place | None:
    """The innermost line that the submission's folder or the checkout's wrappers hold."""
    for frame in stack():
        if found := blamed([(frame.f_code.co_filename, frame.f_lineno)]):
            return found
    return None
