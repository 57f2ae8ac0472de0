"""Where an audit keeps its episodes. A trace grows in parts, so a failure loses none of them."""

import hashlib
import json
import re
import shutil
from pathlib import Path
from typing import Any

from cage_audit.audit.process import units_in
from cage_audit.core.arm import Arm
from cage_audit.core.game import Batch
from cage_audit.traces.reader import Trace, TraceError
from cage_audit.traces.writer import write_trace

_PARTS = "unfinished"


class Store:
    """One arm's. Its name holds a digest of all that decides it, so no stale episode is read."""

    def __init__(self, folder: Path, trial: str, arm: Arm, header: dict[str, Any]) -> None:
        self.arm, self._header = arm, header
        decisive = header | {"commit": None, "arm": header["arm"] | _named(arm)}
        digest = hashlib.sha256(json.dumps(decisive, sort_keys=True).encode()).hexdigest()
        name = re.sub(r"[^\w.+-]", "_", trial) + f"-{digest[:8]}"
        self.trace, self._parts = folder / f"traces/{name}.parquet", folder / _PARTS / name

    def missing(self) -> list[int]:
        """The episodes still to play. Serial ones depend on all before them."""
        if _whole(self.trace):
            return []
        missing = set(range(self.arm.episodes))
        for first, part in self._saved_parts():
            missing -= set(range(first, first + part.header["arm"]["episodes"]))
        return list(range(self.arm.episodes)) if missing and self.arm.is_serial else sorted(missing)

    def kept(self) -> int:
        return sum(trace.header["arm"]["episodes"] for trace in self.kept_traces().values())

    def kept_traces(self) -> dict[int, Trace]:
        """By the number of the first episode in each."""
        return {0: whole} if (whole := _whole(self.trace)) else dict(self._saved_parts())

    def set_aside(self, folder: Path) -> None:
        for kept in (self.trace, self._parts):
            if kept.exists():
                folder.mkdir(parents=True, exist_ok=True)
                kept.rename(folder / kept.name)

    def save(self, first: int, batches: list[Batch]) -> None:
        """A part is a trace in its own right, whose header names just its own episodes."""
        first_seed = batches[0].episodes[0].seed
        arm = self._header["arm"] | {"first_seed": first_seed, "episodes": units_in(batches)}
        with write_trace(self._parts / f"{first}.parquet", self._header | {"arm": arm}) as append:
            for batch in batches:
                append(batch)

    def finish(self) -> Trace:
        if not _whole(self.trace):
            parts = [part for _, part in self._saved_parts()]
            made_by = {"commit": parts[0].header.get("commit")}
            with write_trace(self.trace, self._header | made_by) as append:
                for part in parts:
                    for batch in part:
                        append(batch)
        shutil.rmtree(self._parts, ignore_errors=True)
        return Trace(self.trace)

    def _saved_parts(self) -> list[tuple[int, Trace]]:
        parts = []
        for path in self._parts.glob("[0-9]*.parquet"):
            if part := _whole(path):
                parts.append((int(path.stem), part))
            else:
                path.unlink()
        return sorted(parts, key=lambda numbered: numbered[0])


def is_part(trace: Trace) -> bool:
    """Whether it is of an audit that was cut off."""
    return trace.path.parent.parent.name == _PARTS


def _named(arm: Arm) -> dict[str, Any]:
    """A program is known by its digest, wherever it lies."""
    return {} if arm.built_in else {"defender": None}


def _whole(path: Path) -> Trace | None:
    try:
        return Trace(path)
    except TraceError:
        return None
