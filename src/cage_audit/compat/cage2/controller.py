"""CybORG's controller. It asks each agent for its action, and the engine plays that."""

from importlib import import_module
from typing import Any

from cage_audit.compat import importer
from cage_audit.compat.agents import Untrained
from cage_audit.compat.cage2 import blue, orders, red
from cage_audit.compat.cage2.actions import InvalidAction
from cage_audit.compat.cage2.agents import GreenAgent, SleepAgent
from cage_audit.compat.cage2.engine import Engine
from cage_audit.compat.cage2.entries import Entry
from cage_audit.compat.cage2.enums import TrinaryEnum
from cage_audit.compat.cage2.hosts import Hosts
from cage_audit.compat.cage2.interfaces import ActionSpace, AgentInterface
from cage_audit.compat.cage2.rewards import HostReward, Losses
from cage_audit.compat.cage2.state import State, scenario_of
from cage_audit.compat.cage2.true_state import Observation, holding, keep_addresses, true_state
from cage_audit.compat.guards import Absent, Loans, ReadOnly, ReadOnlyDict, frozen, make
from cage_audit.compat.limits import stop
from cage_audit.compat.results import Results
from cage_audit.games.cage2.engine.simulator import Simulator
from cage_audit.games.cage2.engine.state import World
from cage_audit.games.cage2.spec import FAULTS, NOBODY

_ALL = dict.fromkeys(("System info", "Sessions", "Interfaces", "User info"), "All")
_LEARNS_NOTHING = Untrained.train


