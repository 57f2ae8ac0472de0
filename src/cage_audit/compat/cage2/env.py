"""The class `CybORG`. Like the original, it draws from Python's global `random`."""

import inspect
import os
import random
import sys
from collections.abc import Mapping
from operator import attrgetter
from pathlib import Path
from typing import Any

import numpy as np

from cage_audit.compat import importer
from cage_audit.compat.cage2 import actions, agents
from cage_audit.compat.cage2.actions import Action, InvalidAction, Sleep
from cage_audit.compat.cage2.agents import B_lineAgent, GreenAgent, RedMeanderAgent, SleepAgent
from cage_audit.compat.cage2.enums import TrinaryEnum
from cage_audit.compat.cage2.raw import Observer
from cage_audit.compat.guards import Absent, Extensible, Loans, ReadOnly, ReadOnlyDict
from cage_audit.compat.launch import REVISION_VARIABLE
from cage_audit.compat.limits import stop
from cage_audit.compat.results import Results
from cage_audit.core.errors import InputError
from cage_audit.games.cage2.engine.simulator import Simulator
from cage_audit.games.cage2.engine.state import ROOT_SHELL, USER_SHELL, has
from cage_audit.games.cage2.engine.tables import USERS_TARGETS
from cage_audit.games.cage2.network import Network, as_network
from cage_audit.games.cage2.network.stock import SCENARIOS
from cage_audit.games.cage2.scenario import as_scenario
from cage_audit.games.cage2.spec import MAX_STEPS, NOBODY, Outcome, RedVerb
from cage_audit.jit.mersenne import from_python, to_python

CYBORG_VERSION = "2.1"
_PLAYED: dict[str, dict[type, str]] = {  # the agents that the engine plays itself
    "Blue": {SleepAgent: "sleep"},
    "Green": {SleepAgent: "asleep", GreenAgent: "awake"},
    "Red": {B_lineAgent: "b-line", RedMeanderAgent: "meander", SleepAgent: "sleep"},
}
_UNLISTED = ("username", "password", "process", "port", "target_session")
_DRAWS = attrgetter("choice", "choices", "randint", "random", "randrange", "sample", "shuffle")
_PYTHONS_DRAWS = _DRAWS(random._inst)


def _network_of(file: Any) -> Network:
    """As in CybORG, its images are the package's. A path into a missing checkout goes by name."""
    if not isinstance(file, str | os.PathLike):
        stop(
            f"the scenario {file!r:.80} in CAGE 2. For CAGE 4, run `cage-audit python --game cage4`"
        )
    path, package = Path(file), Path(inspect.getfile(sys.modules["CybORG"])).parent
    if not path.exists() and path.suffix == ".yaml" and path.stem in SCENARIOS:
        return as_network(path.stem)
    return as_network(path, package / "Shared" / "Scenarios" / "images")


def _engine_for(file: Any, given: Mapping[str, Any]) -> Simulator:
    try:
        network, parts = _network_of(file), {"Green": "asleep"}
        for name, usual in network.agent_types.items():
            kind = given.get(name, getattr(agents, usual))
            if kind not in _PLAYED[name]:
                stop(f"{getattr(kind, '__name__', kind)} as the simulator's own {name} agent")
            parts[name] = _PLAYED[name][kind]
        scenario = as_scenario({"users": parts["Green"]}, network)
        revision = os.environ.get(REVISION_VARIABLE, "latest")
        return Simulator([0], parts["Red"], MAX_STEPS, revision, scenario)
    except InputError as error:
        stop(f"this network. {str(error).rstrip('.')}")


class SimulationController(ReadOnly):
    _simulator: "CybORG"

    hostname_ip_map = property(lambda self: self._simulator.get_ip_map())

    @property
    def subnet_cidr_map(self) -> dict[str, Any]:
        names = self._simulator._engine.layout.subnets
        return ReadOnlyDict(zip(names, self._simulator._observer.subnets, strict=True))

    def get_last_action(self, agent: str) -> Any:
        return self._simulator.get_last_action(agent)

    def get_action_space(self, agent: str) -> Any:
        return self._simulator.get_action_space(agent)


