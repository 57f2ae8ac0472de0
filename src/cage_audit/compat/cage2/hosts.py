"""Building the state at a reset, and the changes that actions make to its hosts."""

from functools import cache
from ipaddress import IPv4Address, IPv4Network
from typing import Any, NamedTuple

from cage_audit.compat.cage2 import enums, state
from cage_audit.compat.cage2.state import add, add_under, discard, drop, new_process, put
from cage_audit.compat.guards import Absent, ReadOnlyDict, ReadOnlyList, frozen, make
from cage_audit.games.cage2.engine.state import World
from cage_audit.games.cage2.engine.tables import mended
from cage_audit.games.cage2.network import Network
from cage_audit.games.cage2.network.image_files import ADDRESSES
from cage_audit.games.cage2.network.model import SERVICE, Image, Listener

_FIRST_EPHEMERAL_PORT, HANDLER_PORT = 49152, 4444
_session_type = cache(enums.SessionType.parse_string)


class Decoy(NamedTuple):
    name: str
    service: str
    port: int
    kind: str


DECOYS = (  # by the engine's number of the program
    Decoy("apache2", "apache2", 80, "webserver"),
    Decoy("femitter", "femitter", 21, "femitter"),
    Decoy("haraka", "haraka", 25, "smtp"),
    Decoy("Smss.exe", "smss", 139, "smb"),
    Decoy("Sshd.exe", "sshd", 22, "sshd"),
    Decoy("Svchost.exe", "svchost", 3389, "rdp"),
    Decoy("Tomcat.exe", "tomcat", 443, "webserver"),
    Decoy("vsftpd", "vsftpd", 80, "webserver"),
    Decoy("Smss.exe", "smss", 139, "smss"),
    Decoy("Svchost.exe", "svchost", 3389, "svchost"),
)


@cache
def _image_processes(image: Image, fixed: frozenset[str], is_restored: bool) -> list[Any]:
    """The earlier revision forgets a version that is not on its list, and any in a backup."""

    def version(text: str | None) -> Any:
        parsed = text and enums.ProcessVersion.parse_string(text)
        is_kept = "restore-patches-haraka" in fixed or not (is_restored or isinstance(parsed, str))
        return parsed if is_kept or text is None else enums.ProcessVersion.UNKNOWN

    processes = (mended(process, fixed) for process in image.processes)
    return [state.image_process(each, version(each.version)) for each in processes]


@cache
def _listening_on(port: int) -> Any:
    return state.listening(Listener("0.0.0.0", port))


def running_on(world: World, host: int) -> list[tuple[int, int]]:
    """The pid and the program of each decoy and shell, oldest first."""
    running = world["processes"][: world["process_count"]].tolist()
    return [(pid, program) for pid, at, program in running if at == host]


def drawn_ports(world: World, alert: Any, row: int) -> list[int]:
    ports = world["ports_drawn"][row, : alert["drawn"]].tolist()
    return [_FIRST_EPHEMERAL_PORT + port for port in ports]


