"""CybORG's agents. Blue's run here. Red's and the users' are settings that the engine reads."""

from inspect import signature
from ipaddress import IPv4Address
from typing import Any

import numpy as np

from cage_audit.compat import agents
from cage_audit.compat.cage4 import actions
from cage_audit.compat.cage4.actions import Action, Sleep
from cage_audit.compat.guards import Compiled, Guarded, Partial


class BaseAgent(agents.BaseAgent):
    def __init__(self, name: str | None, np_random: Any = None) -> None:
        self.name = name
        self.np_random = np.random.default_rng() if np_random is None else np_random

    def __str__(self) -> str:
        return type(self).__name__

    __repr__ = __str__


class _Untrained(agents.Untrained, BaseAgent):
    pass


class ConstantAgent(_Untrained):
    def __init__(self, action: Action, name: str | None = None) -> None:
        super().__init__(name)
        self.action = action

    def get_action(self, observation: Any, action_space: Any) -> Any:
        return self.action


_REPEAT = ConstantAgent.get_action


def is_asleep(agent: Any) -> bool:
    repeats = getattr(agent.get_action, "__func__", None) is _REPEAT
    return repeats and type(agent.action) is Sleep and agent.action.duration == 1


class SleepAgent(ConstantAgent):
    def __init__(self, name: str | None = None, **ignored: Any) -> None:
        super().__init__(Sleep(), name)


class MonitorAgent(ConstantAgent):
    def __init__(self) -> None:
        super().__init__(actions.Monitor(0, "Blue"))


class RandomAgent(_Untrained):
    def __init__(
        self,
        name: str | None = None,
        test_action: Any = None,
        epsilon: float = 1.0,
        np_random: Any = None,
    ) -> None:
        super().__init__(name, np_random)
        self.test_action, self.epsilon = test_action, epsilon
        self.action_params: Any = None
        self.excluded_actions: list[type] = []

    def set_initial_values(self, action_space: Any, observation: Any) -> None:
        if isinstance(action_space, dict):
            self.action_params = {k: signature(k).parameters for k in action_space["action"]}

    def get_action(self, observation: Any, action_space: Any) -> Any:
        if self.np_random.random() >= self.epsilon and self.test_action is not None:
            return self.test_action
        if not isinstance(action_space, dict):
            return action_space.sample()
        kinds = [k for k in _allowed(action_space["action"]) if k not in self.excluded_actions]
        while kinds:
            kind, arguments = self._pick(kinds), {}
            for name in self.action_params[kind]:
                if not (values := _allowed(action_space[name])):
                    break
                arguments[name] = self.np_random.choice(values)
            else:
                return kind(**arguments)
            kinds.remove(kind)
        return Sleep()

    def _pick(self, kinds: list[Any]) -> Any:
        return kinds[self.np_random.choice(len(kinds))]


def _allowed(options: dict[Any, bool]) -> list[Any]:
    return [option for option, is_allowed in options.items() if is_allowed]


class cc4BlueRandomAgent(RandomAgent):  # noqa: N801
    def __init__(self, name: str | None = None, np_random: Any = None) -> None:
        super().__init__(name, np_random=np_random)
        self.excluded_actions = [actions.BlockTrafficZone, actions.AllowTrafficZone]


class EnterpriseGreenAgent(_Untrained, metaclass=Guarded):
    get_action: Any = Compiled()

    def __init__(
        self,
        name: str,
        own_ip: IPv4Address | None,
        np_random: Any = None,
        fp_detection_rate: float = 0.01,
        phishing_error_rate: float = 0.01,
    ) -> None:
        super().__init__(name, np_random)
        self.own_ip = own_ip
        self.fp_detection_rate, self.phishing_error_rate = fp_detection_rate, phishing_error_rate


