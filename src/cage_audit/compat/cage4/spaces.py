"""An agent's raw action space: every value of every parameter, and whether the agent knows it."""

from collections.abc import Mapping
from typing import Any

from cage_audit.compat.enums import SessionType
from cage_audit.compat.guards import Absent, ReadOnly, ReadOnlyDict, ReadOnlyList

_LISTED_SESSIONS = 8
_CAN_ACT = (
    SessionType.VELOCIRAPTOR_SERVER,
    SessionType.RED_ABSTRACT_SESSION,
    SessionType.GREY_SESSION,
)
# The dictionary's keys, and the attributes that hold them.
_PARTS = {
    "action": "actions",
    **{name: name for name in ("allowed_subnets", "subnet", "ip_address")},
    "session": "server_session",
    **{name: name for name in ("username", "password", "process", "port")},
    "target_session": "client_session",
    **{name: name for name in ("agent", "hostname")},
}
_mark = dict.__setitem__


class ActionSpace(ReadOnly):
    def __init__(self, kinds: tuple[type, ...], agent: str, allowed_subnets: list[Any]) -> None:
        super().__init__(**{name: ReadOnlyDict() for name in _PARTS.values()})
        vars(self).update(
            actions=ReadOnlyDict(dict.fromkeys(kinds, True)),
            allowed_subnets=ReadOnlyList(allowed_subnets),
            client_session=ReadOnlyDict(dict.fromkeys(range(_LISTED_SESSIONS), False)),
            agent=ReadOnlyDict({agent: True}),
        )

    def __setstate__(self, parts: dict[str, Any]) -> None:
        """Copying made them plain."""
        kinds: Any = {dict: ReadOnlyDict, list: ReadOnlyList}
        for name, part in parts.items():
            vars(self)[name] = kinds[type(part)](part) if type(part) in kinds else part

    def get_action_space(self) -> dict[str, Any]:
        own = vars(self)
        return {key: own[name] for key, name in _PARTS.items()}


def learn(space: ActionSpace, observation: Mapping[str, Any], is_known: bool = True) -> None:
    parts = vars(space)

    def note(part: str, entry: Mapping[str, Any], key: str) -> None:
        if key in entry and type(parts[part]) is not Absent:
            _mark(parts[part], entry[key], is_known)

    for host in observation.values():
        if not isinstance(host, dict):
            continue
        note("hostname", host.get("System info", {}), "Hostname")
        for interface in host.get("Interface", ()):
            note("subnet", interface, "Subnet")
            note("ip_address", interface, "ip_address")
        for process in host.get("Processes", ()):
            note("process", process, "PID")
            for connection in process.get("Connections", ()):
                note("port", connection, "local_port")
                note("port", connection, "remote_port")
        for user in host.get("User Info", ()):
            note("username", user, "username")
        for session in host.get("Sessions", ()):
            if session["agent"] in parts["agent"]:
                note("client_session", session, "session_id")
                if session["Type"] in _CAN_ACT:
                    note("server_session", session, "session_id")


def mark_known(space: ActionSpace, known: Mapping[str, list[Any]]) -> None:
    for part, values in known.items():
        for value in values:
            _mark(vars(space)[part], value, True)


def forget(space: ActionSpace, *parts: str) -> None:
    """These grow with each observation, and some have gone by."""
    for part in parts:
        vars(space)[part] = Absent(f"an action space's {part}, if first asked for in mid-episode")
