"""What `CybORG.step` and `CybORG.reset` return, in both games."""

from copy import deepcopy
from pprint import pformat
from typing import Any


class Results:
    def __init__(
        self,
        observation: Any = None,
        done: Any = None,
        reward: Any = None,
        info: Any = None,
        parameter_mask: Any = None,
        action_space: Any = None,
        error: Any = None,
        error_msg: Any = None,
        next_observation: Any = None,
        action: Any = None,
        action_name: Any = None,
    ) -> None:
        """Gym's `info` is these attributes, in this order."""
        self.observation, self.next_observation = observation, next_observation
        self.done, self.reward, self.action, self.info = done, reward, action, info
        self.parameter_mask, self.action_space = parameter_mask, action_space
        self.error, self.error_msg, self.action_name = error, error_msg, action_name
        self.selection_masks = None

    def has_error(self) -> bool:
        return self.error is not None

    def copy(self) -> "Results":
        copied = deepcopy(self)
        copied.parameter_mask = copied.action_name = copied.selection_masks = None  # as in CybORG
        return copied

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Results) and vars(self).items() <= vars(other).items()

    def __str__(self) -> str:
        lines = (
            f"{name}={pformat(value) if isinstance(value, dict) else value!s}"
            for name, value in vars(self).items()
            if value is not None
        )
        return "\n".join([f"{type(self).__name__}:", *lines])
