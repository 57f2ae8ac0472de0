"""What the vector environments of all games share: seeding, resetting, and reusing arrays."""

import sys
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Sequence
from inspect import getfullargspec
from typing import Any

import numpy as np
from gymnasium import spaces, vector
from gymnasium.vector import VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, DTypeLike, NDArray

from cage_audit.core.errors import InputError, is_whole
from cage_audit.core.registry import game_named, part
from cage_audit.core.settings_files import unknown

Infos = dict[str, Any]
Seeds = Sequence[int | None]


def _autoreset_mode(given: object) -> Any:
    # All else runs beside the Gymnasium 0.28 that CybORG's programs and Ray 2.10 pin.
    if not hasattr(vector, "AutoresetMode"):
        raise InputError("A vector environment needs Gymnasium 1.1 or later. Upgrade it.")
    kinds = vector.AutoresetMode
    modes: dict[object, Any] = {"next-step": kinds.NEXT_STEP, "same-step": kinds.SAME_STEP}
    if (mode := modes.get(given, given)) not in modes.values():
        raise InputError(f"autoreset must be next-step or same-step, not {given!r}.")
    return mode


class Spares:
    """Arrays of one shape. One is handed out again only when nobody holds it or a view of it.

    So a loop that lets go of old steps allocates nothing, and one that keeps them loses nothing.
    """

    def __init__(self, shape: tuple[int, ...], dtype: DTypeLike) -> None:
        self._form = shape, dtype
        self._arrays = deque([np.empty(shape, dtype) for _ in range(3)], maxlen=3)
        for array in self._arrays:  # counted as `take` counts, since Pythons differ
            self._unheld = sys.getrefcount(array)

    def __reduce__(self) -> tuple[Any, ...]:
        return Spares, self._form

    def take(self) -> NDArray:
        for array in self._arrays:
            if sys.getrefcount(array) == self._unheld:
                return array
        self._arrays.append(np.empty(*self._form))
        return self._arrays[-1]

    def filled(self, value: bool) -> NDArray:
        array = self.take()
        array.fill(value)
        return array


