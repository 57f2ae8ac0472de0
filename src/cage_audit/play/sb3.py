"""A vector environment in Stable-Baselines3's own interface, which predates Gymnasium's."""

from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray
from stable_baselines3.common.vec_env import VecEnv

from cage_audit.play.attack import AttackEnv
from cage_audit.play.rewards import OFFICIAL
from cage_audit.play.vector import VectorGame


class Sb3Games(VecEnv):
    """`games` must reset on the same step as they end."""

    def __init__(self, games: VectorGame | AttackEnv) -> None:
        self.games = games
        # It stores observations as their space's type, even those that `VecNormalize` has scaled.
        whole: Any = games.single_observation_space
        floats = spaces.Box(whole.low.astype(np.float32), whole.high.astype(np.float32))
        super().__init__(games.num_envs, floats, games.single_action_space)

    def reset(self) -> NDArray:
        observations, _ = self.games.reset(seed=self._seeds[0])
        self._reset_seeds()
        return observations.astype(np.float32)

    def step_async(self, actions: NDArray) -> None:
        self._actions = actions

    def step_wait(self) -> tuple[NDArray, NDArray, NDArray, list[dict[str, Any]]]:
        observations, rewards, _, truncated, ending = self.games.step(self._actions)
        infos: list[dict[str, Any]] = [{} for _ in range(self.num_envs)]
        for info, last in zip(infos, ending.get("final_obs", ()), strict=False):
            info.update(
                {"terminal_observation": last.astype(np.float32), "TimeLimit.truncated": True}
            )
        for info, official in zip(infos, ending.get(OFFICIAL, ()), strict=False):
            info[OFFICIAL] = official
        return observations.astype(np.float32), rewards.astype(np.float32), truncated, infos

    def reseed(self, seed: int | None) -> None:
        self.games.reseed(seed)

    def env_method(self, method_name: str, *args: Any, indices: Any = None, **kwargs: Any) -> list:
        if method_name == "action_masks":
            return list(self.games.action_masks()[list(self._get_indices(indices))])
        result = getattr(self.games, method_name)(*args, **kwargs)
        return [result for _ in self._get_indices(indices)]

    def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
        return [getattr(self.games, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: Any = None) -> None:
        setattr(self.games, attr_name, value)

    def env_is_wrapped(self, wrapper_class: type, indices: Any = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]

    def close(self) -> None:
        self.games.close()
