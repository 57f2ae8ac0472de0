"""Any game as a Gymnasium `VectorEnv` in which the learner is red, and a policy defends."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from gymnasium import vector
from numpy.typing import ArrayLike, NDArray

from cage_audit.core.errors import InputError
from cage_audit.core.game import GameSettings
from cage_audit.core.registry import game_named
from cage_audit.games.simulator import Simulator, check_indices
from cage_audit.play.batch import whole_numbers
from cage_audit.play.seated import Seated
from cage_audit.play.vector import Infos, Step, TeamEnv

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


class AttackEnv(TeamEnv):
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
        self.objective, rules = checked_objective(objective), game_named(game)
        super().__init__(game, num_envs, rules.red_agents, autoreset, render_mode)
        self.simulator = rules.simulator(self._seeds(seed), settings._replace(adversary=IDLE))
        self._red, self._defender = self.simulator.red_features(**features), seat(self.simulator)
        self._stand_on(self.simulator, self._red.layout, threads)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[NDArray[np.int8], Infos]:
        self.simulator.reset(self._seeds_of_reset(seed, options))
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
        if is_over and self._resets_at_once:
            observations, infos = self._reset_after(observations, infos)
        return observations, rewards, nobody, self._everyone == is_over, infos

    def reseed(self, seed: int | None) -> None:
        """Keep the state, with other draws to come."""
        self.simulator.seed(self._seeds(seed))

    def action_masks(self) -> NDArray[np.bool_]:
        """[environment, index]. An agent that is busy, or has no shell, may only sleep."""
        if self.simulator.steps_played is None:
            raise RuntimeError("No episode is running. Call reset() first.")
        return self._look()[1]["action_mask"]

    def _look(self) -> tuple[NDArray[np.int8], Infos]:
        observations, masks = self._red.observe()
        infos = self._infos(masks.reshape(self.num_envs, -1).view(bool), self._red.free())
        return observations.reshape(self.num_envs, -1), infos
