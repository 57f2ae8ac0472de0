"""Many simulations of CAGE 4 in lockstep."""

from collections.abc import Collection, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from cage_audit.core.game import Layout
from cage_audit.games import simulator
from cage_audit.games.cage4.adversary_files import AnyAdversary, as_adversary
from cage_audit.games.cage4.engine.actions import Fate, Verb, verb_of
from cage_audit.games.cage4.engine.adversaries import Adversary
from cage_audit.games.cage4.engine.blue import is_valid
from cage_audit.games.cage4.engine.flat import (
    ACTION_COUNTS,
    MAX_ACTIONS,
    MAX_OBSERVATION,
    fill_masks,
    fill_observations,
    translate,
)
from cage_audit.games.cage4.engine.layout import AGENT_NAMES, BLUE_AGENTS, SUBNETS, zones_of
from cage_audit.games.cage4.engine.mission import HARMS, Harm
from cage_audit.games.cage4.engine.orders import RedPolicy, RedView, give_orders, red_view
from cage_audit.games.cage4.engine.state import World, world_type
from cage_audit.games.cage4.engine.step import reset_worlds, step_worlds
from cage_audit.games.cage4.features import Features
from cage_audit.games.cage4.memory import MOST
from cage_audit.games.cage4.numbering import numbering
from cage_audit.games.cage4.red_features import RedFeatures
from cage_audit.games.cage4.scenario import AnyScenario, as_scenario
from cage_audit.games.cage4.sight import Sight
from cage_audit.games.cage4.truth import STATE_LABELS, describe_world, state_of
from cage_audit.games.policy import Orders
from cage_audit.games.red import policy_of
from cage_audit.games.simulator import Seeds, check_indices
from cage_audit.jit import inlined, kernel
from cage_audit.jit.pcg import seeded
from cage_audit.jit.records import Record
from cage_audit.jit.threads import share

_DEFENDS = np.array(
    [[subnet in zones_of(agent) for agent in range(BLUE_AGENTS)] for subnet in range(SUBNETS)],
)