class SimulationController(ReadOnly):
    scenario: Any
    state: Any
    INFO_DICT: Any
    agent_interfaces: dict[str, AgentInterface]
    action: dict[str, Any]  # as in CybORG, a reset does not clear it
    observation: dict[str, Observation]
    reward: dict[str, float]
    init_state: Entry
    hostname_ip_map: dict[str, Any]
    subnet_cidr_map: dict[str, Any]
    done, steps = False, 0  # CybORG never changes them
    _engine: Engine
    _simulator: Simulator
    _hosts: Hosts
    _fixed: frozenset[str]
    _loans: Loans
    _losses: Losses | None = None

    def __init__(self, scenario_filepath: Any = None, agents: Any = None) -> None:
        importer.check_modules()
        engine = vars(self)["_engine"] = Engine(scenario_filepath)
        engine.reset()
        self._watch(engine.simulator)
        stock = import_module("CybORG.Agents")  # a fork may have changed them
        usual = engine.simulator.network.agent_types.items()
        self._seat({name: (agents or {}).get(name) or getattr(stock, kind) for name, kind in usual})
        self._are_users_awake()
        self._brief()

    def _watch(self, simulator: Simulator) -> None:
        """`simulator` has just been reset."""
        scenario, rules = scenario_of(simulator.network, id(simulator.network)), simulator.rules[0]
        info = {"True": {host: _ALL | {"Processes": ["All"]} for host in scenario.hosts}}
        info |= {name: scenario.get_agent_info(name).osint["Hosts"] for name in scenario.agents}
        vars(self).update(
            _simulator=simulator,
            _fixed=frozenset(fault for fault in FAULTS if not rules[fault.replace("-", "_")]),
            _loans=Loans(),
            scenario=scenario,
            state=make(State, scenario=scenario),
            INFO_DICT=frozen(info),
            action={},
            observation={},
        )
        self._find_hosts()

    def _find_hosts(self) -> None:
        self._loans.check()
        hosts = Hosts(self.state, self._fixed, self._simulator.worlds[0])
        addresses = {name: address for address, name in self.state.ip_addresses.items()}
        vars(self).update(
            _hosts=hosts,
            reward={},
            hostname_ip_map=self._loans.lend("the map of addresses", addresses),
            subnet_cidr_map=self.state.subnet_name_to_cidr,
        )

    def _seat(self, classes: dict[str, Any]) -> None:
        interfaces = {}
        for name, kind in classes.items():
            facts = self.scenario.get_agent_info(name)
            space: Any = Absent("the users' action space in CAGE 2")
            if name != "Green":
                space = ActionSpace(facts.actions, name, facts.allowed_subnets)
            interfaces[name] = AgentInterface(kind, name, facts.actions, space)
        vars(self)["agent_interfaces"] = ReadOnlyDict(interfaces)

    def _brief(self) -> None:
        """Give each agent its first observation."""
        truth = vars(self)["init_state"] = self._seen_by("True")
        for name, interface in self.agent_interfaces.items():
            seen = self._seen_by(name)
            self.observation[name] = holding(seen)
            if name != "Green":
                interface.action_space.reset(name)
                interface.action_space.update(truth, False)
                interface.action_space.update(seen)

    def _seen_by(self, agent: str) -> Entry:
        seen = holding(true_state(self.state, self.INFO_DICT[agent]))
        return self._filter_obs(seen, None if agent == "True" else agent).data

    def _filter_obs(self, obs: Observation, agent_name: str | None = None) -> Observation:
        hosts = self._hosts
        subnets = hosts.subnets if agent_name is None else hosts.subnets_of(agent_name)
        keep_addresses(obs.data, hosts.addresses, subnets)
        return obs

    def reset(self, agent: str | None = None) -> Results:
        self._engine.reset()
        self._find_hosts()
        self._brief()
        for interface in self.agent_interfaces.values():
            interface.agent.end_episode()
        if agent is None:
            return Results(self.init_state)
        return Results(self.observation[agent].data, action_space=self.get_action_space(agent))

    def step(
        self, agent: str | None = None, action: Any = None, skip_valid_action_check: bool = False
    ) -> Results:
        if agent == "Green" and action is not None:
            stop("playing Green in CAGE 2")
        self._loans.check()
        engine, hosts, world = self._engine, self._hosts, self._simulator.worlds[0]
        chosen = self._choose("Blue", action if agent == "Blue" else None, skip_valid_action_check)
        engine.open_step(orders.blues_number(chosen, hosts), self._are_users_awake())
        seen = self._follow_first_half(world)
        chosen = self._choose("Red", action if agent == "Red" else None, skip_valid_action_check)
        engine.close_step(*orders.reds_order(chosen, hosts))
        self._follow_second_half(world, seen, agent)
        if agent is None:
            return Results(self._seen_by("True"), done=False)
        return Results(
            self.observation[agent].data,
            False,
            round(self.reward[agent], 1),
            action_space=self.get_action_space(agent),
            action=self.action[agent],
        )

    def _are_users_awake(self) -> bool:
        users = self.agent_interfaces.get("Green")
        if users and type(users.agent) not in (SleepAgent, GreenAgent):
            stop(f"{type(users.agent).__name__} as the simulator's own Green agent")
        return bool(users and type(users.agent) is GreenAgent)

    def _choose(self, name: str, action: Any, is_unchecked: bool) -> Any:
        interface = self.agent_interfaces[name]
        if action is None:
            seen, space = self.observation[name].data, interface.action_space.get_action_space()
            action = interface.last_action = interface.agent.get_action(seen, space)
        if not interface.action_space._allows(action):
            if is_unchecked:
                stop(f"running {action} with skip_valid_action_check")
            action = InvalidAction(action)
        self.action[name] = action
        return action

    def _follow_first_half(self, world: World) -> dict[str, Entry]:
        """Return the results so far, by agent."""
        seen = {"Blue": blue.follow_blue(self._hosts, world)}
        if self._hosts.network.agents[1].name == "Green":
            seen["Green"] = self._follow_users(world)
        return seen

    def _follow_users(self, world: World) -> Entry:
        hosts, targets = self._hosts, self._simulator.rules[0]["users_targets"]
        self.action["Green"], host = orders.users_action(hosts, world, targets)
        if host == NOBODY:
            return {"success": TrinaryEnum.UNKNOWN}
        found = red.scan_result(hosts.addresses[host], hosts.ports_on(host))
        return {"success": TrinaryEnum.TRUE} | found

    def _follow_second_half(self, world: World, seen: dict[str, Entry], player: str | None) -> None:
        hosts = self._hosts
        orders.note_exploit(self.action["Red"], hosts, world)
        seen["Red"] = red.follow_red(hosts, world)
        if hosts.network.agents[-1].name == "Green":
            seen["Green"] = self._follow_users(world)
        losses = vars(self)["_losses"] = Losses(hosts.network, hosts.rooted, hosts.down)
        rewards = losses.rewards()
        for name, interface in self.agent_interfaces.items():
            action, agent = self.action[name], interface.agent
            if type(action) is InvalidAction:
                seen[name]["success"] = TrinaryEnum.FALSE
            self.reward[name] = rewards[name] + action.cost
            if name != player and getattr(agent.train, "__func__", None) is not _LEARNS_NOTHING:
                before, last = self.observation[name].data, interface.last_action
                agent.train(
                    Results(before, False, rewards[name], next_observation=seen[name], action=last)
                )
            self.observation[name] = holding(seen[name])
        blue.monitor(hosts, world, seen["Blue"])
        for name in "Blue", "Red":
            self.agent_interfaces[name].action_space.update(seen[name])

    def get_true_state(self, info: Any) -> Observation:
        return self.state.get_true_state(info)

    def get_agent_state(self, agent_name: str) -> Observation:
        return self.get_true_state(self.INFO_DICT[agent_name])

    def get_last_observation(self, agent: str) -> Observation:
        return self.observation[agent]

    def get_last_action(self, agent: str) -> Any:
        return self.action.get(agent)

    def get_action_space(self, agent: str) -> Any:
        if agent not in self.agent_interfaces:
            raise ValueError(f"Agent {agent} not in agent list {list(self.agent_interfaces)}")
        space = self.agent_interfaces[agent].action_space
        return space if agent == "Green" else space.get_action_space()

    def get_reward_breakdown(self, agent: str) -> dict[str, HostReward]:
        if agent != "Red" and not (agent == "Blue" and self._losses):  # as in CybORG
            raise AttributeError("Only red's reward has a breakdown, and blue's after a step.")
        return self._losses.by_host(-1 if agent == "Blue" else 1) if self._losses else {}
