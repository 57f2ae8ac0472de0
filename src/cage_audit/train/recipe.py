"""The general PPO's settings. They are checked without loading torch."""

import math
from dataclasses import dataclass, fields
from numbers import Real

from cage_audit.core.errors import InputError, is_whole

_SHARES, _WEIGHTS = ("discount", "gae_lambda"), ("entropy_weight", "value_weight")


@dataclass(frozen=True)
class Recipe:
    learning_rate: float = 2e-3
    entropy_weight: float = 0.01
    horizon: int = 1000  # over this many updates, those two fall to a fiftieth, then start again
    discount: float = 0.98  # for each step of the game
    gae_lambda: float = 0.9  # for each decision
    epochs: int = 1
    minibatch: int = 1024  # decisions
    clip: float = 0.2
    value_weight: float = 0.5
    max_gradient: float = 0.5
    own_rewards: bool = False  # each agent learns from `env.own_rewards()`, and not the team's

    def __post_init__(self) -> None:
        for field in fields(self):
            name, value = field.name, getattr(self, field.name)
            number = value if isinstance(value, Real) else math.nan
            if field.type is bool:
                fits, wanted = value in (True, False), "True or False"
            elif field.type is int:
                fits, wanted = is_whole(value, 1), "a whole number, 1 or more"
            elif name in _SHARES:
                fits, wanted = 0 <= float(number) <= 1, "a number from 0 to 1"
            elif name in _WEIGHTS:
                fits, wanted = 0 <= float(number) < math.inf, "a number, 0 or more"
            else:
                fits, wanted = 0 < float(number) < math.inf, "a number above 0"
            if not fits:
                raise InputError(f"{name} must be {wanted}, not {value!r}.")