class VectorGame(VectorEnv, ABC):
    """Game g holds environments `g * agents` onwards. All games end together, by truncation.

    Each info has `action_mask`, which holds for an episode, and `free`: whether the agent's next
    action will be taken up.
    """

    agents: int  # in one game
    sleep_actions: NDArray[np.int64]  # by environment
    state_space: spaces.Box  # of one game
    state_labels: Sequence[str]

    def __init__(
        self,
        num_envs: int,
        observation_space: spaces.Box,
        actions: int,
        autoreset: "str | vector.AutoresetMode",
        render_mode: str | None,
    ) -> None:
        mode = _autoreset_mode(autoreset)
        self.metadata = {"render_modes": ["ansi"], "autoreset_mode": mode}
        self.render_mode = checked_render_mode(render_mode)
        self.num_envs = num_envs = int(num_envs)
        self.single_observation_space = observation_space
        self.single_action_space = spaces.Discrete(actions)
        self.observation_space = batch_space(observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)
        self._actions = np.zeros(num_envs, np.int64)
        self._observations = Spares((num_envs, *observation_space.shape), np.int8)
        self._masks, self._choices = (Spares((num_envs, actions), bool) for _ in range(2))
        self._rewards = Spares((num_envs,), np.float64)
        self._free, self._terminated, self._truncated = (
            Spares((num_envs,), bool) for _ in range(3)
        )
        self._envs, self._everyone = np.arange(num_envs), np.ones(num_envs, bool)
        self._mask: NDArray[np.bool_] | None = None
        self._has_ended = False

    def seeds_from(self, seed: int | None, num_envs: int) -> Seeds:
        """Game g has `seed + g`."""
        if not is_whole(num_envs, 1) or num_envs % self.agents:
            kind = f"multiple of {self.agents}, one for each agent" if self.agents > 1 else "number"
            raise InputError(f"num_envs must be a positive whole {kind}, not {num_envs!r}.")
        if seed is not None and not is_whole(seed, 0):
            raise InputError(f"A seed must be a whole number, 0 or more, not {seed!r}.")
        games = range(num_envs // self.agents)
        return [None if seed is None else int(seed) + game for game in games]

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[NDArray[np.int8], Infos]:
        if options and "reset_mask" in options:
            raise InputError("These games start and end together, so reset takes no reset_mask.")
        self._begin(None if seed is None else self.seeds_from(seed, self.num_envs))
        self._has_ended = False
        self._mask = self._masks.take()
        self._fill_masks(self._mask)
        return self._look()

    def step(self, actions: ArrayLike) -> tuple[NDArray, NDArray, NDArray, NDArray, Infos]:
        given = np.asarray(actions)
        if given.shape != self._actions.shape:
            raise InputError(f"Actions must have shape {self._actions.shape}, not {given.shape}.")
        if given.dtype.kind not in "iu":
            raise InputError(f"Actions must be whole numbers, not {given.dtype}.")
        if self._mask is None:
            raise RuntimeError("No episode is running. Call reset() first.")
        rewards = self._rewards.take()
        if self._has_ended:
            rewards.fill(0)
            observations, infos = self.reset()
        else:
            self._actions[:] = given
            self._has_ended = self._play(self._actions, rewards)
            observations, infos = self._look()
        truncated = self._truncated.filled(self._has_ended)
        if self._has_ended and self.metadata["autoreset_mode"] is vector.AutoresetMode.SAME_STEP:
            last = {"final_obs": observations, "final_info": infos}
            observations, infos = self.reset()
            infos |= last | {"_final_obs": self._everyone, "_final_info": self._everyone}
        return observations, rewards, self._terminated.filled(False), truncated, infos

    def action_masks(self) -> NDArray[np.bool_]:
        """[environment, index]: what is worth sending now. A busy agent may only sleep.

        Anything else that it sends is dropped, and a dropped Restore still costs a point.
        """
        if self._mask is None:
            raise RuntimeError("No episode is running. Call reset() first.")
        masks = np.logical_and(self._mask, self._is_free[:, None], out=self._choices.take())
        masks[self._envs, self.sleep_actions] = True
        return masks

    def render(self) -> Any:
        """The truth of each game, as text."""
        if self.render_mode is None:
            return None
        return tuple(self._describe(game) for game in range(self.num_envs // self.agents))

    def _look(self) -> tuple[NDArray[np.int8], Infos]:
        observations, free = self._observations.take(), self._free.take()
        self._observe(observations, free)
        self._is_free = free
        # Gymnasium pairs each key with one that says which environments have it.
        return observations, {
            "action_mask": self._mask,
            "_action_mask": self._everyone,
            "free": free,
            "_free": self._everyone,
        }

    @abstractmethod
    def action_labels(self, env: int = 0) -> list[str]:
        """What each index means to an environment's agent."""

    @abstractmethod
    def observation_labels(self, env: int = 0) -> list[str]: ...

    @abstractmethod
    def state(self) -> NDArray[np.int8]:
        """[game, feature]: the truth, for a critic. A policy that reads it is privileged."""

    @abstractmethod
    def _begin(self, seeds: Seeds | None) -> None:
        """Start an episode in each game. With no seeds, their streams run on."""

    @abstractmethod
    def _play(self, actions: NDArray[np.int64], rewards: NDArray[np.float64]) -> bool:
        """Take one step, fill in its rewards, and say whether it was the last."""

    @abstractmethod
    def _observe(self, observations: NDArray[np.int8], free: NDArray[np.bool_]) -> None: ...

    @abstractmethod
    def _fill_masks(self, masks: NDArray[np.bool_]) -> None: ...

    @abstractmethod
    def _describe(self, game: int) -> str: ...


def vector_of(game: str, num_envs: int, seed: int | None, options: dict[str, Any]) -> VectorGame:
    kind = part(game, "vector_env").Vector
    known = getfullargspec(kind).kwonlyargs
    if foreign := sorted(options.keys() - known):
        raise unknown(f"{game_named(game).TITLE} option", foreign[0], known)
    return kind(num_envs, seed, **options)


def checked_render_mode(mode: str | None) -> str | None:
    if mode not in (None, "ansi"):
        raise InputError(
            f'render_mode must be "ansi" or None, not {mode!r}. For a picture of an episode, '
            "use `cage-audit view`."
        )
    return mode
