"""Any game as a Gymnasium `VectorEnv` that resets itself."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import spaces, vector
from gymnasium.vector import VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from cage_audit.core.errors import InputError, is_whole
from cage_audit.core.game import GameSettings, Layout
from cage_audit.core.registry import game_named, parts_of
from cage_audit.core.settings_files import unknown
from cage_audit.games.features import GRAPH
from cage_audit.games.simulator import Seeds, Simulator
from cage_audit.play.batch import (
    BatchEnv,
    Reseedable,
    checked_render_mode,
    seeds_from,
    whole_numbers,
)
from cage_audit.play.rewards import OFFICIAL, Reward

Infos = dict[str, Any]
Step = tuple[NDArray, NDArray, NDArray, NDArray, Infos]


def _autoreset_mode(given: object) -> Any:
    # All else runs beside the Gymnasium 0.28 that CybORG's programs and Ray 2.10 pin.
    if not hasattr(vector, "AutoresetMode"):
        raise InputError("A vector environment needs Gymnasium 1.1 or later. Upgrade it.")
    kinds = vector.AutoresetMode
    modes: dict[object, Any] = {"next-step": kinds.NEXT_STEP, "same-step": kinds.SAME_STEP}
    if (mode := modes.get(given, given)) not in modes.values():
        raise InputError(f"autoreset must be next-step or same-step, not {given!r}.")
    return mode


class TeamEnv(Reseedable, VectorEnv):
    """What blue's vector environment and red's have in common."""

    def __init__(
        self, game: str, num_envs: int, agents: int, autoreset: object, render_mode: str | None
    ) -> None:
        self.metadata = {"render_modes": ["ansi"], "autoreset_mode": _autoreset_mode(autoreset)}
        self._resets_at_once = self.metadata["autoreset_mode"] is vector.AutoresetMode.SAME_STEP
        self.game, self.agents, self.render_mode = game, agents, checked_render_mode(render_mode)
        if not is_whole(num_envs, 1) or num_envs % agents:
            kind = f"multiple of {agents}, one for each agent" if agents > 1 else "number"
            raise InputError(f"num_envs must be a positive whole {kind}, not {num_envs!r}.")
        self.num_envs = int(num_envs)
        self._shape, self._everyone = (self.num_envs // agents, agents), np.ones(num_envs, bool)

    def _stand_on(self, simulator: Simulator, layout: Layout, threads: int) -> None:
        simulator.use_threads(threads)
        self._simulator, self._layout, highs = simulator, layout, layout.highs.max(axis=0)
        self.single_observation_space = spaces.Box(np.zeros_like(highs), highs, dtype=np.int8)
        self.single_action_space = spaces.Discrete(layout.action_counts.max())
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self._sleeps = np.tile(layout.sleep, len(simulator))

    @property
    def sleep_actions(self) -> NDArray[np.int64]:
        return self._sleeps.copy()

    def action_labels(self, env: int = 0) -> list[str]:
        """What each index means to an environment's agent."""
        return self._layout.action_labels(env % self.agents)

    def observation_labels(self, env: int = 0) -> list[str]:
        return self._layout.observation_labels(env % self.agents)

    def state(self) -> NDArray[np.int8]:
        """[game, feature]: the truth, for a critic. A policy that reads it is privileged."""
        return self._simulator.state()

    def render(self) -> Any:
        """The truth of each game, as text."""
        return self.render_mode and tuple(map(self._simulator.describe, range(self._shape[0])))

    def _seeds(self, seed: int | None) -> Seeds:
        return seeds_from(seed, self._shape[0])

    def _seeds_of_reset(self, seed: int | None, options: dict[str, Any] | None) -> Seeds | None:
        if options and "reset_mask" in options:
            raise InputError("These games start and end together, so reset takes no reset_mask.")
        return None if seed is None else self._seeds(seed)

    def _reset_after(self, observations: NDArray, infos: Infos) -> tuple[NDArray, Infos]:
        last = {"final_obs": observations, "final_info": infos}
        observations, infos = self.reset()
        return observations, infos | last | {f"_{key}": self._everyone.copy() for key in last}

    def _infos(self, masks: NDArray[np.bool_], free: NDArray[np.bool_]) -> Infos:
        """Gymnasium pairs each key with one that says which environments have it."""
        return {
            "action_mask": masks,
            "_action_mask": self._everyone.copy(),
            "free": free.ravel(),
            "_free": self._everyone.copy(),
        }


