"""Where our CybORG ends. Whatever it does not offer stops the program, and never passes unseen."""

import linecache
import sys
import sysconfig
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from types import FrameType
from typing import ClassVar, NoReturn

_OURS = str(Path(__file__).parents[1])
_LIBRARIES = tuple(sysconfig.get_path(kind) for kind in ("stdlib", "purelib", "platlib"))
_NOT_A_PROGRAM = (_OURS, "<frozen", *_LIBRARIES)
_RELAYS = ("multiprocessing.pool", "_pytest.fixtures")
WAY_OUT = (
    "Run it on the original CybORG: plain `python`, with the challenge's repository installed."
)


def callers() -> Iterator[FrameType]:
    """The frames that are neither ours nor the import system's, innermost first."""
    frame: FrameType | None = sys._getframe(1)
    while frame:
        if not frame.f_code.co_filename.startswith((_OURS, "<frozen")):
            yield frame
        frame = frame.f_back


def is_library(frame: FrameType) -> bool:
    return frame.f_code.co_filename.startswith(_LIBRARIES)


def is_program(frame: FrameType) -> bool:
    return not frame.f_code.co_filename.startswith(_NOT_A_PROGRAM)


class NeedsCyborg(BaseException):
    """It is no Exception, so that a program's `except Exception` cannot play on regardless."""

    first: ClassVar["NeedsCyborg | None"] = None  # an audit asks, since a bare `except` can
    what: str
    lines: list[tuple[str, int]]  # the callers, innermost first

    @classmethod
    def raise_if_swallowed(cls) -> None:
        if cls.first:
            raise cls.first


class NeedsCyborgError(NeedsCyborg, Exception):
    """For callers that pass on only an Exception. A pool's parent would wait for ever."""


def stop(what: str) -> NoReturn:
    frames = list(callers())
    place = ""
    for frame in sorted(frames, key=is_library)[:1]:
        file, line = frame.f_code.co_filename, frame.f_lineno
        place = f"\n  {file}, line {line}: {linecache.getline(file, line).strip()}"
    is_relayed = any(frame.f_globals.get("__name__") in _RELAYS for frame in frames)
    message = f"cage-audit's engine does not offer {what}.{place}\n{WAY_OUT}"
    error = (NeedsCyborgError if is_relayed else NeedsCyborg)(message)
    error.what, error.lines = what, [(f.f_code.co_filename, f.f_lineno) for f in frames]
    NeedsCyborg.first = NeedsCyborg.first or error
    _say_once(message)
    raise error


@cache
def _say_once(message: str) -> None:
    print(message, file=sys.stderr)
