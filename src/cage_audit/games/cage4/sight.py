"""What a built-in defender is shown of CAGE 4: a view of the worlds, with fewer fields."""

from collections.abc import Collection, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np

from cage_audit.games import policy
from cage_audit.games.policy import BUSY_FLAG, INVENTORY, TRUE_STATE

if TYPE_CHECKING:
    from cage_audit.games.cage4.engine.simulator import Simulator

# The fields of a world that the team's own observations hold. Some are only parts of a field.
_OBSERVED: dict[str, Any] = {
    **dict.fromkeys(("step", "steps", "phase", "exists", "blocked", "seen")),
    **dict.fromkeys(("connection_count", "connections", "alert_count", "alerts")),
    "blue": dict.fromkeys(("sent", "executed", "home", "decoy", "message")),
}
_HOST_RECORDS = ("runs_kali", "backup", "backup_count", "process_count")
_ADDED_BY: dict[str, dict[str, Any]] = {
    INVENTORY: {"hosts": dict.fromkeys(_HOST_RECORDS), "processes": None},
    TRUE_STATE: dict.fromkeys(("access", "red", "hosts", "processes", "suspects", "suspect_count")),
}


class Sight(policy.Sight):
    """What CybORG hides has no name, or is all zeros, unless `reads` asks for it."""

    def __init__(
        self, simulator: "Simulator", reads: Collection[str], seeds: Sequence[int]
    ) -> None:
        super().__init__(simulator, seeds)
        worlds = simulator.worlds
        self.worlds = worlds.view(_shown(worlds.dtype, frozenset(reads)))
        self.durations = worlds["rules"]["duration"][0]  # by verb, as the scenario states them
        blue = worlds["blue"] if BUSY_FLAG in reads else np.zeros_like(worlds["blue"])
        self.waits, self.fates = blue["wait"], blue["fate"]  # [episode, agent]
        self.access = worlds["access"] if TRUE_STATE in reads else np.zeros_like(worlds["access"])


@cache
def _shown(whole: np.dtype, reads: frozenset[str]) -> np.dtype:
    added = (fields for read, fields in _ADDED_BY.items() if read in reads)
    return _only(whole, _OBSERVED | {name: part for each in added for name, part in each.items()})


def _only(whole: np.dtype, fields: dict[str, Any]) -> np.dtype:
    """The same bytes, of which only `fields` have a name. Code that reads others cannot compile."""
    kinds, offsets = [], []
    for name, inner in fields.items():
        kind, offset = whole.fields[name][:2]  # type: ignore[index]
        kinds.append((_only(kind.base, inner), kind.shape) if inner else kind)
        offsets.append(offset)
    layout = {"names": list(fields), "formats": kinds, "offsets": offsets}
    return np.dtype(layout | {"itemsize": whole.itemsize}, align=True)  # type: ignore[call-overload]
