"""Blue's raw observations, worked out from a world."""

from ipaddress import IPv4Address, IPv4Network
from typing import Any

from cage_audit.compat.cage2 import enums
from cage_audit.compat.cage2.enums import TrinaryEnum
from cage_audit.games.cage2.engine.images import IS_WINDOWS, LISTENERS
from cage_audit.games.cage2.engine.network import BLUE_SESSION_HOSTS
from cage_audit.games.cage2.engine.state import USER_SHELL, World
from cage_audit.games.cage2.spec import (
    DEFENDER,
    ENTERPRISE1,
    ENTERPRISE2,
    FIRST_DECOY,
    HOST_NAMES,
    HOST_OF,
    HOSTS,
    NOBODY,
    SUBNET_OF,
    USER0,
    VERB_OF,
    Access,
    Decoy,
    Effect,
    Exploit,
    Outcome,
    RedVerb,
    Verb,
)

Entry = dict[str, Any]
_NUMBERS = (139, 3389, 80, 443, 22, 3390, 25, 21, 135, 445, 53, 68)  # by `Port`
_FIRST_ADDRESS, _FIRST_EPHEMERAL_PORT, _HANDLER_PORT = int(IPv4Address("10.0.0.0")), 49152, 4444
_SERVICES = ("apache2", "femitter", "haraka", "smss", "sshd", "svchost", "tomcat", "vsftpd")
_DECOY_PORTS = (80, 21, 25, 139, 22, 3389, 443, 80)
_WEB_DECOYS = (Decoy.APACHE, Decoy.TOMCAT, Decoy.VSFTPD)
# Each user's name, password and group.
_DEFENDERS_USERS = (("root", None, 0), ("ubuntu", None, 1000))
_LINUX_USERS = (
    *(("root", None, 0), ("www-data", None, 33), ("pi", "raspberry", 1001)),
    *(("ubuntu", None, 1000), ("GreenAgent", None, 1001)),
)
_WINDOWS_USERS = (
    *(("Administrator", None, 0), ("GreenAgent", None, None), ("vagrant", "vagrant", 0)),
    ("SYSTEM", None, None),
)


