"""The state as a raw observation, with each key and entry where CybORG puts it."""

from collections.abc import Collection, Iterator, Mapping
from functools import cache
from ipaddress import IPv4Address
from pprint import pformat
from typing import Any

from cage_audit.compat.cage2 import enums
from cage_audit.compat.cage2.entries import Entry, hosts_in
from cage_audit.compat.cage2.enums import TrinaryEnum
from cage_audit.compat.guards import Guarded, Partial

ANY_ADDRESS = IPv4Address("0.0.0.0")
_known_name, _known_path = cache(enums.ProcessName.parse_string), cache(enums.Path.parse_string)
_architecture = cache(enums.Architecture.parse_string)
_ENDS = ("local_port", "remote_port", "local_address", "remote_address")


class Observation(Partial, metaclass=Guarded):
    def __init__(self, success: bool | None = None) -> None:
        self.data: Entry = {"success": TrinaryEnum.parse_bool(success)}

    @property
    def success(self) -> Any:
        return self.data["success"]

    def get_dict(self) -> Entry:
        return self.data

    def __str__(self) -> str:
        return f"Observation:\n{pformat(self.data)}"

    def __eq__(self, other: object) -> bool:
        return type(other) is Observation and self.data.items() <= other.data.items()


def holding(data: Entry) -> Observation:
    observation = Observation.__new__(Observation)
    observation.data = data
    return observation


def true_state(state: Any, info: Mapping[str, Any]) -> Entry:
    """`info` names the parts that are wanted of each host."""
    seen: Entry = {"success": TrinaryEnum.UNKNOWN}
    for name, host in state.hosts.items():
        if name in info and (entry := _host(state, host, info[name])):
            seen[name] = entry
    return seen


def _host(state: Any, host: Any, wanted: Any) -> Entry:
    entry: Entry = {}
    processes: dict[Any, Entry] = {}  # by pid. One that is told of again moves to the end.

    def tell(pid: Any, facts: Entry) -> None:
        processes[pid] = processes.pop(pid) | facts if pid in processes else facts
        entry.setdefault("Processes")

    for process in host.processes if "Processes" in wanted else ():
        tell(process.pid, _process(process, processes.get(process.pid)))
        for connection in process.connections:
            if (address := connection["local_address"]) != ANY_ADDRESS:
                _add_interface(entry, {"IP Address": address})
    for interface in _interfaces(host, wanted["Interfaces"]) if "Interfaces" in wanted else ():
        _add_interface(entry, interface)
    for agent, idents in host.sessions.items() if "Sessions" in wanted else ():
        for ident in idents if wanted["Sessions"] in ("All", agent) else ():
            session = state.sessions[agent][ident]
            entry.setdefault("Sessions", []).append(session_entry(session))
            tell(session.pid, {"PID": session.pid, "Username": session.username})
    if "Files" in wanted and host.files:
        entry["Files"] = [_owned_file(each) for each in distinct_files(host)]
    if "User info" in wanted and host.users:
        entry["User Info"] = _users(host)
    if "System info" in wanted:
        entry["System info"] = system_entry(host)
    for name, pid in _services(host, wanted["Services"]) if "Services" in wanted else ():
        tell(pid or name, ({"PID": pid} if pid else {}) | {"Service Name": name})
    if processes:
        entry["Processes"] = list(processes.values())
    return entry


def _process(process: Any, earlier: Entry | None) -> Entry:
    """An image may list a pid twice."""
    entry = {"PID": process.pid}
    if process.ppid is not None:
        entry["PPID"] = process.ppid
    entry["Process Name"], entry["Known Process"] = process.name, _known_name(process.name)
    entry["Username"] = process.user
    if process.path is not None:
        entry["Path"], entry["Known Path"] = process.path, _known_path(process.path)
    if process.connections:
        before = earlier.get("Connections", ()) if earlier else ()
        entry["Connections"] = [*before, *map(_connection, process.connections)]
    entry["Process Type"] = process.process_type
    if process.version is not None:
        entry["Process Version"] = process.version
    return entry


