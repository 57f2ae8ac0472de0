"""The agents that the simulator holds for one episode, and which of them it must ask."""

from collections.abc import Mapping
from copy import deepcopy
from typing import TYPE_CHECKING, Any

from cage_audit.compat.cage4 import settings
from cage_audit.compat.cage4.actions import Action, Sleep
from cage_audit.compat.cage4.agents import EnterpriseGreenAgent, SleepAgent, is_asleep
from cage_audit.compat.cage4.names import BLUE, RED, ZONES
from cage_audit.compat.cage4.observation import Observation
from cage_audit.compat.cage4.red_agents import (
    MEMORY,
    RED_LOGIC,
    DiscoveryFSRed,
    FiniteStateRedAgent,
)
from cage_audit.compat.guards import Hooks
from cage_audit.compat.limits import stop

if TYPE_CHECKING:
    from cage_audit.compat.cage4.play import Play

_STOCK_REDS = (None, SleepAgent, FiniteStateRedAgent, DiscoveryFSRed)
SLEEPING = Hooks(SleepAgent, "__init__", "get_action", "end_episode", "set_initial_values")
_BUILDING = [
    Hooks(kind, "__init__", "end_episode") for kind in (FiniteStateRedAgent, DiscoveryFSRed)
]


class Teams:
    """Blue's are asked, unless they sleep. So are red's, unless the engine can play all six."""

    def __init__(self, play: "Play", given: Mapping[str, Any], users_sleep: bool) -> None:
        self._play, self._episode, self._users_sleep = play, play.episode, users_sleep
        self.asked: set[str] = set()
        self.choices: dict[str, Action] = {}  # what each of those last chose
        self._shown: dict[
            str, Any
        ] = {}  # red's and the users' that it fetched, with their generators
        self._dials: Any = None
        networks = self._episode.network.subnets
        self._subnets = [[networks[zone] for zone in ZONES[name]] for name in RED]
        blue, red = play.generator.blue_agent_class, play.generator.red_agent_class
        is_idle = blue in (None, SleepAgent) and SLEEPING.stand()
        self._agents: dict[str, Any] = (
            {} if is_idle else {name: (blue or SleepAgent)(name) for name in BLUE}
        )
        for name, subnets in zip(RED, self._subnets, strict=True):
            self._agents[name] = settings.build_red(red, name, play.idle_random, subnets)
        for name in given.keys() & self._episode.users.keys():
            if not (is_asleep(given[name]) and is_asleep(self._agent(name))):
                stop(f"an agent of the program's own for {name}")
        self._agents |= {name: given[name] for name in given.keys() & {*BLUE, *RED}}
        for name in BLUE:
            if name in self._agents:
                self._start(name)
        # A program can reach a red of its own making, and change its tables at any step.
        is_stock = red in _STOCK_REDS and all(hooks.stand() for hooks in _BUILDING)
        self.may_change = not (is_stock and given.keys().isdisjoint(RED))
        self._start_reds()

    def _start(self, name: str, is_new: bool = True) -> None:
        agent = self._agents[name]
        agent.np_random = self._play.random
        if is_new:
            agent.end_episode()
        space = self._episode.blank_space(name)
        agent.set_initial_values(
            action_space=space.get_action_space(), observation=Observation().data
        )
        self._episode.space(name)
        self.asked.add(name)

    def _start_reds(self) -> None:
        reds = [self._agents[name] for name in RED]
        if not all(map(settings.has_stock_logic, reds)):
            return self._ask_reds(are_new=True)
        random = self._play.idle_random
        before = random.bit_generator.state
        for agent in reds:
            agent.np_random = random
            agent.end_episode()
        if random.bit_generator.state != before:
            stop(f"a red agent that draws in end_episode, as {type(reds[0]).__name__} does")
        self.retune()
        for red in filter(RED_LOGIC.are_stock, reds) if not self.asks_red else ():
            own: Any = vars(red)
            own["_set_aside"] = {name: own.pop(name) for name in MEMORY if name in own}

    def _ask_reds(self, are_new: bool) -> None:
        if self._play.link.is_refereed:
            stop("changing the other teams in an audit")
        for name in RED:
            own = getattr(self._agents[name], "__dict__", {})
            own.update(own.pop("_set_aside", {}) | own)
            self._start(name, are_new)
        self._tactics = settings.Tactics({})
        self.retune()

    @property
    def asks_red(self) -> bool:
        return RED[0] in self.asked

    def _agent(self, name: str) -> Any:
        if name not in self._agents:
            if name in BLUE or self._users_sleep:
                self._agents[name] = SleepAgent(name if name in BLUE else None)
            else:
                address = self._episode.network.hosts[self._episode.users[name]]
                self._agents[name] = EnterpriseGreenAgent(name, address, self._play.idle_random)
        return self._agents[name]

    def sleeps(self, name: str) -> bool:
        return is_asleep(self._agent(name))

    def show(self, name: str) -> Any:
        """The program may now change it, so it is read again before each step."""
        if name not in BLUE and self._play.link.is_refereed:
            stop(f"the agent behind {name} in an audit")
        if name not in self.asked and name not in self._shown:
            self._agent(name).np_random = self._play.random
            if name in BLUE:
                self.asked.add(name)
            else:
                self._shown[name], self.may_change = self._play.random, True
        return self._agents[name]

    def ask(self, name: str) -> Action:
        episode = self._episode
        seen, space = episode.observe(name).data, episode.space(name).get_action_space()
        is_active = name in BLUE or episode.read("red_holders")[name]
        self.choices[name] = self._agent(name).get_action(seen, space) if is_active else Sleep()
        return self.choices[name]

    def retune(self) -> None:
        """Tell the engine how red and the users now play."""
        reds = [self._agents[name] for name in RED]
        if not self.asks_red and (dials := settings.dials_of(reds)) != self._dials:
            tactics = settings.tactics_of(reds, self._subnets)
            if tactics is None and self._episode.step_count:
                stop("a change to red in mid-episode, after which the engine cannot play it")
            if tactics is None:
                return self._ask_reds(are_new=False)
            self._tactics, self._dials = tactics, deepcopy(dials) if self.may_change else None
        for name in self._shown.keys() - self.asked:
            agent, host = self._agents[name], self._episode.users.get(name)
            if not (is_asleep(agent) or agent.np_random is self._shown[name]):
                stop(f"a generator of its own for {name}")
            if host and not self._users_sleep and agent.own_ip != self._episode.network.hosts[host]:
                stop(f"another address for {name}")
        is_user_shown = not self._shown.keys().isdisjoint(self._episode.users)
        users = [*map(self._agent, list(self._episode.users)[: None if is_user_shown else 1])]
        if self._users_sleep and not all(map(is_asleep, users)):
            stop("a user with logic of its own")
        self._play.link.retune(self._tactics, {} if self._users_sleep else settings.rates_of(users))
