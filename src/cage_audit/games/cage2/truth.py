"""What CybORG hides from a defender: as numbers for a critic, and as text for a person."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from cage_audit.games.cage2.spec import UNITS, Access, Verb
from cage_audit.jit.records import Record


def state_labels(hosts: Sequence[str]) -> tuple[str, ...]:
    by_host = (f"{what} {host}" for what in ("access", "known_to_red") for host in hosts)
    return "service_is_down", *by_host


def state_of(worlds: NDArray, hosts: int) -> NDArray[np.int8]:
    """[world, feature], as `state_labels` names them."""
    known = worlds["red"]["known"]["addresses"][:, None] >> np.arange(hosts) & 1 == 1
    return np.column_stack([worlds["services_down"] > 0, worlds["access"][:, :hosts], known])


def losses_of(worlds: NDArray, rules: Record) -> NDArray[np.float64]:
    """[world, cause]: red's access in each subnet, then stopped services, then a Restore."""
    hosts = rules["hosts"][: rules["host_count"]]
    least = Access.ROOT if rules["free_user_shells"] else Access.USER
    costs = (hosts["subnet"][:, None] == range(rules["subnet_count"])) * hosts["access_cost"][
        :, None
    ]
    access = (worlds["access"][:, : len(hosts)] >= least) @ costs
    restores = (worlds["verb"] == Verb.RESTORE) * rules["restore_cost"]
    return np.column_stack([access, worlds["impact_loss"], restores]) / UNITS


def describe_world(world: Record, hosts: Sequence[str]) -> str:
    """A line for each host that red holds."""
    held = zip(hosts, world["access"], strict=False)
    return "\n".join(f"{name}: {Access(each).name.lower()}" for name, each in held if each)