class Simulator(simulator.Simulator):
    """As in CybORG, building generates one network, and each `reset` the next.

    Actions are as `actions.py` encodes them.
    """

    state_labels, state_high = STATE_LABELS, MOST
    games_a_thread = 16
    # A step makes these while its world is at hand. Each goes to the first who asks.
    _observed: NDArray[np.int8] | None = None
    _free: NDArray[np.bool_] | None = None

    def __init__(
        self,
        seeds: Seeds,
        adversary: AnyAdversary | RedPolicy = "stock",
        steps: int | None = None,
        scenario: AnyScenario = None,
    ) -> None:
        """`steps`, if given, replaces the scenario's."""
        self.scenario = as_scenario(scenario, steps)
        super().__init__(seeds, self.scenario.steps, overtime=1)
        self.worlds = np.zeros(len(seeds), world_type(self.steps))
        self.worlds["steps"], self.worlds["rules"] = self.steps, self.scenario.rules()
        self._silence = np.zeros((len(seeds), BLUE_AGENTS), np.uint8)
        self._rewards = np.zeros(len(seeds))
        self._observed_shape = len(seeds), BLUE_AGENTS, MAX_OBSERVATION
        red = adversary if callable(adversary) else as_adversary(adversary)
        if isinstance(red, Adversary):
            self.worlds["tactics"] = red.tactics()
        else:
            self.attacker = Orders(red) if callable(red) else policy_of(red, self)
            self.worlds["tactics"]["takes_orders"] = True
        self.reset(seeds)
        self.steps_played = None

    @cached_property
    def layout(self) -> Layout:  # type: ignore[override]
        return numbering(False, False).layout

    def _seed(self, seeds: Seeds) -> None:
        self.worlds["stream"] = [seeded(seed) for seed in seeds]

    def _reset(self) -> None:
        share(self.threads, reset_worlds, self.worlds)
        self._rewards.fill(0)
        self._observed = self._free = None

    def _step(self, actions: NDArray[np.int16], messages: NDArray[np.uint8] | None) -> None:
        said = self._silence if messages is None else messages
        observed = self._observed = np.empty(self._observed_shape, np.int8)
        free = self._free = np.empty(actions.shape, bool)
        share(self.threads, step_worlds, self.worlds, actions, said, observed, self._rewards, free)

    def _observe(self) -> NDArray[np.int8]:
        observations, self._observed = self._observed, None
        if observations is None:
            observations = np.empty(self._observed_shape, np.int8)
            fill_observations(self.worlds, observations)
        return observations

    def rewards(self) -> NDArray[np.float64]:
        return self._rewards

    def verbs_started(self, actions: NDArray[np.int16]) -> NDArray[np.int16]:
        verbs = np.empty_like(actions)
        _fill_verbs(self.worlds, actions, verbs)
        return verbs

    def blind(self) -> None:
        """The phase, the firewall and the messages are no alerts, and still show."""
        self.worlds["seen"] = self.worlds["connection_count"] = self.worlds["alert_count"] = 0
        self._observed = None

    def action_masks(self) -> NDArray[np.int8]:
        masks = np.zeros((len(self), BLUE_AGENTS, MAX_ACTIONS), np.int8)
        fill_masks(self.worlds, masks)
        return masks

    def free(self) -> NDArray[np.bool_]:
        """An action always takes its stated time, so an agent could count this for itself."""
        free, self._free = self._free, None
        return self.worlds["blue"]["wait"] == 0 if free is None else free

    def translate(self, indices: NDArray[np.int64]) -> NDArray[np.int16]:
        actions = np.empty(indices.shape, np.int16)
        if not translate(self.worlds, indices, actions):
            check_indices(indices, AGENT_NAMES, ACTION_COUNTS)
        return actions

    def features(self, **options: bool) -> Features:
        return Features(self, **options)

    def sight(self, reads: Collection[str], seeds: Sequence[int]) -> Sight:
        return Sight(self, reads, seeds)

    def red_view(self) -> RedView:
        return red_view(self.worlds)

    def red_features(self, **options: bool) -> RedFeatures:
        return RedFeatures(self, **options)

    def order(self, orders: NDArray) -> None:
        give_orders(self.worlds, orders)

    def state(self) -> NDArray[np.int8]:
        return state_of(self.worlds)

    def penalties(self) -> NDArray[np.float64]:
        """What the last step's harms cost, by [world, subnet, harm]."""
        worlds = self.worlds
        return worlds["harms"] * worlds["rules"]["penalty"][0, worlds["phase"]]

    def executed_rewards(self) -> NDArray[np.float64]:
        rewards = np.empty(len(self))
        _fill_executed(self.worlds, rewards)
        return rewards

    def own_rewards(self) -> NDArray[np.float64]:
        """The harm in an agent's zones, the cost of an action that it began, and every failed
        visit, since any firewall may be the cause.
        """
        rewards = np.zeros((len(self), BLUE_AGENTS))
        _fill_own_rewards(self.worlds, rewards)
        return rewards

    def describe(self, world: int) -> str:
        return describe_world(self.worlds[world])


@inlined
def executed_cost(world: World, blue: Record) -> float:
    verb = verb_of(blue.executed)
    is_unpriced = verb == Verb.INVALID and world.rules.faults.invalid_actions_mispriced
    return 0.0 if blue.wait > 0 or is_unpriced else world.rules.cost[verb]


@kernel
def _fill_executed(worlds: NDArray, rewards: NDArray) -> None:
    for index in range(len(worlds)):
        world = worlds[index]
        rewards[index] = world.reward + world.charge
        for blue in world.blue:
            rewards[index] -= executed_cost(world, blue)
        for subnet in range(SUBNETS):
            penalty = world.rules.penalty[world.phase, subnet, Harm.FAILED_IMPACT.value]
            rewards[index] += penalty * world.harms[subnet, Harm.FAILED_IMPACT.value]


@kernel
def _fill_own_rewards(worlds: NDArray, rewards: NDArray) -> None:
    for index in range(len(worlds)):
        world, own = worlds[index], rewards[index]
        for subnet in range(SUBNETS):
            for harm in range(HARMS):
                if world.harms[subnet, harm]:
                    count = world.harms[subnet, harm]
                    penalty = count * world.rules.penalty[world.phase, subnet, harm]
                    for agent in range(BLUE_AGENTS):
                        own[agent] -= penalty * (harm == Harm.ACCESS or _DEFENDS[subnet, agent])
        for agent in range(BLUE_AGENTS):
            if world.blue[agent].fate != Fate.DROPPED:
                own[agent] -= world.rules.cost[verb_of(world.blue[agent].sent)]


@kernel
def _fill_verbs(worlds: NDArray, actions: NDArray, verbs: NDArray) -> None:
    for index in range(len(worlds)):
        for agent in range(BLUE_AGENTS):
            world, action = worlds[index], actions[index, agent]
            starts = world.blue[agent].wait == 0 and is_valid(world, agent, action)
            verbs[index, agent] = verb_of(action) if starts else Verb.SLEEP.value
