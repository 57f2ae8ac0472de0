"""What a program was seen to do that its card must disclose."""

import mmap
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from cage_audit.audit.runner import locations
from cage_audit.audit.runner.locations import Place

BUSY_FLAG, TRUE_STATE, REWARD, OWN_SEED = _KINDS = "busy flag", "true state", "reward", "seed"
_MOST_PLACES = 8  # of one kind

depth = 0  # of calls into the simulator


@contextmanager
def simulating() -> Iterator[None]:
    """The simulator is at work, and may read what it likes."""
    global depth
    depth += 1
    try:
        yield
    finally:
        depth -= 1


class Findings:
    """Places by kind, in order of first use."""

    def __init__(self) -> None:
        self._found: dict[str, dict[Place | None, None]] = {}
        self._flags = mmap.mmap(-1, len(_KINDS))  # a process that the program forks shares them

    def note(self, kind: str, at: Place | None) -> None:
        self._flags[_KINDS.index(kind)] = True
        if len(self._found.setdefault(kind, {})) < _MOST_PLACES:
            self._found[kind][at] = None

    def note_caller(self, kind: str) -> None:
        if not depth:
            line = locations.calling_line()
            self.note(kind, locations.place(*line) if line else None)

    def take(self) -> list[dict[str, Any]]:
        found, self._found = self._found, {}
        for kind, flag in zip(_KINDS, self._flags[:], strict=True):
            if flag:
                found.setdefault(kind, {None: None})
        self._flags[:] = bytes(len(_KINDS))
        return [
            {"kind": kind, **(at._asdict() if at else {})}
            for kind, places in found.items()
            for at in places
        ]


reads = Findings()  # it did
chances = Findings()  # it may have, and playing again with the secret withheld would tell
doubts = Findings()  # it may have, and nothing would tell
