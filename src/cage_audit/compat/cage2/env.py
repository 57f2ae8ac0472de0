"""The class `CybORG`. Like the original, it draws from Python's global `random`."""

import os
import random
from collections.abc import Mapping
from operator import attrgetter
from pathlib import Path
from typing import Any

import numpy as np

from cage_audit.compat import forks, importer, upstream
from cage_audit.compat.cage2 import actions
from cage_audit.compat.cage2.actions import BLUE_ACTIONS, Action, InvalidAction, Sleep
from cage_audit.compat.cage2.agents import B_lineAgent, RedMeanderAgent, SleepAgent
from cage_audit.compat.cage2.enums import TrinaryEnum
from cage_audit.compat.cage2.raw import Observer
from cage_audit.compat.guards import Absent, Extensible, Loans, ReadOnly, ReadOnlyDict
from cage_audit.compat.launch import REVISION_VARIABLE
from cage_audit.compat.limits import stop
from cage_audit.compat.results import Results
from cage_audit.games.cage2.engine.simulator import Simulator
from cage_audit.games.cage2.engine.state import ROOT_SHELL, USER_SHELL, has
from cage_audit.games.cage2.spec import (
    ACTION_LABELS,
    HOST_NAMES,
    MAX_STEPS,
    SLEEP,
    SUBNET_NAMES,
    SUBNET_OF,
    USER0,
    RedVerb,
)
from cage_audit.jit.mersenne import from_python, to_python

CYBORG_VERSION = "2.1"
_SCENARIO = "Shared/Scenarios/Scenario2.yaml"
_SCRIPTS = {B_lineAgent: "b-line", RedMeanderAgent: "meander", SleepAgent: "sleep"}
_NUMBERS = {label: number for number, label in enumerate(ACTION_LABELS)}
_ADDRESS_ORDER = (1, 2, 3, 0, 7, 4, 5, 6, *range(USER0, len(HOST_NAMES)))
_UNLISTED = ("username", "password", "process", "port", "target_session")
_DRAWS = attrgetter("choice", "choices", "randint", "random", "randrange", "sample", "shuffle")
_PYTHONS_DRAWS = _DRAWS(random._inst)


def _check_scenario(file: Any) -> None:
    """Without a checkout, the path that programs work out leads nowhere, and its name must do."""
    if not isinstance(file, str | os.PathLike):
        stop(
            f"the scenario {file!r:.80} in CAGE 2. For CAGE 4, run `cage-audit python --game cage4`"
        )
    known = upstream.files_of("cage2")[_SCENARIO]["digests"]
    path = Path(file)
    if not (
        forks.is_unchanged(path, known) if path.exists() else path.name == Path(_SCENARIO).name
    ):
        stop(f"the scenario {path}, which is not the challenge's Scenario2.yaml")


def _script_of(agents: Mapping[str, Any]) -> str:
    for name, kind in agents.items():
        if kind is not SleepAgent and not (name == "Red" and kind in _SCRIPTS):
            stop(f"{getattr(kind, '__name__', kind)} as the simulator's own {name} agent")
    return _SCRIPTS[agents.get("Red", SleepAgent)]


class SimulationController(ReadOnly):
    _simulator: "CybORG"

    hostname_ip_map = property(lambda self: self._simulator.get_ip_map())

    @property
    def subnet_cidr_map(self) -> dict[str, Any]:
        return ReadOnlyDict(zip(SUBNET_NAMES, self._simulator._observer.subnets, strict=True))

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
        _check_scenario(more.get("scenario_generator", scenario_file))
        if environment != "sim" or more:
            stop(f"CybORG(environment={environment!r}, {', '.join(more)}) in CAGE 2")
        self.env, self.scenario_file = environment, scenario_file
        revision = os.environ.get(REVISION_VARIABLE, "latest")
        self._engine = Simulator([0], _script_of(agents or {}), MAX_STEPS, revision)
        self.environment_controller = SimulationController(_simulator=self)
        self._last: dict[str, Action] = {}  # as in CybORG, a reset does not clear it
        self._loans = Loans()
        self._begin()

    def _run(self, work: Any, *arguments: Any) -> Any:
        streams = self._engine.worlds["stream"]
        streams[0] = from_python(random)
        result = work(*arguments)
        to_python(streams[0], random)
        return result

    def _begin(self) -> None:
        self._loans.check()
        self._run(self._engine.reset)
        self._observer = observer = Observer(self._engine.worlds[0])
        self._seen = observer.inventory(self._engine.worlds[0])
        addresses = {HOST_NAMES[host]: observer.addresses[host] for host in _ADDRESS_ORDER}
        self._addresses = self._loans.lend("the map of addresses", addresses)
        space: dict[str, Any] = {
            "action": dict.fromkeys(BLUE_ACTIONS, True),
            "subnet": dict.fromkeys(observer.subnets, True),
            "ip_address": dict.fromkeys(observer.addresses, True),
            "session": {0: True},
            **{name: Absent(f"the {name} part of CAGE 2's action space") for name in _UNLISTED},
            "agent": {"Blue": True},
            "hostname": dict.fromkeys(HOST_NAMES, True),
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
        self._run(self._engine.step, np.array([[_NUMBERS.get(label, SLEEP)]]))
        rewards = self._engine.rewards()
        world = self._engine.worlds[0]
        self._seen = self._observer.after_step(world)
        if isinstance(action, InvalidAction):
            self._seen["success"] = TrinaryEnum.FALSE
        self._last = {"Blue": action, "Green": Sleep(), "Red": self._reds_action(world["red"])}
        if agent is None:
            return Results(Absent("CAGE 2's true state"), done=False)
        reward = rewards.item() + isinstance(action, actions.Restore) + action.cost
        return Results(
            self._seen, False, round(reward, 1), action_space=dict(self._space), action=action
        )

    def _is_valid(self, action: Any) -> bool:
        if type(action) not in BLUE_ACTIONS:
            return False
        return all(
            value in self._space[name]
            for name, value in vars(action).items()
            if name in self._space
        )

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
        return on_host(0, "Red", HOST_NAMES[target])

    def _true_rows(self) -> list[list[Any]]:
        """For `TrueTableWrapper`. A host's access is that of red's oldest shell there."""
        world, observer = self._engine.worlds[0], self._observer
        access = {USER0: "Privileged"}
        for _, host, runs in world["processes"][: world["process_count"]].tolist():
            if runs >= USER_SHELL:
                access.setdefault(host, "Privileged" if runs == ROOT_SHELL else "User")
        known, scanned = int(world["red"]["known_hosts"]), world["hosts"]["scanned_ports"]
        return [
            [
                *(observer.subnets[SUBNET_OF[host]], str(observer.addresses[host]), name),
                *(has(known, host), bool(scanned[host]), access.get(host, "None")),
            ]
            for host, name in enumerate(HOST_NAMES)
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
