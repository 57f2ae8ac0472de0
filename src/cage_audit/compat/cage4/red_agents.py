"""Red's agents. The engine plays them while they only change its tables, and else they run here."""

from inspect import getfullargspec, signature
from ipaddress import IPv4Address
from pprint import pprint
from typing import Any

from cage_audit.compat.cage4 import actions
from cage_audit.compat.cage4.actions import Action, Sleep
from cage_audit.compat.cage4.agents import Untrained, allowed
from cage_audit.compat.enums import TernaryEnum
from cage_audit.compat.guards import Hooks, Lacking
from cage_audit.compat.limits import stop

_SERVER_PREFERENCE = 0.75
# What an agent remembers. While the engine plays it, the engine does, in a form of its own.
MEMORY = ("step", "action_params", "last_action", "host_states", "host_service_decoy_status")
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


class _Remembered(Lacking):
    def __get__(self, instance: object, owner: type | None = None) -> Any:
        if "_set_aside" not in getattr(instance, "__dict__", ()):
            raise AttributeError(self._name)
        stop(f"{self._name}, of an agent that the engine plays")


class FiniteStateRedAgent(Untrained):
    """It keeps a state for each host that it knows. Building one replaces each table's method."""

    step: Any = _Remembered()
    action_params: Any = _Remembered()
    last_action: Any = _Remembered()
    host_states: Any = _Remembered()
    host_service_decoy_status: Any = _Remembered()

    def __init__(self, name: Any = None, np_random: Any = None, agent_subnets: Any = None) -> None:
        super().__init__(name, np_random)
        self.step, self.action_params, self.last_action = 0, None, None
        self.host_states, self.host_service_decoy_status = {}, {}
        self.agent_subnets = agent_subnets
        vars(self)["action_list"] = self.action_list()
        self.print_action_output = self.print_obs_output = self.prioritise_servers = False
        self.host_states_priority_list = self.set_host_state_priority_list()
        for table in ("success", "failure", "probability"):
            vars(self)[f"state_transitions_{table}"] = getattr(self, f"state_transitions_{table}")()

    def set_initial_values(self, action_space: Any, observation: Any) -> None:
        if isinstance(action_space, dict):
            self.action_params = {k: signature(k).parameters for k in action_space["action"]}

    def get_action(self, observation: Any, action_space: Any) -> Any:
        success, done = observation.pop("success", None), observation.pop("action", None)
        self._host_state_transition(done, success)
        self._process_new_observations(observation)
        self._session_removal_state_change(observation)
        if self.print_action_output:
            self.last_turn_summary(observation, done, success)
        action: Action = Sleep()
        if success is not TernaryEnum.IN_PROGRESS:
            targets = [ip for ip, host in self.host_states.items() if host["state"] != "F"]
            target, action = self._choose_host_and_action(action_space, targets)
            is_exploit = isinstance(action, actions.ExploitRemoteService)
            if is_exploit and target in self.host_service_decoy_status:
                stop("an exploit that keeps away from decoys")
            self.last_action = action
        self.step += 1
        return action

    def _host_state_transition(self, action: Any, success: Any) -> None:
        own = vars(self)
        columns = [n for n, kind in enumerate(own["action_list"]) if isinstance(action, kind)]
        if len(columns) != 1 or success is TernaryEnum.IN_PROGRESS:
            return
        table = own[f"state_transitions_{'success' if success.value == 1 else 'failure'}"]
        for ip in _aimed_at(action, self.host_states):
            host = self.host_states[ip]
            state = table[host["state"]][columns[0]]
            if state == "U" and not any(IPv4Address(ip) in net for net in self.agent_subnets):
                state = "F"  # the session goes to that subnet's own agent
            host["state"] = state or host["state"]

    def _process_new_observations(self, observation: dict[str, Any]) -> None:
        for key, seen in _hosts_in(observation):
            name = key if "_" in key else seen.get("System info", {}).get("Hostname")
            ip: str | None
            if "." in key or "Interface" in seen:
                ip = key if "." in key else str(seen["Interface"][0]["ip_address"])
            else:
                ip = _address_of(name, self.host_states) if name else None
            if self.step == 0 and self.agent_subnets is None:
                subnets = [one["Subnet"] for one in seen["Interface"] if "Subnet" in one]
                self.agent_subnets = subnets[:1] or None
            new = {"state": "K" if self.step else "U", "hostname": name}
            host = self.host_states.setdefault(ip, new)
            if ip and host["hostname"] is None:
                host["hostname"] = name
            for process in seen.get("Processes", ()):
                if "decoy" in process.get("Properties", ()) and "PID" in process:
                    self.host_service_decoy_status.setdefault(key, []).append(process["PID"])

    def _session_removal_state_change(self, observation: dict[str, Any]) -> None:
        held = [seen for _, seen in _hosts_in(observation) if seen.get("Sessions")]
        addresses = {str(seen["Interface"][0]["ip_address"]) for seen in held}
        for ip, host in self.host_states.items():
            if ip not in addresses and {"U", "R"}.intersection(host["state"]):
                host["state"] = "KD"

    def _choose_host(self, host_options: list[str]) -> Any:
        draw, hosts, options = self.np_random, self.host_states, host_options
        if (priorities := self.host_states_priority_list) is not None:
            states = list(dict.fromkeys(hosts[ip]["state"] for ip in options))[: len(priorities)]
            total = sum(priorities[state] for state in states)
            # Dividing by the total would round differently from CybORG.
            odds = (
                [priorities[s] / 100 * (1 / (total / 100)) for s in states] if total > 0 else None
            )
            state = draw.choice(states, p=odds)
            options = [ip for ip in options if hosts[ip]["state"] == state]
        if self.prioritise_servers and len(options) > 1:
            servers = [ip for ip in options if "server" in (hosts[ip]["hostname"] or "")]
            if servers and draw.random() <= _SERVER_PREFERENCE:
                options = servers
            else:
                options = [ip for ip in options if ip not in servers] or servers
        return draw.choice(options)

    def _choose_host_and_action(self, action_space: Any, host_options: list[str]) -> Any:
        own, ip = vars(self), self._choose_host(host_options)
        if ip is None:
            return Sleep()
        host = self.host_states[ip]
        row = zip(
            own["action_list"], own["state_transitions_probability"][host["state"]], strict=False
        )
        odds = {kind: chance for kind, chance in row if chance is not None}
        kinds = [kind for kind in allowed(action_space["action"]) if kind in odds]
        while kinds:
            kind, arguments = self.np_random.choice(kinds, p=[odds[k] for k in kinds]), {}
            for name in self.action_params[kind]:
                if name in ("hostname", "ip_address"):
                    value = host["hostname"] if name == "hostname" else IPv4Address(ip)
                else:
                    values = allowed(action_space[name])
                    value = self.np_random.choice(values) if values else None
                if value is None:
                    break
                arguments[name] = value
            else:
                return ip, kind(**arguments)
            kinds.remove(kind)
        raise ValueError(f"{self.name} has no action for {ip}, in the state {host['state']}.")

    def last_turn_summary(self, observation: dict[str, Any], action: Any, success: Any) -> None:
        if action is None:
            action = (
                self.last_action if success is TernaryEnum.IN_PROGRESS else "Initial Observation"
            )
        print(f"\n** Turn {self.step} for {self.name} **")
        print(f"Action: {action}\nAction Success: {success!s}")
        if self.print_obs_output:
            print("\nObservation:")
            pprint(observation)
            print("Host States:")
            pprint(self.host_states)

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