class Observer:
    """Of one episode. It keeps the hosts' files, so it must be shown every step."""

    def __init__(self, world: World) -> None:
        firsts = [_FIRST_ADDRESS + 16 * block for block in world["blocks"].tolist()]
        within = zip(SUBNET_OF, world["hosts"]["address"].tolist(), strict=True)
        self.subnets = [IPv4Network((first, 28)) for first in firsts]
        self.addresses = [IPv4Address(firsts[subnet] + number) for subnet, number in within]
        self._files: list[list[str]] = [[] for _ in range(HOSTS)]
        self._access = world["access"].tolist()

    def inventory(self, world: World) -> Entry:
        seen: Entry = {"success": TrinaryEnum.UNKNOWN}
        for host, (name, pids) in enumerate(
            zip(HOST_NAMES, world["hosts"]["agent_pids"].tolist(), strict=True)
        ):
            idents = [ident for ident, at in enumerate(BLUE_SESSION_HOSTS) if at == host]
            user = _blues_user(host)
            interface = {"Interface Name": "eth0", "IP Address": self.addresses[host]}
            seen[name] = {
                "Interface": [interface | {"Subnet": self.subnets[SUBNET_OF[host]]}],
                "Sessions": [
                    _session(user, ident, pid) for ident, pid in zip(idents, pids, strict=False)
                ],
                "Processes": [{"PID": pid, "Username": user} for pid in pids[: len(idents)]],
                "User Info": [_user(*facts) for facts in _users_of(host)],
                "System info": _system(host),
            }
        return seen

    def after_step(self, world: World) -> Entry:
        seen, host = self._result(world), int(world["alert"]["host"])
        if host != NOBODY:
            entry = seen.setdefault(HOST_NAMES[host], {})
            entry.setdefault("Processes", []).extend(self._connections(world, host))
            entry["Interface"] = [{"IP Address": self.addresses[host]}]
            entry["System info"] = _system(host)
        self._note_files(world)
        return seen

    def _result(self, world: World) -> Entry:
        action = int(world["action"])
        verb, host = VERB_OF[action], int(HOST_OF[action])
        if verb == Verb.SLEEP:
            return {"success": TrinaryEnum.UNKNOWN}
        if verb == Verb.DECOY and world["effect"] != Effect.STARTED_DECOY:
            return {"success": TrinaryEnum.FALSE}
        result: Entry = {"success": TrinaryEnum.TRUE}
        if verb == Verb.DECOY:
            result[HOST_NAMES[host]] = {
                "Processes": [_decoy(world, host, (action - FIRST_DECOY) // HOSTS)]
            }
        elif verb == Verb.ANALYSE and self._files[host]:
            result[HOST_NAMES[host]] = {"Files": [_file(host, stem) for stem in self._files[host]]}
        elif verb == Verb.RESTORE:
            self._files[host].clear()
        return result

    def _note_files(self, world: World) -> None:
        red, before = world["red"], self._access
        verb, host, self._access = red["verb"], red["target"], world["access"].tolist()
        if red["outcome"] != Outcome.WORKED:
            return
        if verb == RedVerb.EXPLOIT and red["exploit"] != Exploit.SSH_BRUTE_FORCE:
            stem = "cmd"
        elif verb == RedVerb.ESCALATE and before[host] == Access.USER:
            stem = "escalate"
        else:
            return
        self._files[host] = [*(other for other in self._files[host] if other != stem), stem]

    def _connections(self, world: World, host: int) -> list[Entry]:
        red, alert = world["red"], world["alert"]
        drawn = [
            _FIRST_EPHEMERAL_PORT + port for port in world["ports_drawn"][: alert["drawn"]].tolist()
        ]
        ends = {"local_address": self.addresses[host], "remote_address": self.addresses[USER0]}

        def event(local: int, remote: int | None) -> Entry:
            ports = {"local_port": local} | ({"remote_port": remote} if remote else {})
            return {"Connections": [ports | ends]}

        if red["verb"] == RedVerb.SCAN:
            running = world["processes"][: world["process_count"]].tolist()
            decoys = (
                _DECOY_PORTS[runs] for _, at, runs in running if at == host and runs < USER_SHELL
            )
            ports = [*(_NUMBERS[port] for port in LISTENERS[host]), *decoys]
            return [event(*both) for both in zip(ports, drawn, strict=True)]
        port = _NUMBERS[red["exploit"]]
        if red["exploit"] == Exploit.SSH_BRUTE_FORCE:
            return [event(port, remote) for remote in drawn]
        events = [event(port, drawn[0])]
        if red["outcome"] == Outcome.HIT_DECOY:
            events.append(event(port, None))
        elif alert["shows_shell"]:
            pid = int(world["suspects"]["pid"][world["suspect_count"] - 1])
            events.append({"PID": pid} | event(drawn[1], _HANDLER_PORT))
        return events


def _blues_user(host: int) -> str:
    return "SYSTEM" if host in (ENTERPRISE1, ENTERPRISE2) else "ubuntu"


def _users_of(host: int) -> Any:
    return (
        _DEFENDERS_USERS
        if host == DEFENDER
        else _WINDOWS_USERS
        if IS_WINDOWS[host]
        else _LINUX_USERS
    )


def _user(name: str, password: str | None, group: int | None) -> Entry:
    facts = {
        "Username": name,
        "Password": password,
        "Groups": group is not None and [{"GID": group}],
    }
    return {key: value for key, value in facts.items() if value}


def _session(user: str, ident: int, pid: int) -> Entry:
    kind = enums.SessionType["VELOCIRAPTOR_CLIENT" if ident else "VELOCIRAPTOR_SERVER"]
    return {"Username": user, "ID": ident, "Timeout": 0, "PID": pid, "Type": kind, "Agent": "Blue"}


def _system(host: int) -> Entry:
    windows, linux = ("WINDOWS", "WINDOWS_SVR_2008", "W6_1_7601"), ("LINUX", "UBUNTU", "U18_04_3")
    kind, distribution, version = windows if IS_WINDOWS[host] else linux
    return {
        "Hostname": HOST_NAMES[host],
        "OSType": enums.OperatingSystemType[kind],
        "OSDistribution": enums.OperatingSystemDistribution[distribution],
        "OSVersion": enums.OperatingSystemVersion[version],
        "Architecture": enums.Architecture.x64,
    }


def _decoy(world: World, host: int, decoy: int) -> Entry:
    running = world["processes"][: world["process_count"]].tolist()
    pid = next(pid for pid, at, runs in reversed(running) if (at, runs) == (host, decoy))
    user = "SYSTEM" if decoy == Decoy.FEMITTER else _blues_user(host)
    entry = {"PID": pid, "PPID": 1, "Service Name": _SERVICES[decoy], "Username": user}
    return entry | ({"Properties": ["rfi"]} if decoy in _WEB_DECOYS else {})


def _file(host: int, stem: str) -> Entry:
    folder, suffix = ("C:\\temp\\", "exe") if IS_WINDOWS[host] else ("/tmp/", "sh")
    return {
        "Path": folder,
        "Known Path": enums.Path.TEMP,
        "File Name": f"{stem}.{suffix}",
        "Known File": enums.FileType.UNKNOWN,
        "Density": 0.9,
        "Signed": False,
    }