class Hosts:
    """One episode's. They are numbered as in the engine. `fixed` names the faults that it mends."""

    def __init__(self, whole: Any, fixed: frozenset[str], world: World) -> None:
        self.state, self.fixed, self._scenario = whole, fixed, whole.scenario
        self.network: Network = whole.scenario._network
        count, start = len(self.network.hosts), int(ADDRESSES[0])
        blocks = zip(world["blocks"].tolist(), self.network.subnets, strict=False)
        self.subnets = [IPv4Network((start + first, 32 - each.bits)) for first, each in blocks]
        self.addresses = [IPv4Address(start + each) for each in world["addresses"][:count].tolist()]
        self.all = [self._host(number) for number in range(count)]
        self._first: list[list[tuple[Any, str]]] = [[] for _ in self.all]  # with their programs
        self.started: list[set[int]] = [set() for _ in self.all]  # the pids of decoys and shells
        self.home = self.network.home
        self.rooted: frozenset[int] = frozenset()  # red has root there
        self.down: frozenset[int] = frozenset()  # their operational service is
        self._describe()
        self._start_sessions(world["hosts"]["agent_pids"][:count].tolist())
        for number in range(count):
            self._boot(number, is_restored=False)
        self.reds_base = whole.sessions["Red"][0]  # every action is launched from it
        self.note_access(self.home)

    def _host(self, number: int) -> Any:
        name, subnet, image, *_ = self.network.hosts[number]
        ends = {"ip_address": self.addresses[number], "subnet": self.subnets[subnet]}
        return make(
            state.Host,
            hostname=name,
            interfaces=ReadOnlyList([state.LOOPBACK, make(state.Interface, name="eth0", **ends)]),
            info=self._scenario.get_host(name).get("info") or ReadOnlyDict(),
            **state.lasting_facts(image),
        )

    def _describe(self) -> None:
        names, pairs = (
            self.network.host_names,
            [*zip(self.network.subnets, self.subnets, strict=True)],
        )
        subnets = {
            cidr: make(
                state.Subnet,
                name=subnet.name,
                cidr=cidr,
                ip_addresses=ReadOnlyList(self.addresses[host] for host in subnet.hosts),
                nacls=self._scenario.get_subnet_nacls(subnet.name),
            )
            for subnet, cidr in pairs
        }
        listed = (host for subnet, _ in pairs for host in subnet.hosts)
        vars(self.state).update(
            subnet_name_to_cidr=ReadOnlyDict({subnet.name: cidr for subnet, cidr in pairs}),
            ip_addresses=ReadOnlyDict({self.addresses[host]: names[host] for host in listed}),
            hosts=ReadOnlyDict(zip(names, self.all, strict=True)),
            subnets=ReadOnlyDict(subnets),
            sessions=ReadOnlyDict({agent.name: ReadOnlyDict() for agent in self.network.agents}),
            sessions_count=ReadOnlyDict(),
        )

    def _start_sessions(self, pids: list[list[int]]) -> None:
        for agent in self.network.agents:
            listed = self._scenario._scenario["Agents"][agent.name]["starting_sessions"]
            put(self.state.sessions_count, agent.name, 0)
            in_order = sorted(listed, key=lambda each: "parent" in each)
            for (host, user), given in zip(agent.sessions, in_order, strict=True):
                kind, more = state.Session, {}
                if given["type"] == "RedAbstractSession":
                    kind = state.RedAbstractSession
                    more = frozen({"ports": {}, "operating_system": {}, "ot_service": None})
                elif given["type"] == "VelociraptorServer":
                    kind, more = state.VelociraptorServer, {"sus_pids": ReadOnlyDict()}
                facts = {"name": given.get("name"), "parent": 0 if "parent" in given else None}
                pid = pids[host][len(self._first[host])]
                session = self._session(kind, agent.name, host, user, pid, given["type"])
                vars(session).update(facts, **more)
                self._first[host].append((session, given["type"]))

    def _session(self, kind: Any, agent: str, host: int, user: str, pid: int, way: str) -> Any:
        ident = self.state.sessions_count[agent]
        put(self.state.sessions_count, agent, ident + 1)
        facts = {"host": self.all[host].hostname, "session_type": _session_type(way)}
        session = make(kind, ident=ident, agent=agent, username=user, pid=pid, **facts)
        put(self.state.sessions[agent], ident, session)
        return session

    def _boot(self, number: int, is_restored: bool) -> None:
        image, sessions = self.network.hosts[number].image, ReadOnlyDict()
        processes = ReadOnlyList(_image_processes(image, self.fixed, is_restored))
        for session, program in self._first[number]:
            add(processes, new_process(program, session.pid, session.username))
            add_under(sessions, session.agent, session.ident)
        service = {"active": True, "process": None if is_restored else image.service_pid}
        services = frozen({SERVICE: service} if image.service_pid else {})
        vars(self.all[number]).update(
            processes=processes, sessions=sessions, services=services, files=ReadOnlyList()
        )
        self.started[number].clear()

    def restore(self, number: int) -> None:
        """Its first sessions move to the end of their agents' lists."""
        for agent, idents in self.all[number].sessions.items():
            for ident in idents:
                drop(self.state.sessions[agent], ident)
        for session, _ in self._first[number]:
            put(self.state.sessions[session.agent], session.ident, session)
        self._boot(number, is_restored=True)
        self.down -= {number}
        self.note_access(number)

    def root_user(self, number: int) -> str:
        return self.network.hosts[number].image.root_user

    def note_access(self, number: int) -> None:
        users = [session.username for session in self.sessions_on(number, "Red")]
        is_rooted = self.root_user(number) in users
        self.rooted = self.rooted | {number} if is_rooted else self.rooted - {number}

    def subnets_of(self, agent: str) -> list[IPv4Network]:
        """It is shown no interface on any other."""
        return [self.subnets[number] for number in self.network.agent(agent).subnets]

    def sessions_on(self, number: int, agent: str) -> list[Any]:
        idents = self.all[number].sessions.get(agent, ())
        return [self.state.sessions[agent][ident] for ident in idents]

    def _run(self, number: int, process: Any) -> Any:
        add(self.all[number].processes, process)
        self.started[number].add(process.pid)
        return process

    def kill(self, number: int, pid: int) -> None:
        host = self.all[number]
        self.started[number].discard(pid)
        discard(host.processes, host.get_process(pid))
        for session in self.sessions_on(number, "Red"):
            if session.pid == pid:
                discard(host.sessions["Red"], session.ident)
                drop(self.state.sessions["Red"], session.ident)

    def start_decoy(self, number: int, pid: int, program: int) -> Any:
        name, service, port, kind = DECOYS[program]
        session, *others = self.sessions_on(number, "Blue")
        process = new_process(
            name,
            pid,
            "SYSTEM" if name == "femitter" else session.username,
            kind,
            ppid=1,
            version=enums.ProcessVersion.HARAKA_2_7_0 if name == "haraka" else None,
            decoy_type=enums.DecoyType.EXPLOIT,
            connections=_listening_on(
                21 if name == "vsftpd" and "vsftpd-port" in self.fixed else port
            ),
        )
        owner = Absent("which of blue's sessions started a decoy") if others else session
        facts = ReadOnlyDict(process=pid, active=True, session=owner)
        dict.setdefault(self.all[number].services, service, facts)
        return self._run(number, process)

    def start_shell(self, number: int, process: Any, way: str) -> Any:
        """Return red's new session."""
        if process.pid in self.started[number]:  # blue has just killed the last to have it
            self.kill(number, process.pid)
        self._run(number, process)
        session = self._session(state.Session, "Red", number, process.user, process.pid, way)
        vars(session).update(name=None, parent=0)
        add_under(self.all[number].sessions, "Red", session.ident)
        self.note_access(number)
        return session

    def write_file(self, number: int, stem: str, user: str) -> Any:
        is_windows = self.network.hosts[number].image.is_windows
        path, suffix = ("C:\\temp\\", "exe") if is_windows else ("/tmp/", "sh")
        host = self.all[number]
        file = make(state.File, name=f"{stem}.{suffix}", path=path, user=host.get_user(user))
        add(host.files, file)
        return file

    def ports_on(self, number: int) -> list[int]:
        """Of all that listens, oldest first."""
        connections = (each for p in self.all[number].processes for each in p.connections)
        return [each["local_port"] for each in connections if "remote_port" not in each]

    def ports_let_in(self, number: int) -> list[int]:
        """Those of them that red can reach."""
        spans = self.network.subnets[self.network.hosts[number].subnet].firewall.ports
        return [port for port in self.ports_on(number) if any(port in span for span in spans)]
