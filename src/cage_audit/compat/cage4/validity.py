"""CybORG's check of an action against its agent's action space."""

from collections.abc import Mapping
from typing import Any

from cage_audit.compat.cage4.actions import Action, InvalidAction

_UNDISCOVERED = (
    "This usually means an agent is trying to utilise information it has not discovered yet such "
    "as an ip_address or port number"
)


def checked(action: Action, agent: str, space: Mapping[str, Any]) -> Action:
    """The action, or the `InvalidAction` that runs in its place. Programs print these errors."""
    if type(action) not in space["action"]:
        return InvalidAction(action, f"Action {action} not in action space for agent {agent}.")
    for name, value in vars(action).items():
        if name not in space or (value in space[name] and space[name][value]):
            continue
        if value in space[name]:
            why = f"the invalid value of {value}. {_UNDISCOVERED}"
        else:
            why = f"{value}. However, {value} is not in the action space for agent {agent}"
        return InvalidAction(action, f"Action {action} has parameter {name} valued at {why}.")
    return action
