"""Blue's raw observations, worked out from a world."""

from ipaddress import IPv4Address, IPv4Network
from typing import Any

from cage_audit.compat.cage2 import enums
from cage_audit.compat.cage2.enums import TrinaryEnum
from cage_audit.compat.limits import stop
from cage_audit.games.cage2.engine.state import DECOY_OF, RED_ROW, USER_SHELL, USERS_ROW, World
from cage_audit.games.cage2.engine.tables import PORT_NUMBERS
from cage_audit.games.cage2.network import Network
from cage_audit.games.cage2.network.image_files import ADDRESSES
from cage_audit.games.cage2.network.model import Host, User
from cage_audit.games.cage2.spec import (
    NOBODY,
    Access,
    Decoy,
    Effect,
    Exploit,
    Outcome,
    RedVerb,
    Verb,
)

Entry = dict[str, Any]
_FIRST_EPHEMERAL_PORT, _HANDLER_PORT = 49152, 4444
_SERVICES = ("apache2", "femitter", "haraka", "smss", "sshd", "svchost", "tomcat", "vsftpd")
_DECOY_PORTS = (80, 21, 25, 139, 22, 3389, 443, 80)
_WEB_DECOYS = (Decoy.APACHE, Decoy.TOMCAT, Decoy.VSFTPD)
# CybORG parses these spellings, which its own images have, into the members of the same names.
_SYSTEMS = ("UBUNTU", "KALI", "WINDOWS_SVR_2008"), ("U18_04_3", "K2019_4", "W6_1_7601")


class Observer:
    """Of one episode. It keeps the hosts' files, so it must be shown every step."""

    def __init__(self, network: Network, world: World) -> None:
        self._network, self._blue, start = network, network.agent("Blue"), int(ADDRESSES[0])
        blocks = zip(world["blocks"].tolist(), network.subnets, strict=False)
        self.subnets = [IPv4Network((start + first, 32 - each.bits)) for first, each in blocks]
        numbers = world["addresses"][: len(network.hosts)].tolist()
        self.addresses = [IPv4Address(start + number) for number in numbers]
        self._files: list[list[str]] = [[] for _ in network.hosts]
        self._access = world["access"].tolist()
        self._users = dict(self._blue.sessions)
        self._clients = [session.host for session in self._blue.sessions[1:]]

    def inventory(self, world: World) -> Entry:
        seen: Entry = {"success": TrinaryEnum.UNKNOWN}
        all_pids = world["hosts"]["agent_pids"].tolist()
        for host, sight in zip(self._network.hosts, self._blue.knows, strict=True):
            at, user = sight.host, self._users.get(sight.host, "")
            idents = (ident for ident, each in enumerate(self._blue.sessions) if each.host == at)
            sessions = list(zip(idents, all_pids[at], strict=False))
            interface = {"Interface Name": "eth0", "IP Address": self.addresses[at]}
            parts = {
                "Interface": [interface | {"Subnet": self.subnets[host.subnet]}],
                "Sessions": [_session(user, ident, pid) for ident, pid in sessions],
                "Processes": [{"PID": pid, "Username": user} for _, pid in sessions],
                "User Info": [_user(each) for each in host.image.users] * sight.users,
                "System info": _system(host),
            }
            seen[host.name] = {key: part for key, part in parts.items() if part}
        return seen

    def after_step(self, world: World) -> Entry:
        seen = self._result(world)
        alerts = [(world["users_alert"], self._users_scan), (world["alert"], self._reds_events)]
        if self._network.agents[-1].name == "Green":
            alerts.reverse()
        heard = [
            (int(alert["host"]), events) for alert, events in alerts if alert["host"] != NOBODY
        ]
        for host, events in sorted(heard, key=lambda each: self._clients.index(each[0])):
            entry = seen.setdefault(self._network.host_names[host], {})
            entry.setdefault("Processes", []).extend(events(world, host))
            entry["Interface"] = [{"IP Address": self.addresses[host]}]
            entry["System info"] = _system(self._network.hosts[host])
        self._note_files(world)
        return seen

    def _result(self, world: World) -> Entry:
        verb, at = world["verb"], int(world["target"])
        if verb == Verb.SLEEP:
            return {"success": TrinaryEnum.UNKNOWN}
        is_unmanned = at != NOBODY and at not in self._users
        if is_unmanned or (verb == Verb.DECOY and world["effect"] != Effect.STARTED_DECOY):
            return {"success": TrinaryEnum.FALSE}
        result: Entry = {"success": TrinaryEnum.TRUE}
        host = self._network.hosts[at]
        if verb == Verb.DECOY:
            result[host.name] = {
                "Processes": [_new_decoy(*_decoys(world, at)[-1], self._users[at])]
            }
        elif verb == Verb.ANALYSE and self._files[at]:
            result[host.name] = {"Files": [_file(host, stem) for stem in self._files[at]]}
        elif verb == Verb.RESTORE:
            self._files[at].clear()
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

    def _event(self, host: int, local: int, remote: int | None) -> Entry:
        """The users' scans, too, come from red's first host."""
        ports = {"local_port": local} | ({"remote_port": remote} if remote else {})
        origin = self.addresses[self._network.home]
        ends = {"local_address": self.addresses[host], "remote_address": origin}
        return {"Connections": [ports | ends]}

    def _listening(self, world: World, host: int) -> list[int]:
        processes = self._network.hosts[host].image.processes
        own = (listener.port for process in processes for listener in process.listeners)
        return [*own, *(_DECOY_PORTS[decoy] for _, decoy in _decoys(world, host))]

    def _users_scan(self, world: World, host: int) -> list[Entry]:
        drawn = _drawn(world, world["users_alert"], USERS_ROW)
        return [
            self._event(host, *both)
            for both in zip(self._listening(world, host), drawn, strict=True)
        ]

    def _reds_events(self, world: World, host: int) -> list[Entry]:
        red, alert, network = world["red"], world["alert"], self._network
        drawn = _drawn(world, alert, RED_ROW)
        if red["verb"] == RedVerb.SCAN:
            spans = network.subnets[network.hosts[host].subnet].firewall.ports
            ports = (p for p in self._listening(world, host) if any(p in span for span in spans))
            return [self._event(host, *both) for both in zip(ports, drawn, strict=True)]
        port = PORT_NUMBERS[red["exploit"]]
        if red["exploit"] == Exploit.SSH_BRUTE_FORCE:
            return [self._event(host, port, remote) for remote in drawn]
        events = [self._event(host, port, drawn[0])]
        if red["outcome"] == Outcome.HIT_DECOY:
            events.append(self._event(host, port, None))
        elif alert["shows_shell"]:
            pid = int(world["suspects"]["pid"][world["suspect_count"] - 1])
            events.append({"PID": pid} | self._event(host, drawn[1], _HANDLER_PORT))
        return events


