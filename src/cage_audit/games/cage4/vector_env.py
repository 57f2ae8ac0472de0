"""CAGE 4 as a Gymnasium `VectorEnv`, for training one policy that all five agents share."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cage_audit.compat.cage4.raw.blue import raw_observation
from cage_audit.games.cage4.adversary_files import AnyAdversary
from cage_audit.games.cage4.engine.actions import Fate, verb_of
from cage_audit.games.cage4.engine.layout import BLUE_AGENTS, SUBNETS, zones_of
from cage_audit.games.cage4.engine.messages import pack_messages
from cage_audit.games.cage4.engine.mission import Harm
from cage_audit.games.cage4.engine.orders import RedPolicy
from cage_audit.games.cage4.engine.simulator import Simulator
from cage_audit.games.cage4.features import Features
from cage_audit.games.cage4.scenario import AnyScenario
from cage_audit.games.cage4.truth import STATE_LABELS, describe_world, state_of, state_space
from cage_audit.jit import kernel
from cage_audit.play.vector import Seeds, VectorGame

_DEFENDS = np.array(
    [[subnet in zones_of(agent) for agent in range(BLUE_AGENTS)] for subnet in range(SUBNETS)],
    float,
)


class Vector(VectorGame):
    """Environment `5 * g + a` is agent a of game g, which plays as `parallel_env(seed + g)`."""

    agents = BLUE_AGENTS
    state_labels = STATE_LABELS

    def __init__(
        self,
        num_envs: int,
        seed: int | None = None,
        *,
        adversary: AnyAdversary | RedPolicy = "stock",
        steps: int | None = None,
        scenario: AnyScenario = None,
        aligned: bool = False,
        memory: bool = False,
        autoreset: str = "next-step",
        render_mode: str | None = None,
    ) -> None:
        self._simulator = Simulator(self.seeds_from(seed, num_envs), adversary, steps, scenario)
        self.scenario = self._simulator.scenario
        self._shape = games, _ = len(self._simulator), BLUE_AGENTS
        self._features = Features(games, aligned, memory)
        self._messages = np.zeros(self._shape, np.uint8)
        numbering = self._features.numbering
        actions = numbering.actions.shape[1]
        super().__init__(num_envs, numbering.box(), actions, autoreset, render_mode)
        self.sleep_actions = np.tile(numbering.sleep, games)
        self.state_space = state_space()

    def action_labels(self, env: int = 0) -> list[str]:
        return self._features.numbering.action_labels(env % BLUE_AGENTS)

    def observation_labels(self, env: int = 0) -> list[str]:
        return self._features.numbering.observation_labels(env % BLUE_AGENTS)

    def raw_observation(self, env: int = 0) -> dict[str, Any]:
        """The dictionary that CybORG gives an environment's agent."""
        return raw_observation(self._simulator.worlds[env // BLUE_AGENTS], env % BLUE_AGENTS)

    def say(self, messages: ArrayLike) -> None:
        """Have each agent send 8 bits [environment, 8] with its next action."""
        self._messages[:] = pack_messages(messages, (self.num_envs,)).reshape(self._shape)

    def own_rewards(self) -> NDArray[np.float64]:
        """[environment]: the part of the last step's reward that each agent can affect.

        That is the harm in its zones, the cost of an action that it began, and every failed visit,
        since any firewall may be the cause. It is privileged, as `state` is.
        """
        worlds, penalties = self._simulator.worlds, self._simulator.penalties()
        visits = penalties[:, :, Harm.ACCESS]
        harms = (penalties.sum(axis=2) - visits) @ _DEFENDS + visits.sum(axis=1, keepdims=True)
        sent: Any = worlds["blue"]["sent"]
        costs = worlds["rules"]["cost"][0][verb_of(sent)]
        return -(harms + costs * (worlds["blue"]["fate"] != Fate.DROPPED)).ravel()

    def state(self) -> NDArray[np.int8]:
        return state_of(self._simulator.worlds)

    def _begin(self, seeds: Seeds | None) -> None:
        self._simulator.reset(seeds)
        self._features.update(self._simulator.worlds, was_reset=True)
        self._messages.fill(0)

    def _play(self, actions: NDArray[np.int64], rewards: NDArray[np.float64]) -> bool:
        simulator, features, worlds = self._simulator, self._features, self._simulator.worlds
        simulator.step(features.translate(worlds, actions.reshape(self._shape)), self._messages)
        features.update(worlds)
        self._messages.fill(0)
        _share_rewards(worlds, rewards)
        return simulator.done

    def _observe(self, observations: NDArray[np.int8], free: NDArray[np.bool_]) -> None:
        self._features.observe(self._simulator.worlds, observations.reshape(*self._shape, -1))
        _find_free(self._simulator.worlds, free)

    def _fill_masks(self, masks: NDArray[np.bool_]) -> None:
        self._features.masks(self._simulator.worlds, masks.view(np.int8).reshape(*self._shape, -1))

    def _describe(self, game: int) -> str:
        return describe_world(self._simulator.worlds[game])


@kernel
def _share_rewards(worlds: NDArray, rewards: NDArray) -> None:
    for env in range(len(rewards)):
        rewards[env] = worlds[env // BLUE_AGENTS].reward


@kernel
def _find_free(worlds: NDArray, free: NDArray) -> None:
    """An action always takes its stated time, so an agent could count this for itself."""
    for env in range(len(free)):
        free[env] = worlds[env // BLUE_AGENTS].blue[env % BLUE_AGENTS].wait == 0
