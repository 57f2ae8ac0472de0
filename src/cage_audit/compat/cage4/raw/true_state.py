"""CybORG's `get_true_state`: the parts of each host that are asked for, as a dictionary."""

from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np

from cage_audit.compat.cage4.names import POSITION
from cage_audit.compat.cage4.observation import User
from cage_audit.compat.cage4.raw.addresses import addresses_of
from cage_audit.compat.cage4.raw.hosts import (
    File,
    Process,
    Session,
    files_on,
    processes_on,
    services_on,
    sessions_on,
)
from cage_audit.compat.enums import (
    Architecture,
    FileType,
    OperatingSystemDistribution,
    OperatingSystemType,
    OperatingSystemVersion,
    Path,
    ProcessName,
    TernaryEnum,
)
from cage_audit.games.cage4.engine.layout import HOST_NAMES, SLOTS
from cage_audit.games.cage4.engine.state import World

Entry: TypeAlias = dict[str, Any]

_UBUNTU = OperatingSystemDistribution.UBUNTU, OperatingSystemVersion.UNKNOWN
_KALI = OperatingSystemDistribution.KALI, OperatingSystemVersion.K2019_4
_LINUX, _X64 = OperatingSystemType.LINUX, Architecture.x64
_CONNECTION_KEYS = (
    *("local_port", "remote_port", "local_address", "remote_address"),
    "Transport Protocol",
)


USERS = {"root": User("root", 0, 0), "user": User("user", 1000, 1)}


def true_state(world: World, info: Mapping[str, Mapping[str, Any]]) -> Entry:
    """`info` gives the parts for each host's name, as in `{"Sessions": "All", "Files": "All"}`."""
    state: Entry = {"success": TernaryEnum.UNKNOWN}
    for host in addresses_of(world).hosts:
        name = HOST_NAMES[host]
        if name in info and (entry := host_entry(world, host, info[name])):
            state[name] = entry
    return state


def host_entry(world: World, host: int, parts: Mapping[str, Any]) -> Entry:
    entry: Entry = {}
    addresses = addresses_of(world)
    interface: Entry = {"ip_address": addresses.hosts[host]}
    if "Processes" in parts and (processes := processes_on(world, host)):
        entry["Processes"] = [process_entry(process) for process in processes]
        if any(end.remote_address for process in processes for end in process.connections):
            entry["Interface"] = [interface]
    if "Interfaces" in parts:
        if parts["Interfaces"] == "All":
            subnet = addresses.subnets[host // SLOTS]
            interface = {"interface_name": "eth0", **interface, "Subnet": subnet}
        elif parts["Interfaces"] != "ip_address":
            raise ValueError(f"Interfaces must be All or ip_address, not {parts['Interfaces']!r}.")
        entry["Interface"] = [interface]
    for session in sessions_on(world, host) if "Sessions" in parts else ():
        if parts["Sessions"] in ("All", session.agent):
            entry.setdefault("Sessions", []).append(session_entry(session))
            _mention(entry, session.pid)["username"] = session.username
    if "Files" in parts and (files := latest_of(files_on(world, host))):
        entry["Files"] = [file_entry(file) | _permissions(file) for file in files]
    if "User info" in parts:
        users = USERS.values()
        entry["User Info"] = [{"username": u.username, "Groups": [{"GID": u.gid}]} for u in users]
    if "System info" in parts:
        entry["System info"] = system_entry(world, host)
    for service in services_on(world, host) if "Services" in parts else ():
        if "All" in parts["Services"] or service.name in parts["Services"]:
            _mention(entry, service.pid)["service_name"] = service.name
    return entry


def latest_of(items: list[Any]) -> list[Any]:
    """CybORG lists a thing once, in the place of its last mention."""
    return list(dict.fromkeys(reversed(items)))[::-1]


def process_entry(process: Process) -> Entry:
    name, path = process.name, process.path
    entry = {
        "PID": process.pid,
        "PPID": process.ppid,
        "process_name": name,
        "Known Process": ProcessName.parse_string(name) if isinstance(name, str) else name,
        "username": process.user,
        "Path": path,
        "Known Path": path and (Path.TEMP if path == "/tmp/" else Path.UNKNOWN),
        "Connections": [
            _given(dict(zip(_CONNECTION_KEYS, end, strict=True))) for end in process.connections
        ]
        or None,
        "process_type": process.process_type,
        "Process Version": process.version,
    }
    return _given(entry)


def session_entry(session: Session) -> Entry:
    return {
        "session_id": session.ident,
        "username": session.username,
        "timeout": 0,
        "PID": np.int64(session.pid),
        "Type": session.session_type,
        "agent": session.agent,
    }


def file_entry(file: File) -> Entry:
    known = {"Path": file.path, "Known Path": Path.TEMP}
    return known | {"File Name": file.name, "Known File": FileType.UNKNOWN}


def system_entry(world: World, host: int) -> Entry:
    distribution, version = _KALI if world["hosts"]["runs_kali"][host] else _UBUNTU
    return {
        "Hostname": HOST_NAMES[host],
        "OSType": _LINUX,
        "OSDistribution": distribution,
        "OSVersion": version,
        "Architecture": _X64,
        "position": POSITION,
    }


def _permissions(file: File) -> Entry:
    owner = {"Type": FileType.UNKNOWN, "username": USERS[file.user]}
    return owner | {"User Permissions": 7, "Default Permissions": 7}


def _given(entry: Entry) -> Entry:
    return {key: value for key, value in entry.items() if value is not None}


def _mention(entry: Entry, pid: int) -> Entry:
    """A host's process, which is moved or added to the end of its list."""
    processes = entry.setdefault("Processes", [])
    places = (place for place, process in enumerate(processes) if process["PID"] == pid)
    place = next(places, None)
    processes.append({"PID": pid} if place is None else processes.pop(place))
    return processes[-1]