def _drawn(world: World, alert: Any, row: int) -> list[int]:
    ports = world["ports_drawn"][row, : alert["drawn"]].tolist()
    return [_FIRST_EPHEMERAL_PORT + port for port in ports]


def _decoys(world: World, host: int) -> list[tuple[int, int]]:
    """The pid and the kind of each that runs there, oldest first."""
    running = world["processes"][: world["process_count"]].tolist()
    return [(pid, DECOY_OF[runs]) for pid, at, runs in running if at == host and runs < USER_SHELL]


def _user(user: User) -> Entry:
    groups = [{"GID": number} for _, number in user.groups]
    facts = {"Username": user.name, "Password": user.password, "Groups": groups}
    return {key: value for key, value in facts.items() if value}


def _session(user: str, ident: int, pid: int) -> Entry:
    kind = enums.SessionType["VELOCIRAPTOR_CLIENT" if ident else "VELOCIRAPTOR_SERVER"]
    return {"Username": user, "ID": ident, "Timeout": 0, "PID": pid, "Type": kind, "Agent": "Blue"}


def _system(host: Host) -> Entry:
    image = host.image
    is_known = image.distribution in _SYSTEMS[0] and image.version in _SYSTEMS[1]
    if image.patches or not is_known or image.architecture != "x64":
        stop(f"the System info of {host.name}'s image in a raw observation")
    return {
        "Hostname": host.name,
        "OSType": enums.OperatingSystemType["WINDOWS" if image.is_windows else "LINUX"],
        "OSDistribution": enums.OperatingSystemDistribution[image.distribution],
        "OSVersion": enums.OperatingSystemVersion[image.version],
        "Architecture": enums.Architecture.x64,
    }


def _new_decoy(pid: int, decoy: int, blues_user: str) -> Entry:
    user = "SYSTEM" if decoy == Decoy.FEMITTER else blues_user
    entry = {"PID": pid, "PPID": 1, "Service Name": _SERVICES[decoy], "Username": user}
    return entry | ({"Properties": ["rfi"]} if decoy in _WEB_DECOYS else {})


def _file(host: Host, stem: str) -> Entry:
    folder, suffix = ("C:\\temp\\", "exe") if host.image.is_windows else ("/tmp/", "sh")
    return {
        "Path": folder,
        "Known Path": enums.Path.TEMP,
        "File Name": f"{stem}.{suffix}",
        "Known File": enums.FileType.UNKNOWN,
        "Density": 0.9,
        "Signed": False,
    }
