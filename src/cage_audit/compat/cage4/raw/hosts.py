"""What is on a host, in CybORG's terms and order: processes, services, files and sessions."""

from ipaddress import IPv4Address
from typing import Any, NamedTuple

import numpy as np

from cage_audit.compat.cage4.raw.addresses import addresses_of
from cage_audit.compat.enums import (
    ProcessName,
    ProcessType,
    ProcessVersion,
    SessionType,
    TransportProtocol,
)
from cage_audit.games.cage4.engine.layout import (
    AGENT_NAMES,
    DEFENDER,
    FIRST_SERVER,
    FIRST_USER,
    HOSTS,
    NOBODY,
    RED_AGENTS,
    SLOTS,
)
from cage_audit.games.cage4.engine.state import PORT, Deed, Program, World

OWNER = DEFENDER[np.arange(HOSTS) // SLOTS]
SHELL_FILE, ROOT_FILE, TEMPORARY = "cmd.sh", "escalate.sh", "/tmp/"
FIRST_USERNAME = "ubuntu"  # of every session that an episode starts with, and of decoys
_HANDLER_PORT, _ANYWHERE = 4444, IPv4Address("0.0.0.0")
_EXPLOITS = {Deed.BRUTE_FORCE: SessionType.SSH, Deed.INJECTION: SessionType.RED_REVERSE_SHELL}
_OPENINGS = (Deed.PHISHING, *_EXPLOITS)


class Connection(NamedTuple):
    local_port: int
    remote_port: int | None
    local_address: IPv4Address
    remote_address: IPv4Address | None = None
    transport_protocol: Any = None


class Process(NamedTuple):
    pid: int
    name: Any  # text, a `ProcessName`, or the `SessionType` of the session that it holds
    user: str
    ppid: int | None = None
    path: str | None = None
    process_type: Any = None
    version: Any = None
    properties: tuple[str, ...] = ()
    is_decoy: bool = False
    connections: tuple[Connection, ...] = ()


class Service(NamedTuple):
    name: Any  # a `ProcessName`, or a decoy's text
    pid: int
    active: bool
    reliability: int


class File(NamedTuple):
    name: str
    user: str
    path: str = TEMPORARY
    density: float = 0.9


class Session(NamedTuple):
    agent: str
    ident: int
    username: str
    pid: int
    session_type: Any
    parent: int | None = None


def _real(name: Any, kind: Any, version: Any = None) -> Process:
    return Process(0, name, "user", None, "/ usr / sbin", kind, version)


def _decoy(name: str, kind: Any, version: Any = None, *properties: str) -> Process:
    return Process(0, name, FIRST_USERNAME, 1, None, kind, version, properties, True)


def _listening(program: Program, process: Process) -> Process:
    listener = Connection(int(PORT[program]), None, _ANYWHERE, None, TransportProtocol.UNKNOWN)
    return process._replace(connections=(listener,))


_PROGRAMS = {
    Program.SSHD: _real(ProcessName.SSHD, ProcessType.SSH),
    Program.OT_SERVICE: _real(ProcessName.OTSERVICE, ProcessType.UNKNOWN),
    Program.APACHE: _real(ProcessName.APACHE2, ProcessType.WEBSERVER),
    Program.MYSQL: _real(ProcessName.MYSQLD, ProcessType.MYSQL),
    Program.SMTP: _real(ProcessName.SMTP, ProcessType.SMTP, ProcessVersion.HARAKA_2_8_9),
    Program.DECOY_APACHE: _decoy("apache2", ProcessType.WEBSERVER, None, "rfi"),
    Program.DECOY_TOMCAT: _decoy("Tomcat.exe", ProcessType.WEBSERVER, None, "rfi"),
    Program.DECOY_HARAKA: _decoy("haraka", ProcessType.SMTP, ProcessVersion.HARAKA_2_7_0),
    Program.DECOY_VSFTPD: _decoy("vsftpd", ProcessType.WEBSERVER, None, "rfi"),
}
PROGRAMS = {program: _listening(program, process) for program, process in _PROGRAMS.items()}
SERVICE_NAMES = {program: process.name for program, process in PROGRAMS.items()}
SERVICE_NAMES[Program.DECOY_TOMCAT] = "tomcat"


def processes_on(world: World, host: int) -> list[Process]:
    sessions = {session.pid: session for session in sessions_on(world, host)}
    listed = world["processes"][host, : world["hosts"]["process_count"][host]].tolist()
    return [
        _shell(world, host, sessions[pid])
        if program == Program.SHELL
        else PROGRAMS[program]._replace(pid=pid)
        for pid, program in listed
    ]


def services_on(world: World, host: int) -> list[Service]:
    machine = world["hosts"][host]
    services = [
        Service(SERVICE_NAMES[program], pid, True, reliability)
        for pid, program, reliability in machine["services"][: machine["service_count"]].tolist()
    ]
    for deed in _deeds_on(world, host, Deed.IMPACT):  # it keeps its place, after SSH
        stopped = Service(ProcessName.OTSERVICE, int(deed["pid"]), False, int(deed["reliability"]))
        services.insert(1, stopped)
    return services


def files_on(world: World, host: int, before_step: int | None = None) -> list[File]:
    """A name is there once for each time that it was written."""
    leaves_nothing = world["rules"]["faults"]["phishing_leaves_nothing"]
    deeds = _deeds_on(world, host, Deed.ESCALATION, *(_EXPLOITS if leaves_nothing else _OPENINGS))
    return [
        File(ROOT_FILE, "root") if kind == Deed.ESCALATION else File(SHELL_FILE, "user")
        for kind, step in zip(deeds["kind"].tolist(), deeds["step"].tolist(), strict=True)
        if before_step is None or step < before_step
    ]


def sessions_on(world: World, host: int) -> list[Session]:
    """Blue's, the user's, then red's."""
    machine = world["hosts"][host]
    saved = machine["backup"][: machine["backup_count"]].tolist()
    pids = (pid for pid, program in saved if program == Program.SHELL)
    sessions = []
    if OWNER[host] != NOBODY:
        sessions.append(_blue_session(world, host, next(pids)))
    if FIRST_USER <= host % SLOTS < FIRST_SERVER:
        user = f"green_agent_{world['green_hosts'].tolist().index(host)}"
        sessions.append(Session(user, 0, FIRST_USERNAME, next(pids), SessionType.GREY_SESSION))
    for agent in range(RED_AGENTS):
        if machine["intruders"] >> agent & 1:
            held = (session for _, session in red_sessions(world, agent, host))
            sessions += sorted(held, key=lambda session: session.ident != 0)
    return sessions


def red_sessions(world: World, agent: int, host: int | None = None) -> list[tuple[int, Session]]:
    """Each of an agent's sessions after its host. With `host`, only those that are there."""
    red = world["red"][agent]
    held = red["sessions"][: red["session_count"]]
    chosen = held if host is None else held[held["host"] == host]
    return [(int(each["host"]), _red_session(world, agent, each)) for each in chosen]


def _blue_session(world: World, host: int, pid: int) -> Session:
    agent = OWNER[host]
    home = int(world["blue"]["home"][agent])
    if host == home:
        return Session(AGENT_NAMES[agent], 0, FIRST_USERNAME, pid, SessionType.VELOCIRAPTOR_SERVER)
    earlier = int(np.count_nonzero(world["exists"][:host] & (OWNER[:host] == agent)))
    ident = earlier + (host < home)
    return Session(AGENT_NAMES[agent], ident, FIRST_USERNAME, pid, SessionType.UNKNOWN, 0)


def _red_session(world: World, agent: int, session: Any) -> Session:
    pid, parent = int(session["pid"]), int(session["parent"])
    opening = _opening(world, session["host"], pid)
    user = "root" if session["is_root"] else FIRST_USERNAME if opening is None else "user"
    kind = SessionType.RED_ABSTRACT_SESSION
    if not session["can_attack"]:
        kind = _EXPLOITS[world["history"]["kind"][opening]]
    ident = int(session["id"])
    return Session(f"red_agent_{agent}", ident, user, pid, kind, None if parent < 0 else parent)


def _shell(world: World, host: int, session: Session) -> Process:
    shell = Process(session.pid, session.session_type, session.username)
    if not session.agent.startswith("red"):
        return shell
    history, opening = _history(world), _opening(world, host, session.pid)
    addresses, connections = addresses_of(world).hosts, []
    if opening is not None and history["kind"][opening] in _EXPLOITS:
        port, source = int(history["port"][opening]), addresses[history["source"][opening]]
        connections.append(Connection(port, _HANDLER_PORT, addresses[host], source))
        shell = Process(session.pid, SHELL_FILE, shell.user, 1, TEMPORARY, ProcessType.UNKNOWN)
    later = history if opening is None else history[opening + 1 :]
    for deed in later[(later["source"] == host) & (later["source_pid"] == session.pid)]:
        if deed["kind"] in _EXPLOITS:
            target = addresses[deed["host"]]
            connections.append(
                Connection(_HANDLER_PORT, int(deed["port"]), addresses[host], target)
            )
    return shell._replace(connections=tuple(connections))


def _history(world: World) -> Any:
    return world["history"][: world["history_count"]]


def _deeds_on(world: World, host: int, *kinds: Deed) -> Any:
    """Since its last Restore."""
    deeds = _history(world)[world["hosts"]["restored_at"][host] :]
    deeds = deeds[deeds["host"] == host]
    return deeds[[kind in kinds for kind in deeds["kind"].tolist()]]


def _opening(world: World, host: int, pid: int) -> int | None:
    """The place in the history of the deed that opened a red shell. Red's first has none."""
    deeds = _history(world)
    opens = (deeds["host"] == host) & (deeds["pid"] == pid) & (deeds["kind"] < Deed.ESCALATION)
    return int(np.flatnonzero(opens)[-1]) if opens.any() else None
