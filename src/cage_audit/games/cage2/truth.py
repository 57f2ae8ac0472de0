"""What CybORG hides from a defender: as numbers for a critic, and as text for a person."""

import numpy as np
from numpy.typing import NDArray

from cage_audit.games.cage2.engine.state import has
from cage_audit.games.cage2.spec import HOST_NAMES, HOSTS, Access
from cage_audit.jit.records import Record

STATE_LABELS = (
    "service_is_down",
    *(f"{what} {host}" for what in ("access", "known_to_red") for host in HOST_NAMES),
)


def state_of(worlds: NDArray) -> NDArray[np.int8]:
    """[world, feature], as `STATE_LABELS` names them."""
    known = has(worlds["red"]["known_hosts"][:, None], np.arange(HOSTS))  # type: ignore[arg-type]
    return np.column_stack([worlds["service_is_down"], worlds["access"], known])


def describe_world(world: Record) -> str:
    """A line for each host that red holds."""
    held = zip(HOST_NAMES, world["access"], strict=True)
    return "\n".join(f"{name}: {Access(each).name.lower()}" for name, each in held if each)
