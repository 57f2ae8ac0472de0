"""What the simulator keeps for each agent: the agent itself, and what it may name in an action."""

from inspect import signature
from typing import Any

from cage_audit.compat.cage2 import actions as kinds
from cage_audit.compat.cage2.entries import Entry
from cage_audit.compat.cage2.enums import SessionType, TrinaryEnum
from cage_audit.compat.guards import Guarded, Partial

_SESSIONS = 8
_SIZES = {
    **{"subnet": 10, "ip_address": 10, "session": _SESSIONS, "username": 10, "password": 10},
    **{"process": 50, "port": 50, "target_session": _SESSIONS},
}
_SERVERS = (SessionType.VELOCIRAPTOR_SERVER, SessionType.RED_ABSTRACT_SESSION)


class ActionSpace(Partial, metaclass=Guarded):
    """Each table lists all that there is, and says of each thing whether the agent has seen it."""

    def __init__(self, actions: list[str], agent: str, allowed_subnets: list[str]) -> None:
        self.actions = {getattr(kinds, name): True for name in actions}
        self.allowed_subnets = allowed_subnets
        self.hostname: dict[str, bool] = {}  # as in CybORG, a reset does not clear it
        self.reset(agent)

    @property
    def action_params(self) -> dict[type, Any]:
        return {kind: signature(kind).parameters for kind in self.actions}

    def reset(self, agent: str) -> None:
        self.agent, self.client_session = {agent: True}, dict.fromkeys(range(_SESSIONS), False)
        tables: list[dict[Any, bool]] = [{} for _ in range(7)]
        self.subnet, self.ip_address, self.server_session, *tables = tables
        self.username, self.password, self.process, self.port = tables

    def get_action_space(self) -> dict[str, Any]:
        return {
            "action": self.actions,
            "subnet": self.subnet,
            "ip_address": self.ip_address,
            "session": self.server_session,
            "username": self.username,
            "password": self.password,
            "process": self.process,
            "port": self.port,
            "target_session": self.client_session,
            "agent": self.agent,
            "hostname": self.hostname,
        }

    def get_max_action_space(self) -> dict[str, int]:
        return {"action": len(self.actions)} | _SIZES

    def update(self, observation: Entry, known: bool = True) -> None:
        for entry in observation.values():
            if type(entry) is dict:
                self._learn_of_network(entry, known)
                self._learn_of_accounts(entry, known)

    def _learn_of_network(self, entry: Entry, known: bool) -> None:
        if "System info" in entry:
            self.hostname[entry["System info"]["Hostname"]] = known
        for interface in entry.get("Interface", ()):
            if "Subnet" in interface:
                self.subnet[interface["Subnet"]] = known
            self.ip_address[interface["IP Address"]] = known
        for process in entry.get("Processes", ()):
            if "PID" in process:
                self.process[process["PID"]] = known
            for connection in process.get("Connections", ()):
                self.port[connection["local_port"]] = known
                if "remote_port" in connection:
                    self.port[connection["remote_port"]] = known

    def _learn_of_accounts(self, entry: Entry, known: bool) -> None:
        for user in entry.get("User Info", ()):
            self.username[user["Username"]] = known
            if "Password" in user:
                self.password[user["Password"]] = known
        for session in entry.get("Sessions", ()):
            if session["Agent"] in self.agent:
                if session["Type"] in _SERVERS:
                    self.server_session[session["ID"]] = known
                self.client_session[session["ID"]] = known

    def _allows(self, action: Any) -> bool:
        space = self.get_action_space()
        return bool(self.actions.get(type(action))) and all(
            space[name].get(value) for name, value in vars(action).items() if name in space
        )


class AgentInterface(Partial, metaclass=Guarded):
    """A program may put another `agent` in it."""

    def __init__(self, agent_class: Any, agent_name: str, actions: Any, space: Any) -> None:
        self.agent_name, self.actions, self.action_space = agent_name, actions, space
        self.last_action: Any = None
        self.agent = agent_class()
        sizes = {"action": len(set(actions))} | _SIZES
        self.agent.set_initial_values(
            action_space=sizes, observation={"success": TrinaryEnum.UNKNOWN}
        )
