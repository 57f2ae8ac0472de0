"""The wrappers that number actions and give Gym's API, and the challenge's stack of them."""

from copy import copy
from importlib import import_module
from importlib.util import find_spec
from inspect import signature
from itertools import product
from typing import Any

import numpy as np

from cage_audit.compat.cage2.actions import ExploitRemoteService
from cage_audit.compat.cage2.base import BaseWrapper, Relaying
from cage_audit.compat.cage2.red_table import RedTableWrapper
from cage_audit.compat.cage2.tables import BlueTableWrapper
from cage_audit.compat.limits import stop

# Programs of its day hand these to libraries that check for gym's classes.
_gym: Any = import_module("gym" if find_spec("gym") else "gymnasium")


class EnumActionWrapper(BaseWrapper):
    def __init__(self, env: Any = None, agent: Any = None) -> None:
        super().__init__(env, agent)
        self.possible_actions: Any = None
        self.action_signature: dict[type, Any] = {}
        self._listed_from: Any = None
        self._listed: list[Any] = []
        self.get_action_space("Red")  # as in CybORG, whoever is to play

    def step(self, agent: Any = None, action: Any = None) -> Any:
        chosen = None if action is None else self.possible_actions[action]
        if chosen is not None and self._is_as_listed(action):
            if vars(chosen) != self._as_made[action]:
                stop(f"an edit to {chosen} among a wrapper's possible_actions")
            if type(chosen) is ExploitRemoteService:  # the step writes into it
                self._listed[action] = copy(chosen)
        return super().step(agent, chosen)

    def _is_as_listed(self, index: int) -> bool:
        size = len(self._listed)
        return -size <= index < size and self.possible_actions[index] is self._listed[index]

    def action_space_change(self, action_space: Any) -> int:
        for kind in action_space["action"].keys() - self.action_signature.keys():
            self.action_signature[kind] = signature(kind).parameters
        kinds = list(action_space["action"])
        used = set().union(*map(self.action_signature.__getitem__, kinds)) - {"priority"}
        values = {name: list(action_space[name]) for name in used}
        if (kinds, values) != self._listed_from:
            self._listed_from = kinds, values
            names = {kind: [n for n in self.action_signature[kind] if n in used] for kind in kinds}
            self._listed = [
                kind(**dict(zip(own, chosen, strict=True)))
                for kind, own in names.items()
                for chosen in product(*map(values.__getitem__, own))
            ]
            self._as_made = [vars(action).copy() for action in self._listed]
        self.possible_actions = self._listed.copy()  # CybORG makes them anew each time
        return len(self._listed)


class OpenAIGymWrapper(_gym.Env, Relaying):
    def __init__(self, agent_name: str, env: Any = None, agent: Any = None) -> None:
        BaseWrapper.__init__(self, env, agent_name)
        self.agent_name, self.action = agent_name, None
        count = self.get_action_space(agent_name)
        spaces = _gym.spaces
        self.action_space = (spaces.MultiDiscrete if isinstance(count, list) else spaces.Discrete)(
            count
        )
        size = len(self.observation_change(self.env.reset(agent_name).observation))
        self.observation_space = spaces.Box(-1.0, 1.0, (size,), np.float32)
        self.reward_range = -np.inf, np.inf
        self.metadata: dict[str, Any] = {}

    def _changed(self, result: Any) -> Any:
        result.observation = self.observation_change(result.observation)
        result.action_space = self.action_space_change(result.action_space)
        return np.array(result.observation)

    def step(self, action: Any = None) -> Any:  # type: ignore[override]
        self.action = action
        result = self.env.step(self.agent_name, action)
        return self._changed(result), result.reward, result.done, vars(result)

    def reset(self, agent: Any = None) -> Any:
        return self._changed(self.env.reset(self.agent_name))

    def render(self) -> None:
        stop("OpenAIGymWrapper.render")

    def get_observation(self, agent: str) -> Any:
        return self.env.get_observation(agent)


class ChallengeWrapper(_gym.Env, Relaying):
    def __init__(
        self,
        agent_name: str,
        env: Any,
        agent: Any = None,
        reward_threshold: Any = None,
        max_steps: int | None = None,
    ) -> None:
        table = {"blue": BlueTableWrapper, "red": RedTableWrapper}.get(agent_name.lower())
        if table is None:
            raise ValueError("Invalid Agent Name")
        numbered = EnumActionWrapper(table(env, output_mode="vector"))
        BaseWrapper.__init__(self, OpenAIGymWrapper(agent_name, numbered), agent)
        self.action_space, self.observation_space = (
            self.env.action_space,
            self.env.observation_space,
        )
        self.agent_name, self.reward_threshold, self.max_steps = (
            agent_name,
            reward_threshold,
            max_steps,
        )
        self.step_counter: Any = None

    def step(self, action: Any = None) -> Any:  # type: ignore[override]
        seen, reward, done, info = self.env.step(action=action)
        self.step_counter += 1
        is_over = self.max_steps is not None and self.step_counter >= self.max_steps
        return seen, reward, done or is_over, info

    def reset(self) -> Any:  # type: ignore[override]
        self.step_counter = 0
        return self.env.reset()

    def get_observation(self, agent: str) -> Any:
        return self.env.get_observation(agent)

    def get_agent_state(self, agent: str) -> Any:
        return self.env.get_agent_state(agent)

    def get_reward_breakdown(self, agent: str) -> Any:
        return self.get_attr("get_reward_breakdown")(agent)

    def get_action_space(self, agent: Any = None) -> Any:
        return self.env.get_action_space(self.agent_name)
