"""Any game as a Gymnasium `VectorEnv` in which the learner is red, and a policy defends."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from gymnasium import spaces, vector
from gymnasium.vector import VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from cage_audit.core.errors import InputError, is_whole
from cage_audit.core.game import GameSettings
from cage_audit.core.registry import game_named
from cage_audit.games.simulator import Simulator, check_indices
from cage_audit.play.batch import Reseedable, checked_render_mode, seeds_from, whole_numbers
from cage_audit.play.seated import Seated
from cage_audit.play.vector import Infos, Step, autoreset_mode

OBJECTIVES = ("official", "executed")
IDLE = "sleep"  # the adversary whose place a script takes


def checked_objective(objective: str) -> str:
    if str(objective).lower() not in OBJECTIVES:
        raise InputError(f"The objective must be official or executed, not {objective!r}.")
    return objective.lower()


def play_step(simulator: Simulator, defender: Seated, objective: str) -> NDArray[np.float64]:
    """[world]: the defender's reward, by the objective."""
    decision = defender.decide()
    simulator.step(decision.actions, decision.messages)
    return simulator.executed_rewards() if objective == "executed" else simulator.rewards()


class AttackEnv(Reseedable, VectorEnv):
    """Each red agent is one environment, laid out as in `VectorGame`. Its reward is blue's loss.

    Each info has `action_mask`, which holds for one step, and `free`: whether the agent's next
    action will be taken up. An action that the mask does not allow is played as Sleep.
    """

    def __init__(
        self,
        game: str,
        num_envs: int,
        settings: GameSettings,
        seat: Callable[[Simulator], Seated],
        features: Mapping[str, bool],
        seed: int | None = None,
        objective: str = "official",
        autoreset: "str | vector.AutoresetMode" = "next-step",
        render_mode: str | None = None,
        threads: int = 1,
    ) -> None:
        self.metadata = {"render_modes": ["ansi"], "autoreset_mode": autoreset_mode(autoreset)}
        self.render_mode, self.game = checked_render_mode(render_mode), game
        self.objective, rules = checked_objective(objective), game_named(game)
        self.agents = agents = rules.red_agents
        if not is_whole(num_envs, 1) or num_envs % agents:
            kind = f"multiple of {agents}, one for each red agent" if agents > 1 else "number"
            raise InputError(f"num_envs must be a positive whole {kind}, not {num_envs!r}.")
        self.num_envs = num_envs = int(num_envs)
        self._shape = games, _ = num_envs // agents, agents
        settings = settings._replace(adversary=IDLE)
        self.simulator = simulator = rules.simulator(seeds_from(seed, games), settings)
        simulator.use_threads(threads)
        self._red, self._defender = simulator.red_features(**features), seat(simulator)
        self._layout = layout = self._red.layout
        highs = layout.highs[0]
        self.single_observation_space = spaces.Box(np.zeros_like(highs), highs, dtype=np.int8)
        self.single_action_space = spaces.Discrete(layout.action_counts[0])
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)
        self._everyone = np.ones(num_envs, bool)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[NDArray[np.int8], Infos]:
        if options and "reset_mask" in options:
            raise InputError("These games start and end together, so reset takes no reset_mask.")
        self.simulator.reset(None if seed is None else seeds_from(seed, self._shape[0]))
        return self._look()

    def step(self, actions: ArrayLike) -> Step:
        simulator, layout, nobody = self.simulator, self._layout, ~self._everyone
        indices = whole_numbers(actions, (self.num_envs,)).reshape(self._shape)
        if simulator.done:
            observations, infos = self.reset()
            return observations, np.zeros(self.num_envs), nobody, nobody.copy(), infos
        check_indices(indices, layout.agents, layout.action_counts)
        simulator.order(self._red.translate(indices))
        rewards = 0 - play_step(simulator, self._defender, self.objective).repeat(self.agents)
        (observations, infos), is_over = self._look(), simulator.done
        if is_over and self.metadata["autoreset_mode"] is vector.AutoresetMode.SAME_STEP:
            last = {"final_obs": observations, "final_info": infos}
            observations, infos = self.reset()
            infos |= last | {f"_{key}": self._everyone.copy() for key in last}
        return observations, rewards, nobody, self._everyone == is_over, infos

    def reseed(self, seed: int | None) -> None:
        """Keep the state, with other draws to come."""
        self.simulator.seed(seeds_from(seed, self._shape[0]))

    @property
    def sleep_actions(self) -> NDArray[np.int64]:
        return np.full(self.num_envs, self._layout.sleep[0])

    def action_masks(self) -> NDArray[np.bool_]:
        """[environment, index]. An agent that is busy, or has no shell, may only sleep."""
        if self.simulator.steps_played is None:
            raise RuntimeError("No episode is running. Call reset() first.")
        return self._look()[1]["action_mask"]

    def action_labels(self, env: int = 0) -> list[str]:
        return self._layout.action_labels(env % self.agents)

    def observation_labels(self, env: int = 0) -> list[str]:
        return self._layout.observation_labels(env % self.agents)

    def state(self) -> NDArray[np.int8]:
        """[game, feature]: the truth, for a critic."""
        return self.simulator.state()

    def render(self) -> Any:
        """The truth of each game, as text."""
        return self.render_mode and tuple(map(self.simulator.describe, range(self._shape[0])))

    def _look(self) -> tuple[NDArray[np.int8], Infos]:
        observations, masks = self._red.observe()
        return observations.reshape(self.num_envs, -1), {
            "action_mask": masks.reshape(self.num_envs, -1),
            "_action_mask": self._everyone.copy(),
            "free": self._red.free().ravel(),
            "_free": self._everyone.copy(),
        }
