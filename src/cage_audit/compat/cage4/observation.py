"""A raw observation, with the rules by which CybORG adds to one."""

from collections.abc import Callable, Mapping
from copy import deepcopy
from ipaddress import IPv4Address, IPv4Network
from pprint import pformat
from typing import Any, NamedTuple

from cage_audit.compat import enums
from cage_audit.compat.enums import TernaryEnum
from cage_audit.compat.guards import Guarded, Partial

Entry = dict[str, Any]
ANY_ADDRESS = IPv4Address("0.0.0.0")


class User(NamedTuple):
    """A file's owner, which the true state shows as an object."""

    username: str
    uid: int
    gid: int

    def __str__(self) -> str:
        return self.username


def _parsed(kind: Any) -> Callable[[Any], Any]:
    parse = getattr(kind, "parse_string", kind)
    return lambda value: parse(value) if isinstance(value, str) else value


def _same(value: Any) -> Any:
    return value


# A field is its key, the keywords that can give it, and how to read the value.
_Fields = tuple[tuple[str, tuple[str, ...], Callable[[Any], Any]], ...]
_PROCESS: _Fields = (
    ("PID", ("pid", "PID"), int),
    ("PPID", ("parent_pid",), int),
    ("process_name", ("process_name",), _same),
    ("Known Process", ("process_name",), _parsed(enums.ProcessName)),
    ("Program Name", ("program_name",), _parsed(enums.FileType)),
    ("service_name", ("service_name",), _same),
    ("username", ("username",), _same),
    ("Path", ("path",), _same),
    ("Known Path", ("path",), _parsed(enums.Path)),
)
_CONNECTION: _Fields = (
    ("local_port", ("local_port",), int),
    ("remote_port", ("remote_port",), int),
    ("local_address", ("local_address",), _parsed(IPv4Address)),
    ("remote_address", ("remote_address",), _parsed(IPv4Address)),
    ("Transport Protocol", ("transport_protocol",), _parsed(enums.TransportProtocol)),
    ("Application Protocol", ("app_protocol",), _parsed(enums.AppProtocol)),
    ("Status", ("status", "Status"), _parsed(enums.ProcessState)),
)
_PROCESS_KIND: _Fields = (
    ("process_type", ("process_type",), _parsed(enums.ProcessType)),
    ("Process Version", ("process_version",), _parsed(enums.ProcessVersion)),
    ("Properties", ("properties",), _same),
)
_SYSTEM: _Fields = (
    ("Hostname", ("hostname", "Hostname"), _same),
    ("OSType", ("os_type", "OSType"), _parsed(enums.OperatingSystemType)),
    (
        "OSDistribution",
        ("os_distribution", "OSDistribution"),
        _parsed(enums.OperatingSystemDistribution),
    ),
    ("OSVersion", ("os_version", "OSVersion"), _parsed(enums.OperatingSystemVersion)),
    (
        "OSKernelVersion",
        ("os_kernel", "OSKernelVersion"),
        _parsed(enums.OperatingSystemKernelVersion),
    ),
    ("Architecture", ("architecture", "Architecture"), _parsed(enums.Architecture)),
    ("Local Time", ("local_time", "Local Time"), _same),
    ("position", ("position",), _same),
)
_INTERFACE: _Fields = (
    ("interface_name", ("interface_name",), _same),
    ("ip_address", ("ip_address",), _parsed(IPv4Address)),
    ("Subnet", ("subnet", "Subnet"), _parsed(IPv4Network)),
    ("blocked_ips", ("blocked_ips",), _same),
    ("network_connections", ("network_connections",), _same),
)
_FILE: _Fields = (
    ("Path", ("path", "Path"), _same),
    ("Known Path", ("path", "Path"), _parsed(enums.Path)),
    ("File Name", ("name", "File Name"), _same),
    ("Known File", ("name", "File Name"), _parsed(enums.FileType)),
    ("Vendor", ("vendor", "Vendor"), _parsed(enums.Vendor)),
    ("Version", ("version", "Version"), _same),
    ("Type", ("file_type", "Type"), _parsed(enums.FileType)),
    ("username", ("user", "username"), _same),
    ("User Permissions", ("user_permissions", "User Permissions"), _same),
    ("Group Name", ("group", "Group Name"), _same),
    ("Group Permissions", ("group_permissions", "Group Permissions"), _same),
    ("Default Permissions", ("default_permissions", "Default Permissions"), _same),
    ("Last Modified Time", ("last_modified_time", "Last Modified Time"), _same),
    ("Signed", ("signed", "Signed"), _same),
    ("Density", ("density", "Density"), _same),
)
_USER: _Fields = (
    ("username", ("username",), _same),
    ("uid", ("uid",), _same),
    ("Password", ("password", "Password"), _same),
    ("password_hash", ("password_hash",), _same),
    ("password_hash_type", ("password_hash_type",), _parsed(enums.PasswordHashType)),
    ("logged_in", ("logged_in",), _same),
    ("key_path", ("key_path",), _same),
    ("Groups", ("Groups",), _same),
)
_SESSION: _Fields = (
    ("session_id", ("session_id",), _same),
    ("username", ("username",), _same),
    ("timeout", ("timeout",), _same),
    ("PID", ("pid", "PID"), _same),
    ("Type", ("session_type", "Type"), _parsed(enums.SessionType)),
    ("agent", ("agent",), _same),
)