# The columns of red's tables, with the names that our adversaries give them.
RED_COLUMNS = {
    "sweep": actions.DiscoverRemoteSystems,
    "aggressive": actions.AggressiveServiceDiscovery,
    "stealth": actions.StealthServiceDiscovery,
    "deception": actions.DiscoverDeception,
    "exploit": actions.ExploitRemoteService,
    "escalate": actions.PrivilegeEscalate,
    "impact": actions.Impact,
    "degrade": actions.DegradeServices,
    "withdraw": actions.Withdraw,
}
# Where each move leads from each state, if it works. A D is kept, and a sweep adds one.
_LEADS_TO = {
    "K": {"aggressive": "S", "stealth": "S"},
    "S": {"deception": "S", "exploit": "U"},
    "U": {"escalate": "R", "withdraw": "S"},
    "R": {"impact": "R", "degrade": "R", "withdraw": "S"},
}
Table = dict[str, list[Any]]


def _table(rows: dict[str, dict[str, Any]]) -> Table:
    return {state: [row.get(move) for move in RED_COLUMNS] for state, row in rows.items()}


def transitions(worked: bool) -> Table:
    rows = {}
    for state, moves in _LEADS_TO.items():
        for swept in ("", "D"):
            ends = {"sweep": f"{state}D"} | {move: end + swept for move, end in moves.items()}
            rows[state + swept] = ends if worked else dict.fromkeys(ends, state + swept)
    return _table(rows | {"F": {"sweep": "F"}})


def _odds(**rows: tuple[float, ...]) -> Table:
    """Each row lists the state's own moves: a sweep if it has no D, and those of `_LEADS_TO`."""
    moves = {state: ["sweep"] * (len(state) == 1) + list(_LEADS_TO[state[0]]) for state in rows}
    return _table({state: dict(zip(moves[state], rows[state], strict=True)) for state in rows})


_RED_HOOKS = """__init__ __str__ __repr__ end_episode train action_list set_host_state_priority_list
    state_transitions_success state_transitions_failure state_transitions_probability"""


class FiniteStateRedAgent(Partial, _Untrained, metaclass=Guarded, hooks=_RED_HOOKS):
    """As in CybORG, building one replaces each table's method with the table."""

    get_action: Any = Compiled()
    set_initial_values: Any = Compiled()

    def __init__(self, name: Any = None, np_random: Any = None, agent_subnets: Any = None) -> None:
        super().__init__(name, np_random)
        self.agent_subnets = agent_subnets
        self.print_action_output = self.print_obs_output = self.prioritise_servers = False
        vars(self)["action_list"] = self.action_list()
        self.host_states_priority_list = self.set_host_state_priority_list()
        for table in ("success", "failure", "probability"):
            vars(self)[f"state_transitions_{table}"] = getattr(self, f"state_transitions_{table}")()

    def action_list(self) -> list[type]:
        return list(RED_COLUMNS.values())

    def set_host_state_priority_list(self) -> dict[str, float] | None:
        return None

    def state_transitions_success(self) -> Table:
        return transitions(worked=True)

    def state_transitions_failure(self) -> Table:
        return transitions(worked=False)

    def state_transitions_probability(self) -> Table:
        return _odds(
            K=(0.5, 0.25, 0.25),
            KD=(0.5, 0.5),
            S=(0.25, 0.25, 0.5),
            SD=(0.25, 0.75),
            U=(0.5, 0.5, 0.0),
            UD=(1.0, 0.0),
            R=(0.5, 0.25, 0.25, 0.0),
            RD=(0.5, 0.5, 0.0),
        )


class DiscoveryFSRed(FiniteStateRedAgent):
    def __init__(self, name: Any = None, np_random: Any = None, agent_subnets: Any = None) -> None:
        super().__init__(name, np_random, agent_subnets)
        self.prioritise_servers = True

    def set_host_state_priority_list(self) -> dict[str, float]:
        weights = {"K": 20, "S": 20, "U": 10, "R": 0}
        return {state + swept: weights[state] for state in weights for swept in ("", "D")}

    def state_transitions_probability(self) -> Table:
        return _odds(
            K=(0.25, 0.75, 0.0),
            KD=(1.0, 0.0),
            S=(0.25, 0.0, 0.75),
            SD=(0.0, 1.0),
            U=(0.0, 1.0, 0.0),
            UD=(1.0, 0.0),
            R=(1.0, 0.0, 0.0, 0.0),
            RD=(0.5, 0.5, 0.0),
        )