def _connection(ends: Entry) -> Entry:
    shown = {key: ends[key] for key in _ENDS if key in ends}
    if "transport_protocol" in ends:
        shown["Transport Protocol"] = ends["transport_protocol"]
    return shown


def _interfaces(host: Any, how: str) -> list[Entry]:
    if how == "IP Address":
        return [{"IP Address": each.ip_address} for each in host.interfaces[1:]]
    if how != "All":
        raise NotImplementedError(f"{how} cannot be collected from state")
    return [
        {"Interface Name": each.name, "IP Address": each.ip_address, "Subnet": each.subnet}
        for each in host.interfaces
    ]


def _add_interface(entry: Entry, new: Entry) -> None:
    others = (old for old in entry.get("Interface", ()) if old["IP Address"] != new["IP Address"])
    entry["Interface"] = [*others, new]


def session_entry(session: Any) -> Entry:
    return {
        "Username": session.username,
        "ID": session.ident,
        "Timeout": 0,
        "PID": session.pid,
        "Type": session.session_type,
        "Agent": session.agent,
    }


def distinct_files(host: Any) -> list[Any]:
    """The versions of each, in the order in which they were last written."""
    files: dict[str, Any] = {}
    for file in host.files:
        files[file.name] = files.pop(file.name, [])
        files[file.name].append(file)
    return list(files.values())


def file_entry(file: Any) -> Entry:
    place = {"Path": file.path, "Known Path": enums.Path.TEMP}
    return place | {"File Name": file.name, "Known File": enums.FileType.UNKNOWN}


def _owned_file(versions: list[Any]) -> Entry:
    entry = file_entry(versions[0]) | {"Type": enums.FileType.UNKNOWN}
    for file in versions:
        entry |= {"Username": file.user} if file.user else {}
        entry |= {"User Permissions": 7, "Default Permissions": 7}
    return entry


def _users(host: Any) -> list[Entry]:
    users: dict[str, Entry] = {}
    for user in host.users:
        entry = users[user.username] = users.pop(user.username, {"Username": user.username})
        if user.password is not None:
            entry["Password"] = user.password
        for group in user.groups:
            others = (each for each in entry.get("Groups", ()) if each["GID"] != group.ident)
            entry["Groups"] = [*others, {"GID": group.ident}]
    return list(users.values())


def system_entry(host: Any) -> Entry:
    return {
        "Hostname": host.hostname,
        "OSType": host.os_type,
        "OSDistribution": host.distribution,
        "OSVersion": host.version,
        **({"os_patches": [*host.patches]} if host.patches else {}),
        "Architecture": _architecture(host.architecture),
    }


def _services(host: Any, names: Any) -> Iterator[tuple[str, int | None]]:
    for name in host.services if "All" in names else names:
        if name in host.services:
            yield name, host.services[name]["process"]


def keep_addresses(seen: Entry, addresses: Collection[Any], subnets: Collection[Any]) -> Entry:
    """Drop each process and interface that names another, and each host that has no more."""
    known = {*addresses, ANY_ADDRESS}

    def is_kept(part: Entry) -> bool:
        if "IP Address" in part:
            return part["IP Address"] in known and (
                "Subnet" not in part or part["Subnet"] in subnets
            )
        ends = (each.get(end) for each in part["Connections"] for end in _ENDS[2:])
        return known.issuperset(filter(None, ends))

    for entry in hosts_in(seen):
        for key, sign in ("Processes", "Connections"), ("Interface", "IP Address"):
            if key in entry:
                entry[key] = [part for part in entry[key] if sign not in part or is_kept(part)]
                if not entry[key]:
                    del entry[key]
    for key in [key for key, entry in seen.items() if key != "success" and not entry]:
        del seen[key]
    return seen