RED_LOGIC = Hooks(
    FiniteStateRedAgent,
    *("get_action", "set_initial_values", "_choose_host", "_choose_host_and_action"),
    *("_host_state_transition", "_process_new_observations", "_session_removal_state_change"),
    *("__getattribute__", "__setattr__"),
)


def _hosts_in(observation: dict[str, Any]) -> list[tuple[str, Any]]:
    return [(key, seen) for key, seen in observation.items() if key != "message"]


def _address_of(name: str, hosts: dict[str, Any]) -> Any:
    return next((ip for ip, host in hosts.items() if host["hostname"] == name), None)


def _aimed_at(action: Any, hosts: dict[str, Any]) -> list[str]:
    if hasattr(action, "subnet"):
        return [ip for ip in hosts if IPv4Address(ip) in action.subnet]
    if hasattr(action, "ip_address"):
        return [ip for ip in [str(action.ip_address)] if ip in hosts]
    return [ip for ip in hosts if hosts[ip]["hostname"] == getattr(action, "hostname", "")][:1]


class VerboseFSRed(FiniteStateRedAgent):
    def __init__(self, name: Any = None, np_random: Any = None, agent_subnets: Any = None) -> None:
        super().__init__(name, np_random, agent_subnets)
        self.print_action_output = self.print_obs_output = True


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


class RandomSelectRedAgent(Untrained):
    """Any action whose parameters it knows values for, with any of those values."""

    def __init__(self, name: str, np_random: Any) -> None:
        super().__init__(name, np_random)
        self.step = 0
        self.last_action: Any = "Initial Observation"
        self.print_output = self.disable_withdraw = False

    def get_action(self, observation: Any, action_space: Any) -> Any:
        if self.print_output:
            self.last_turn_summary(observation)
        commands = self._get_valid_commands(action_space)
        verbs = list(commands)
        if self.disable_withdraw:
            verbs.remove("Withdraw")
        options = commands[self._any_of(verbs)]
        kind = options.pop("command")
        self.last_action = kind(**{name: self._any_of(values) for name, values in options.items()})
        if self.print_output and kind is actions.Withdraw:
            print(f"\n*** {self.name} attempts to withdraw ***\n")
        self.step += 1
        return self.last_action

    def _any_of(self, values: list[Any]) -> Any:
        return values[self.np_random.integers(0, len(values))]

    def _get_valid_commands(self, action_space: Any) -> dict[str, Any]:
        commands = {}
        for kind in action_space["action"]:
            options = {name: allowed(action_space[name]) for name in getfullargspec(kind).args[1:]}
            if all(options.values()):
                commands[kind.__name__] = options | {"command": kind}
        return commands

    def last_turn_summary(self, observation: dict[str, Any]) -> None:
        print(f"** Turn {self.step} for {self.name} **\nAction: {self.last_action}")
        print(f"Action Success: {observation['success']!s}\n")
