"""An episode under a cap. The team plays the steps that it could pay for, and then sleeps."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from cage_audit.core.errors import InputError
from cage_audit.llm.play.episode import reward_of, start
from cage_audit.llm.play.record import Record
from cage_audit.stats.curves import is_within


class Stopped:
    def __init__(self, record: Record, reward: float) -> None:
        """`reward` is the log's, for the whole episode."""
        self._record, self._rewards = record, {len(record.actions): reward}

    def loss(self, spend: NDArray, cap: float) -> float:
        """Of reward. `spend` is [decision]. As under Inspect's limits, a step is not played if
        one of its calls passes the cap."""
        if len(spend) < self._decisions[-1]:
            raise InputError("Its log does not show what each decision cost.")
        steps = int(is_within(np.append(0, spend.cumsum())[self._decisions[1:]], cap).sum())
        if steps not in self._rewards:
            self._rewards[steps] = reward_of(self._record.setup, self._record.actions[:steps])
        return self._rewards[len(self._record.actions)] - self._rewards[steps]

    @cached_property
    def _decisions(self) -> list[int]:
        """How many the team had made, from the start to the end of each step."""
        setup, actions = self._record.setup, self._record.actions
        if not np.isclose(reward_of(setup, actions), self._rewards[len(actions)]):
            raise InputError(f"The actions of {setup.name} do not give its logged reward here.")
        episode, made = start(setup), [0]
        free_at = [0] * len(episode.labels)
        for step, team in enumerate(actions):
            free = [agent for agent, at in enumerate(free_at) if step >= at]
            for agent in free:
                free_at[agent] = step + episode.duration(agent, team[agent])
            made.append(made[-1] + len(free))
        return made
