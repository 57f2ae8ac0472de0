"""What a CAGE 4 trace holds for each step. `docs/formats.md` describes each column."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cage_audit.games.cage4.engine.layout import BLUE_AGENTS, RED_AGENTS
from cage_audit.games.cage4.engine.mission import HARMS, Harm


class Steps(NamedTuple):
    """Whole episodes. Every array is [episode, step, ...]."""

    phase: NDArray[np.int8]
    reward: NDArray[np.number]
    charge: NDArray[np.number]
    executed_charge: NDArray[np.number]  # what the actions that ran would cost
    scored: NDArray[np.bool_]
    # By harm.
    harms: NDArray[np.int8]
    penalties: NDArray[np.number]
    # By blue agent.
    busy: NDArray[np.bool_]
    choice: NDArray[np.int16]
    proposed: NDArray[np.int16]
    sent: NDArray[np.int16]
    origin: NDArray[np.int8]
    fate: NDArray[np.int8]
    executed: NDArray[np.int16]
    # By red agent.
    red: NDArray[np.int16]
    red_worked: NDArray[np.bool_]
    # By host. The file lists the numbers of the hosts that are True.
    compromised: NDArray[np.bool_]
    privileged: NDArray[np.bool_]
    reported: NDArray[np.bool_]
    dense_file: NDArray[np.bool_]
    harmed_local_work: NDArray[np.bool_]
    harmed_access: NDArray[np.bool_]  # the user's own host, not the server
    harmed_impact: NDArray[np.bool_]
    harmed_failed_impact: NDArray[np.bool_]


HARMED_COLUMNS = tuple(f"harmed_{harm.name.lower()}" for harm in Harm)
HOST_COLUMNS = ("compromised", "privileged", "reported", "dense_file", *HARMED_COLUMNS)
POINT_COLUMNS = ("reward", "charge", "executed_charge", "penalties")  # floats, in other scenarios
# The other columns: type, and length if each row holds a list.
VALUE_COLUMNS: dict[str, tuple[str, tuple[int, ...]]] = {
    "phase": ("i1", ()),
    "reward": ("i2", ()),
    "charge": ("i1", ()),
    "executed_charge": ("i1", ()),
    "scored": ("?", ()),
    "harms": ("i1", (HARMS,)),
    "penalties": ("i2", (HARMS,)),
    "busy": ("?", (BLUE_AGENTS,)),
    "choice": ("i2", (BLUE_AGENTS,)),
    "proposed": ("i2", (BLUE_AGENTS,)),
    "sent": ("i2", (BLUE_AGENTS,)),
    "origin": ("i1", (BLUE_AGENTS,)),
    "fate": ("i1", (BLUE_AGENTS,)),
    "executed": ("i2", (BLUE_AGENTS,)),
    "red": ("i2", (RED_AGENTS,)),
    "red_worked": ("?", (RED_AGENTS,)),
}
TALLIES = ("true_positives", "false_positives", "misses", "owned")
