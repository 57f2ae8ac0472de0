"""What `CybORG.step` and `CybORG.reset` return, in both games."""

from copy import deepcopy
from dataclasses import dataclass
from pprint import pformat
from typing import Any


@dataclass(repr=False)
class Results:
    observation: Any = None
    done: Any = None
    reward: Any = None
    info: Any = None
    parameter_mask: Any = None
    action_space: Any = None
    error: Any = None
    error_msg: Any = None
    next_observation: Any = None
    action: Any = None
    action_name: Any = None
    selection_masks: Any = None

    def has_error(self) -> bool:
        return self.error is not None

    def copy(self) -> "Results":
        return deepcopy(self)

    def __str__(self) -> str:
        first = ("observation", "next_observation", "done", "reward", "action")
        fields = dict.fromkeys(first) | vars(self)
        lines = (
            f"{name}={pformat(value) if isinstance(value, dict) else value}"
            for name, value in fields.items()
            if value is not None
        )
        return "\n".join([f"{type(self).__name__}:", *lines])
