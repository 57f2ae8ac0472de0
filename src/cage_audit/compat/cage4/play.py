"""Stepping and resetting: what CybORG's controller does, around our engine."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from cage_audit.compat.cage4 import events, settings
from cage_audit.compat.cage4.actions import (
    BLUE_ACTIONS,
    GREEN_ACTIONS,
    Action,
    AllowTrafficZone,
    Analyse,
    BlockTrafficZone,
    DeployDecoy,
    InvalidAction,
    Monitor,
    RemoteAction,
    Remove,
    Restore,
    Sleep,
)
from cage_audit.compat.cage4.agents import SleepAgent
from cage_audit.compat.cage4.episode import Episode, Messages
from cage_audit.compat.cage4.generator import BlueRewardMachine, EnterpriseScenarioGenerator
from cage_audit.compat.cage4.link import Link
from cage_audit.compat.cage4.names import BLUE, RED
from cage_audit.compat.cage4.red_agents import RED_LOGIC
from cage_audit.compat.cage4.state import State, refresh, state_of
from cage_audit.compat.cage4.teams import SLEEPING, Teams
from cage_audit.compat.cage4.validity import checked
from cage_audit.compat.guards import Absent
from cage_audit.compat.limits import stop

_BLUE, _SLEEP = frozenset(BLUE), Sleep()
_ON_HOST = frozenset({Analyse, Remove, Restore, DeployDecoy})
_ON_LINK = frozenset({AllowTrafficZone, BlockTrafficZone})
_ANYWHERE = _ON_LINK | {Monitor}
_WRITTEN_AS_IT_RUNS = {"logs", "target_hostname"}
_STOCK_REWARDS = BlueRewardMachine.get_phase_rewards
_STOCK_ENDING = EnterpriseScenarioGenerator.determine_done


def generator_for(seed: Any) -> np.random.Generator:
    if seed is None or isinstance(seed, int):
        return np.random.default_rng(seed)
    if type(seed) is not np.random.Generator or type(seed.bit_generator) is not np.random.PCG64:
        stop(f"the seed {seed!r:.80}, which is neither an int nor a numpy.random.default_rng()")
    return seed


class Play:
    def __init__(self, controller: Any, generator: Any, agents: Any, seed: Any, link: Link) -> None:
        self.controller, self.generator, self.link = controller, generator, link
        # The challenge's own evaluator passes "sim" here, and CybORG finds no agent in it.
        self._given_agents = agents if isinstance(agents, Mapping) else {}
        self.reward_machine = BlueRewardMachine("Blue")
        self.episode: Episode = None  # type: ignore[assignment]
        self.reseed(seed)

    def reseed(self, seed: Any) -> None:
        self._random, self._is_new_random = generator_for(seed), True
        self._shares_random = self._random is seed

    @property
    def random(self) -> Any:
        """Once a program holds the generator, it and the engine's stream are kept level."""
        if self.link.is_refereed:
            return Absent("the simulator's generator in an audit")
        if not (self._shares_random or self._is_new_random):
            self.link.give_stream(self._random)
        self._shares_random = True
        return self._random

    @property
    def idle_random(self) -> np.random.Generator:
        """For agents that must not draw from it, since it may lag behind the engine's stream."""
        return self._random

    def reset(self) -> None:
        scenario, link, past = settings.scenario_of(self.generator), self.link, self.episode
        if past:
            past.source = link.frozen()
        link.begin(
            scenario, self._random if self._is_new_random or self._shares_random else None, not past
        )
        if self._shares_random:
            link.give_stream(self._random)
        self._is_new_random = False
        kinds = (Sleep,) if self.generator.green_agent_class is SleepAgent else GREEN_ACTIONS
        self.episode = episode = Episode(link, scenario["phases"], kinds)
        episode.users_stay_home = not past
        self._steps, self._users_sleep = scenario["steps"], scenario["users_sleep"]
        self._phase_ends = episode.phases[0], sum(episode.phases[:2])
        self._state: State | None = None
        self.penalty: Any = 0
        self.cost: Any = 0
        self._rewards: dict[str, Any] | None = None
        self.teams = Teams(self, self._given_agents, self._users_sleep)
        for agent in past.spaces.keys() & _BLUE if past else ():
            episode.space(agent)  # it will be asked for again, and must miss no step
        self.done = self.is_done()

    @property
    def state(self) -> State:
        if self._state is None:
            self._state = state_of(self.episode, self)
        return self._state

    def rewards(self) -> dict[str, dict[str, Any]]:
        if self._rewards is None:
            blue, others = {"BlueRewardMachine": self.penalty}, {"None": 0.0}
            if self.episode.step_count:
                blue["action_cost"], others["action_cost"] = self.cost, 0
            self._rewards = {"Blue": blue, "Red": others, "Green": dict(others)}
        return self._rewards

    def is_done(self) -> bool:
        if getattr(self.generator.determine_done, "__func__", None) is _STOCK_ENDING:
            return self.episode.step_count >= self.generator.steps - 1
        return self.generator.determine_done(self.controller)

    def step(self, given: Mapping[str, Any], skips_checks: bool = False) -> None:
        episode, link, teams = self.episode, self.link, self.teams
        count = episode.step_count
        if count >= self._steps:
            raise ValueError(
                f"Step number ({count}) exceeds last mission phase step maximum ({self._steps}). "
                "Use step parameter in EnterpriseScenarioGenerator."
            )
        episode.phase = (count >= self._phase_ends[0]) + (count >= self._phase_ends[1])
        if teams.may_change or not (RED_LOGIC.stand() and SLEEPING.stand()):
            teams.retune()
        for action, as_sent in episode.in_flight.pop(count + 1, ()):
            if vars(action) != as_sent:
                stop(f"an edit to {action} while it was in progress")
        if episode.seen:
            self._let_agents_read(given)
        sent, cost = self._blue_actions(given, skips_checks)
        orders = {}
        if self._is_new_random:
            self._switch_generators()
        if not _BLUE.issuperset(given) or len(episode.due) > len(BLUE) or teams.asks_red:
            orders = self._orders(given, skips_checks)
        added = events.take(episode.waiting_events) if any(episode.waiting_events.values()) else {}

        if self._shares_random:
            link.take_stream(self._random)
        self.penalty, refused, waits = link.step(sent, orders)
        if self._shares_random:
            link.give_stream(self._random)

        for number in refused:
            sent[number] = _SLEEP
            cost -= (given.get(BLUE[number]) or _SLEEP).cost
        self.cost, self._rewards = cost, None
        self._book(sent, waits)
        for name, order in orders.items():
            episode.book(name, order, order.duration)
        episode.step_count += 1
        episode.turn_page()
        episode.added_events = added
        self._after_step()

    def _switch_generators(self) -> None:
        """After `set_seed`, CybORG's agents keep their old generator until the next reset."""
        if not all(map(self.teams.sleeps, self.teams.asked)):
            stop("set_seed in mid-episode, while the simulator asks an agent for its actions")
        self.link.split_stream(self._random)
        self._is_new_random = False

    def _book(self, sent: list[Any], waits: Any) -> None:
        episode = self.episode
        now, due, tasks = episode.step_count + 1, episode.due, episode.tasks
        for number, name in enumerate(BLUE):
            if due[name] < now:
                action = tasks[name] = sent[number]
                due[name] = now
                if (duration := 1 + waits[number] if waits else action.duration) > 1:
                    episode.book(name, action, duration)
                if type(action) is Restore:
                    episode.restores.append((due[name], action.hostname))
            if type(tasks[name]) in _ON_LINK and due[name] == now:
                episode.control_traffic(tasks[name])

    def _after_step(self) -> None:
        episode, rewards = self.episode, self.reward_machine.get_phase_rewards
        if getattr(rewards, "__func__", None) is not _STOCK_REWARDS:
            harms = episode.read("harms")
            table = rewards(episode.phase) if harms else {}
            self.penalty = sum(table[subnet][cause] for subnet, cause in harms)
        for name in RED if len(episode.due) > len(BLUE) else ():
            task = episode.tasks.get(name)
            if isinstance(task, RemoteAction) and episode.due[name] == episode.step_count:
                ran = vars(episode.read("red_task", name)[0])
                vars(task).update({key: ran[key] for key in ran.keys() & _WRITTEN_AS_IT_RUNS})
        for agent in episode.spaces:
            episode.update_space(agent)
        if self._state is not None:
            refresh(self._state)
        self.done = self.is_done()
        if self.link.is_refereed:
            self.link.report(self.penalty + self.cost)

    def _let_agents_read(self, given: Mapping[str, Any]) -> None:
        """An agent that chooses for itself reads its observation, and a program may hold that."""
        for name in self.episode.seen.keys() - given.keys() - self.teams.asked:
            seen = self.episode.observe(name).data
            is_awake_red = name in RED and not self.teams.sleeps(name)
            if is_awake_red and self.episode.read("red_holders")[name]:
                seen.pop("success", None)
                seen.pop("action", None)

    def _blue_actions(self, given: Mapping[str, Any], skips_checks: bool) -> tuple[list[Any], Any]:
        """What the engine is sent, and the cost. What the simulator chooses itself is free."""
        sent: list[Action] = []
        episode, cost = self.episode, 0
        count, due, defenders = episode.step_count, episode.due, episode.defenders
        for name in BLUE:
            action: Any = given.get(name)
            if action is not None:
                cost += action.cost
            elif name in self.teams.asked or not SLEEPING.stand():
                action = self.teams.ask(name)
            kind = type(action)
            # A busy agent's action is dropped, and only a referee cares what it was.
            if action is None or (due[name] > count and not self.link.is_refereed):
                action = _SLEEP
            elif kind is not Sleep and not (
                (defenders.get(action.hostname) == name if kind in _ON_HOST else kind in _ANYWHERE)
                and action.session == 0
                and action.agent == name
            ):
                action = self._checked_for_blue(name, action, skips_checks)
            elif action.priority != action._priority:
                stop(f"an action with another priority, as {action} has")
            sent.append(action)
        return sent, cost

    def _checked_for_blue(self, name: str, action: Any, skips_checks: bool) -> Action:
        known = {
            "action": BLUE_ACTIONS,
            "agent": {name: True},
            "session": {0: True},
            "hostname": {
                h: self.episode.defenders.get(h) == name for h in self.episode.network.hosts
            },
        }
        return _checked(action, name, known, skips_checks)

    def _orders(self, given: Mapping[str, Any], skips_checks: bool) -> dict[str, Action]:
        """Red's actions, from the program or from its agents. A busy agent's is dropped."""
        episode, orders = self.episode, {}
        for name in given.keys() - _BLUE - {*RED}:
            if name not in episode.users:
                raise ValueError(f"Agent {name} not in any team.")
            if given[name] is not None and not (self._users_sleep and type(given[name]) is Sleep):
                stop(f"a user with logic of its own: {name} was given {given[name]}")
        if self.teams.asks_red and not self._users_sleep:
            self.link.let_users_choose(self._random)
        for name in RED:
            action = given.get(name)
            if action is None and self.teams.asks_red:
                action = self.teams.ask(name)
            elif action is None and name in episode.due:
                if not self.teams.sleeps(name):
                    stop(f"handing {name} back to its own logic, after an action from outside")
                action = _SLEEP
            if action is not None and not (episode.step_count and episode.in_progress(name)):
                space = episode.space(name).get_action_space()
                orders[name] = _checked(action, name, space, skips_checks)
            elif action is not None and name not in episode.due:
                task = episode.in_progress(name) or {}
                episode.tasks[name] = task["action"]
                episode.due[name] = episode.step_count + task["remaining_ticks"]
        return orders

    def send(self, messages: Messages | None) -> None:
        shape = (self.generator.MESSAGE_LENGTH,)
        for sender, message in (messages or {}).items():
            if sender not in _BLUE:
                stop(f"a message from {sender}")
            bits = np.asarray(message)
            is_binary = bits.dtype == bool or ((bits == 0) | (bits == 1)).all()
            assert bits.shape == shape and is_binary, (
                f"{sender} attempting to send message {message} that is not in the message space "
                f"MultiBinary({shape[0]})"
            )
        self.episode.messages = dict(sorted(messages.items())) if messages else None


def _checked(action: Any, agent: str, space: Mapping[str, Any], skips_checks: bool) -> Action:
    if not isinstance(action, Action):
        return InvalidAction(action, f"Action {action} not in action space for agent {agent}.")
    played = checked(action, agent, space)
    if skips_checks and played is not action:
        stop(f"running {action} for {agent} with skip_valid_action_check")
    return played