def _read(fields: _Fields, given: Mapping[str, Any]) -> Entry:
    return {
        key: read(given[word])
        for key, words, read in fields
        for word in words
        if given.get(word) is not None
    }


def _find(entries: list[Entry], new: Entry, *keys: str) -> Entry | None:
    """The entry that `keys` show to be about the same thing as `new`."""
    if not all(key in new for key in keys):
        return None
    return next((old for old in entries if all(old.get(key) == new[key] for key in keys)), None)


def _put_last(entries: list[Entry], old: Entry | None, new: Entry) -> Entry:
    if old is None:
        old = {}
    else:
        entries.remove(old)
    old.update(new)
    entries.append(old)
    return old


class Observation(Partial, metaclass=Guarded):
    def __init__(self, success: Any = TernaryEnum.UNKNOWN, msg: Any = None) -> None:
        self.data: dict[str, Any] = {}
        self.raw = ""
        self.set_success(success)
        if msg is not None:
            self.data["message"] = msg

    @property
    def success(self) -> TernaryEnum:
        return self.data["success"]

    @property
    def action_succeeded(self) -> bool:
        return self.success is TernaryEnum.TRUE

    def get_dict(self) -> dict[str, Any]:
        return self.data

    def set_success(self, success: Any) -> None:
        is_parsed = isinstance(success, TernaryEnum)
        self.data["success"] = success if is_parsed else TernaryEnum.parse_bool(success)

    def add_key_value(self, key: str, val: Any) -> None:
        self.data[key] = val

    def add_raw_obs(self, raw_obs: str) -> None:
        self.raw = raw_obs

    def _part(self, hostid: str | None, name: str, empty: Any) -> Any:
        return self.data.setdefault(hostid or str(len(self.data)), {}).setdefault(name, empty)

    def add_process(self, hostid: str | None = None, **facts: Any) -> None:
        hostid = hostid or str(len(self.data))
        new, connection, kind = (_read(f, facts) for f in (_PROCESS, _CONNECTION, _PROCESS_KIND))
        if new.get("PID", 0) < 0:
            raise ValueError(f"A pid cannot be negative, as {new['PID']} is.")
        if not (new or connection or kind or hostid in self.data):
            return
        processes = self._part(hostid, "Processes", [])
        process = _put_last(processes, _find(processes, new, "PID"), new)
        if connection:
            process.setdefault("Connections", []).append(connection)
        if "local_address" in connection:
            self.add_interface_info(hostid, ip_address=connection["local_address"])
        process.update(kind)
        if facts.get("vulnerability") is not None:
            process.setdefault("Vulnerability", []).append(enums.Vulnerability.UNKNOWN)

    def add_system_info(self, hostid: str | None = None, **facts: Any) -> None:
        system = self._part(hostid, "System info", {})
        system.update(_read(_SYSTEM, facts))
        for patch in facts.get("os_patches") or ():
            system.setdefault("os_patches", []).append(_parsed(enums.OperatingSystemPatch)(patch))

    def add_interface_info(self, hostid: str | None = None, **facts: Any) -> None:
        new = _read(_INTERFACE, facts)
        if new and new.get("ip_address") != ANY_ADDRESS:
            listed = self._part(hostid, "Interface", [])
            old = _find(listed, new, "interface_name") or _find(listed, new, "ip_address")
            _put_last(listed, old, new)

    def add_file_info(self, hostid: str | None = None, **facts: Any) -> None:
        files, new = self._part(hostid, "Files", []), _read(_FILE, facts)
        new = {key: value for key, value in new.items() if value}
        _put_last(files, _find(files, new, "File Name", "Path"), new)

    def add_user_info(self, hostid: str | None = None, **facts: Any) -> None:
        hostid, new = hostid or str(len(self.data)), _read(_USER, facts)
        group = _group(facts.get("group_name"), facts.get("gid"))

        def same_group(groups: list[Entry]) -> Entry | None:
            return _find(groups, group, "Group Name") or _find(groups, group, "GID")

        if "username" in new or "uid" in new:
            users = self._part(hostid, "User Info", [])
            user = _put_last(users, _find(users, new, "username"), new)
            if group:
                groups = user.setdefault("Groups", [])
                _put_last(groups, same_group(groups), group)
        if "Group Name" in group and "GID" in group:  # it completes what is known of others
            for user in self.data.get(hostid, {}).get("User Info", []):
                (same_group(user.get("Groups", [])) or {}).update(group)

    def add_session_info(self, hostid: str | None = None, **facts: Any) -> None:
        hostid, new = hostid or str(len(self.data)), _read(_SESSION, facts)
        if "agent" not in new:
            raise ValueError("A session needs an agent.")
        sessions = self._part(hostid, "Sessions", [])
        if "PID" in new:
            self.add_process(hostid, pid=new["PID"], username=new.get("username"))
        if old := _find(sessions, new, "agent", "session_id"):
            old.update(new)
        elif new not in sessions:
            sessions.append(new)

    def combine_obs(self, obs: "Observation | dict[str, Any]") -> "Observation":
        """Entries are added as keywords, so a field that no keyword is named after is lost."""
        for key, host in (obs if isinstance(obs, dict) else obs.data).items():
            if isinstance(host, dict):
                self._add_host(key, host)
            elif key not in ("success", "action"):
                self.data[key] = host
        return self

    def _add_host(self, name: str, host: Entry) -> None:
        for session in host.get("Sessions", ()):
            self.add_session_info(name, **session)
        for process in host.get("Processes", ()):
            for connection in process.get("Connections", [{}]):
                self.add_process(name, **process, **connection)
        for user in host.get("User Info", ()):
            self.add_user_info(name, **user)
        for file in host.get("Files", ()):
            self.add_file_info(name, **file)
        for interface in host.get("Interface", ()):
            self.add_interface_info(name, **interface)
        if "System info" in host:
            self.add_system_info(name, **host["System info"])

    def get_sessions(self) -> list[Entry]:
        hosts = (host for host in self.data.values() if isinstance(host, dict))
        return [session for host in hosts for session in host.get("Sessions", ())]

    def get_agent_sessions(self, agent: str) -> list[Entry]:
        return [session for session in self.get_sessions() if session.get("agent") == agent]

    def copy(self) -> "Observation":
        return holding(deepcopy(self.data))

    def __str__(self) -> str:
        return f"{type(self).__name__}:\n{pformat(self.data)}"

    def __eq__(self, other: object) -> bool:
        """As in CybORG, the other may hold more."""
        return type(other) is Observation and self.data.items() <= other.data.items()


def holding(data: dict[str, Any]) -> Observation:
    observation = Observation.__new__(Observation)
    observation.data, observation.raw = data, ""
    return observation


def _group(name: str | None, gid: int | None) -> Entry:
    built_in = name and enums.BuiltInGroups.parse_string(name)
    known = None if built_in is enums.BuiltInGroups.UNKNOWN else built_in
    facts = {"Group Name": name, "Builtin Group": known, "GID": gid}
    return {key: value for key, value in facts.items() if value is not None}