class VectorGame(TeamEnv):
    """Each agent is one environment: game g holds those from `g * agents` on, and has `seed + g`.

    All games end together, by truncation. Each info has `action_mask`, which holds for an episode,
    and `free`: whether the agent's next action will be taken up. Every array is a new one.
    """

    def __init__(
        self,
        game: str,
        num_envs: int,
        settings: GameSettings,
        features: Mapping[str, bool],
        seed: int | None = None,
        autoreset: "str | vector.AutoresetMode" = "next-step",
        render_mode: str | None = None,
        reward: Reward | None = None,
        threads: int = 1,
    ) -> None:
        agents = len(game_named(game).layout(settings).agents)
        super().__init__(game, num_envs, agents, autoreset, render_mode)
        self.batch = batch = BatchEnv(game, self._seeds(seed), settings, features)
        batch.pay_by(reward)
        self._stand_on(batch.simulator, batch.layout, threads)
        self.state_labels, self.state_space = batch.state_labels, batch.state_space
        self.scenario, self.wiring = batch.scenario, batch.features.wiring
        self.features = {name: True for name, is_on in sorted(features.items()) if is_on}
        self._mask: NDArray[np.bool_] | None = None
        self._last_own_rewards: NDArray[np.float64] | None = None

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[NDArray[np.int8], Infos]:
        self.batch.begin(self._seeds_of_reset(seed, options))
        self._mask = self.batch.features.masks().view(bool).reshape(self.num_envs, -1)
        self._last_own_rewards = None
        if self.wiring:
            self._frame = self.wiring.frame(self._mask, np.arange(self.num_envs) % self.agents)
        return self._look()

    def step(self, actions: ArrayLike) -> Step:
        indices, simulator = whole_numbers(actions, (self.num_envs,)), self._simulator
        if simulator.done:
            observations, infos = self.reset()
            return observations, np.zeros(self.num_envs), ~self._everyone, ~self._everyone, infos
        self.batch.advance(indices.reshape(self._shape))
        self._last_own_rewards = None
        rewards, is_over = simulator.rewards().repeat(self.agents), simulator.done
        observations, infos = self._look()
        if payer := self.batch.payer:
            infos[OFFICIAL], rewards = rewards, payer.by_agent().ravel()
        if is_over and self._resets_at_once:
            own_rewards = self.own_rewards()
            official = {OFFICIAL: infos[OFFICIAL].copy()} if payer else {}
            observations, infos = self._reset_after(observations, infos)
            infos |= official
            self._last_own_rewards = own_rewards
        return observations, rewards, ~self._everyone, self._everyone == is_over, infos

    def reseed(self, seed: int | None) -> None:
        """Keep the state, with other draws to come."""
        self.batch.reseed(seed)

    def action_masks(self) -> NDArray[np.bool_]:
        """[environment, index]: what is worth sending now. A busy agent may only sleep.

        Anything else that it sends is dropped, and a dropped Restore still costs a point.
        """
        if self._mask is None:
            raise RuntimeError("No episode is running. Call reset() first.")
        masks = self._mask & self._simulator.free().reshape(-1, 1)
        masks[np.arange(self.num_envs), self._sleeps] = True
        return masks

    def raw_observation(self, env: int = 0) -> dict[str, Any]:
        """The dictionary that CybORG gives an environment's agent."""
        return parts_of(self.game).raw_observation(self._simulator, *divmod(env, self.agents))

    def say(self, messages: ArrayLike) -> None:
        """Have each agent send bits [environment, bit] with its next action."""
        bytes_ = self.batch.packed(messages, (self.num_envs,))
        self.batch.next_messages = bytes_.reshape(self._shape)

    def as_actions(self, indices: NDArray[np.int64]) -> NDArray[np.int64]:
        """What `step` takes for indices [game, agent]."""
        return indices.ravel()

    # What CybORG hides from a defender.

    def own_rewards(self) -> NDArray[np.float64]:
        """[environment]: the part of the last step's reward that each agent can affect."""
        if self._last_own_rewards is not None:  # that step began new episodes too
            return self._last_own_rewards.copy()
        return self._simulator.own_rewards().ravel()

    def _look(self) -> tuple[NDArray[np.int8], Infos]:
        assert self._mask is not None
        observations = self.batch.features.observe().reshape(self.num_envs, -1)
        infos = self._infos(self._mask.copy(), self._simulator.free())
        if self.batch.payer:
            infos |= {OFFICIAL: np.zeros(self.num_envs), f"_{OFFICIAL}": self._everyone.copy()}
        if self.wiring:
            infos[GRAPH] = self._frame.graph(observations)
        return observations, infos


def vector_of(game: str, num_envs: int, seed: int | None, options: dict[str, Any]) -> VectorGame:
    rules, own = game_named(game), ("autoreset", "render_mode", "reward", "threads")
    of_features = (*rules.feature_options, GRAPH)
    known = [*rules.environment, *of_features, *own]
    if foreign := sorted(options.keys() - known):
        raise unknown(f"{rules.title} option", foreign[0], known)
    settings = {key: options.get(key, usual) for key, usual in rules.environment.items()}
    features, rest = ({k: options[k] for k in keys if k in options} for keys in (of_features, own))
    return VectorGame(game, num_envs, GameSettings(**settings), features, seed, **rest)