class CybORG(Extensible):
    def __init__(
        self,
        scenario_file: Any = None,
        environment: str = "sim",
        env_config: Any = None,
        agents: Any = None,
        **more: Any,
    ) -> None:
        importer.check_modules()
        self._engine = _engine_for(more.get("scenario_generator", scenario_file), agents or {})
        if environment != "sim" or more:
            stop(f"CybORG(environment={environment!r}, {', '.join(more)}) in CAGE 2")
        self.env, self.scenario_file = environment, scenario_file
        self._network = self._engine.network
        self._numbers = {label: n for n, label in enumerate(self._engine.layout.actions[0])}
        self.environment_controller = SimulationController(_simulator=self)
        self._last: dict[str, Action] = {}  # as in CybORG, a reset does not clear it
        self._loans = Loans()
        self._begin()

    def _run(self, work: Any, *arguments: Any) -> Any:
        streams = self._engine.worlds["stream"]
        streams[0] = from_python(random)
        try:
            result = work(*arguments)
        except InputError as error:
            stop(f"this episode. {str(error).rstrip('.')}")
        to_python(streams[0], random)
        return result

    def _begin(self) -> None:
        self._loans.check()
        self._run(self._engine.reset)
        network, world = self._network, self._engine.worlds[0]
        self._observer = observer = Observer(network, world)
        self._seen = observer.inventory(world)
        hosts = (host for subnet in network.subnets for host in subnet.hosts)
        addresses = {network.host_names[host]: observer.addresses[host] for host in hosts}
        listed = world["listing"][: len(network.hosts)].tolist()
        self._addresses = self._loans.lend("the map of addresses", addresses)
        space: dict[str, Any] = {
            "action": {getattr(actions, name): True for name in network.outline.blue_actions},
            "subnet": {observer.subnets[host.subnet]: True for host in network.hosts},
            "ip_address": {observer.addresses[host]: True for host in listed},
            "session": {0: True},
            **{name: Absent(f"the {name} part of CAGE 2's action space") for name in _UNLISTED},
            "agent": {"Blue": True},
            "hostname": dict.fromkeys(network.host_names, True),
        }
        for name in space.keys() - {*_UNLISTED}:
            self._loans.lend(f"the action space's {name}", space[name])
        self._space = space

    def reset(self, agent: str | None = None) -> Results:
        self._begin()
        if agent is None:
            return Results(Absent("CAGE 2's true state"))
        return Results(self.get_observation(agent), action_space=self.get_action_space(agent))

    def step(
        self, agent: str | None = None, action: Any = None, skip_valid_action_check: bool = False
    ) -> Results:
        if agent not in (None, "Blue"):
            stop(f"playing {agent} in CAGE 2")
        if self._engine.done:
            stop(f"an episode of over {MAX_STEPS:,} steps in CAGE 2")
        action = Sleep() if agent is None or action is None else action
        self._loans.check()
        if _DRAWS(random) != _PYTHONS_DRAWS:
            stop("a replacement for one of the functions in Python's random")
        if not self._is_valid(action):
            if skip_valid_action_check:
                stop(f"running {action} with skip_valid_action_check")
            action = InvalidAction(action)
        label = actions.Action.__str__(action)  # a program may have changed how it prints
        self._run(self._engine.step, np.array([[self._numbers.get(label, self._numbers["Sleep"])]]))
        rewards = self._engine.rewards()
        world = self._engine.worlds[0]
        self._seen = self._observer.after_step(world)
        if isinstance(action, InvalidAction):
            self._seen["success"] = TrinaryEnum.FALSE
        red = self._reds_action(world["red"])
        red = InvalidAction(red) if world["red"]["outcome"] == Outcome.INVALID else red
        last = {"Blue": action, "Green": self._users_action(world), "Red": red}
        self._last = {agent.name: last[agent.name] for agent in self._network.agents}
        if agent is None:
            return Results(Absent("CAGE 2's true state"), done=False)
        reward = rewards.item() + isinstance(action, actions.Restore) + action.cost
        return Results(
            self._seen, False, round(reward, 1), action_space=dict(self._space), action=action
        )

    def _is_valid(self, action: Any) -> bool:
        if type(action) not in self._space["action"]:
            return False
        return all(
            value in self._space[name]
            for name, value in vars(action).items()
            if name in self._space
        )

    def _users_action(self, world: Any) -> Action:
        if (choice := world["users_choice"]) == NOBODY:
            return Sleep()
        scan: Any = actions.GreenPortScan(0, "Green", USERS_TARGETS[choice])
        if (host := self._engine.rules[0]["users_targets"][choice]) == NOBODY:
            return InvalidAction(scan)
        scan.ip_address = self._observer.addresses[host]
        return scan

    def _reds_action(self, red: Any) -> Action:
        verb, target, observer = red["verb"], red["target"], self._observer
        if verb == RedVerb.SLEEP:
            return Sleep()
        if verb == RedVerb.SWEEP:
            return actions.DiscoverRemoteSystems(0, "Red", observer.subnets[target])
        if verb in (RedVerb.SCAN, RedVerb.EXPLOIT):
            kind = (
                actions.DiscoverNetworkServices
                if verb == RedVerb.SCAN
                else actions.ExploitRemoteService
            )
            action = kind(0, "Red", observer.addresses[target])
            if verb == RedVerb.EXPLOIT:
                vars(action)["sub_action"] = Absent("the exploit that red chose")
            return action
        on_host = actions.PrivilegeEscalate if verb == RedVerb.ESCALATE else actions.Impact
        return on_host(0, "Red", self._network.host_names[target])

    def _true_rows(self) -> list[list[Any]]:
        """For `TrueTableWrapper`. A host's access is that of red's oldest shell there."""
        world, observer = self._engine.worlds[0], self._observer
        access = {self._network.home: "Privileged"}
        for _, host, runs in world["processes"][: world["process_count"]].tolist():
            if runs >= USER_SHELL:
                access.setdefault(host, "Privileged" if runs == ROOT_SHELL else "User")
        known, scanned = int(world["red"]["known"]["addresses"]), world["hosts"]["scanned_ports"]
        return [
            [
                *(observer.subnets[subnet], str(observer.addresses[host]), name),
                *(has(known, host), bool(scanned[host]), access.get(host, "None")),
            ]
            for host, (name, subnet, *_) in enumerate(self._network.hosts)
        ]

    def get_observation(self, agent: str) -> Any:
        return self._seen if agent == "Blue" else Absent(f"{agent}'s observation in CAGE 2")

    def get_action_space(self, agent: str) -> Any:
        return dict(self._space) if agent == "Blue" else Absent(f"{agent}'s action space in CAGE 2")

    def get_last_action(self, agent: str) -> Action | None:
        return self._last.get(agent)

    def get_ip_map(self) -> dict[str, Any]:
        return self._addresses

    def get_attr(self, attribute: str) -> Any:
        return getattr(self, attribute, None)

    def set_seed(self, seed: int) -> None:
        random.seed(seed)

    def shutdown(self, **ignored: Any) -> None:
        """There is nothing to release."""
