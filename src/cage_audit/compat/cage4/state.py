"""CybORG's state, to read. What a program holds from it stays up to date, as the original does."""

from collections.abc import Callable
from functools import cached_property
from typing import Any
from weakref import WeakValueDictionary

from cage_audit.compat.cage4 import events, names
from cage_audit.compat.cage4.episode import Episode
from cage_audit.compat.cage4.events import NetworkConnection as NetworkConnection
from cage_audit.compat.cage4.names import BLUE, RED, subnet_of
from cage_audit.compat.cage4.observation import Observation, holding
from cage_audit.compat.enums import SUBNET, SessionType
from cage_audit.compat.guards import Absent, Part, ReadOnlyDict, ReadOnlyList, make

_NONE = ReadOnlyList()


class Session(Part):
    username: str
    timeout, active, is_escalate_sandbox = 0, True, False

    def has_privileged_access(self) -> bool:
        return self.username == "root"

    def get_state(self) -> dict[str, Any]:
        own = vars(self)
        return {
            "username": self.username,
            "session_id": own["ident"],
            "timeout": self.timeout,
            **{name: own[name] for name in ("pid", "session_type", "agent")},
        }


class RedAbstractSession(Session):
    pass


class VelociraptorServer(Session):
    pass


_SESSION_CLASSES = {
    SessionType.RED_ABSTRACT_SESSION: RedAbstractSession,
    SessionType.VELOCIRAPTOR_SERVER: VelociraptorServer,
}


class Process(Part):
    connections: list[events.NetworkConnection]

    def is_using_port(self, port: int) -> bool:
        return any(connection.local_port == port for connection in self.connections)

    def __str__(self) -> str:
        return "{name}: {pid} <- {ppid}".format(**vars(self))


class Service(Part):
    _percent_reliable: int

    def get_service_reliability(self) -> int:
        return self._percent_reliable

    def __str__(self) -> str:
        own, word = vars(self), "active" if vars(self)["active"] else "inactive"
        return f"Process {own['process']}: {word}, {self._percent_reliable}% reliable"


class File(Part):
    pass


class Interface(Part):
    pass


class Subnet(Part):
    def contains_ip_address(self, ip_address: Any) -> bool:
        return ip_address in vars(self)["cidr"]


class ScenarioAgent(Part):
    pass


class Scenario(Part):
    def get_agent_info(self, agent_name: str) -> ScenarioAgent:
        return vars(self)["agents"][agent_name]

    def get_subnet_hosts(self, subnetname: str) -> list[str]:
        return vars(self)["subnets"][subnetname].hosts


class _Views:
    """The dicts and lists that change. Each is filled again, in place, while a program holds it."""

    def __init__(self, episode: Episode) -> None:
        self.episode = episode
        self._held: WeakValueDictionary[Any, Any] = WeakValueDictionary()
        self._parts: WeakValueDictionary[Any, Any] = WeakValueDictionary()
        self._fresh: dict[Any, Any] = {}

    def __reduce__(self) -> Any:
        return _Views, (self.episode,)

    def get(self, *key: str) -> Any:
        if key not in self._fresh:
            fill: Callable[..., Any] = getattr(self, f"_{key[0]}")
            content = fill(*key[1:])
            kind, view = type(content), self._held.get(key)
            if view is None:
                view = self._held[key] = ReadOnlyDict() if kind is dict else ReadOnlyList()
            kind.clear(view)
            kind.__init__(view, content)
            self._fresh[key] = view
        return self._fresh[key]

    def refresh(self) -> None:
        self._fresh = {}
        for key in {*self._held, *(key for key, _ in self._parts)}:
            self.get(*key)

    def _part(self, key: Any, identity: Any, kind: type, facts: dict[str, Any]) -> Any:
        part = self._parts.get((key, identity))
        if type(part) is not kind:
            part = self._parts[key, identity] = make(kind)
        vars(part).update(facts)
        return part

    @cached_property
    def _settled(self) -> dict[str, Any]:
        """Blue's and the users' sessions, which never change."""
        return {
            agent: ReadOnlyDict(
                {one["ident"]: make(_session_class(one), **one) for one in sessions}
            )
            for agent, sessions in self.episode.source.read("settled_sessions").items()
        }

    @cached_property
    def _settled_on(self) -> dict[str, dict[str, Any]]:
        on = {host: dict.fromkeys(self._settled, _NONE) for host in self.episode.network.hosts}
        for agent, sessions in self._settled.items():
            for ident, session in sessions.items():
                on[session.hostname][agent] = ReadOnlyList([ident])
        return on

    def _sessions(self) -> dict[str, Any]:
        blue = {agent: self.get("blue_sessions", agent) for agent in BLUE}
        return self._settled | blue | {red: self.get("sessions_of", red) for red in RED}

    def _blue_sessions(self, agent: str) -> dict[int, Session]:
        """A Restore moves the host's session to the end."""
        now = self.episode.step_count
        restored = {host: step for step, host in self.episode.restores if step <= now}
        return dict(
            sorted(self._settled[agent].items(), key=lambda s: restored.get(s[1].hostname, 0))
        )

    def _sessions_of(self, red: str) -> dict[int, Session]:
        key = "sessions_of", red
        return {
            one["ident"]: self._part(key, (one["hostname"], one["pid"]), _session_class(one), one)
            for one in self.episode.read("red_sessions")[red]
        }

    def _sessions_on(self, host: str) -> dict[str, Any]:
        return self._settled_on[host] | {red: self.get("idents_on", host, red) for red in RED}

    def _idents_on(self, host: str, red: str) -> list[int]:
        here = [
            one["ident"]
            for one in self.episode.read("red_sessions")[red]
            if one["hostname"] == host
        ]
        return sorted(here, key=bool)  # a session that becomes 0 moves to the front

    def _blocks(self) -> dict[str, Any]:
        return {subnet: self.get("blocked_from", subnet) for subnet in self.episode.blocks}

    def _blocked_from(self, subnet: str) -> list[str]:
        return list(self.episode.blocks[subnet])

    def _processes(self, host: str) -> list[Process]:
        listed = self.episode.read("processes", host)
        return [self._part(("processes", host), one["pid"], Process, one) for one in listed]

    def _services(self, host: str) -> dict[Any, Service]:
        listed = self.episode.read("services", host).items()
        return {name: self._part(("services", host), name, Service, one) for name, one in listed}

    def _files(self, host: str) -> list[File]:
        return [make(File, **one) for one in self.episode.read("files", host)]


def _session_class(facts: dict[str, Any]) -> type:
    return _SESSION_CLASSES.get(facts["session_type"], Session)


class HostEvents(Part):
    """Monitor has moved the last step's to the `old_` lists. A program may add to the others."""

    _episode: Episode
    _host: str

    def _list(self, kind: str, is_old: bool) -> Any:
        episode, host = self._episode, self._host
        if host not in episode.defenders:
            return Absent(f"the events on {host}, which nobody monitors")
        if is_old:
            return ReadOnlyList(episode.last_events(host, kind))
        return episode.waiting_events.setdefault((host, kind), [])

    network_connections = property(lambda self: self._list(events.CONNECTIONS, False))
    old_network_connections = property(lambda self: self._list(events.CONNECTIONS, True))
    process_creation = property(lambda self: self._list(events.PROCESSES, False))
    old_process_creation = property(lambda self: self._list(events.PROCESSES, True))


def _system(key: str) -> property:
    return property(lambda self: self._views.episode.read("system", self.hostname)[key])


class Host(Part):
    _views: _Views
    hostname: str
    host_type, kernel, patches, position = "", None, _NONE, names.POSITION

    sessions = property(lambda self: self._views.get("sessions_on", self.hostname))
    processes = property(lambda self: self._views.get("processes", self.hostname))
    services = property(lambda self: self._views.get("services", self.hostname))
    files = property(lambda self: self._views.get("files", self.hostname))
    restore_count = property(lambda self: self._views.episode.read("counts", self.hostname)[0])
    impact_count = property(lambda self: self._views.episode.read("counts", self.hostname)[1])
    os_type, distribution = _system("OSType"), _system("OSDistribution")
    version, architecture = _system("OSVersion"), _system("Architecture")
    respond_to_ping = property(lambda self: self.hostname != _router(subnet_of(self.hostname)))

    @cached_property
    def events(self) -> HostEvents:
        return make(HostEvents, _episode=self._views.episode, _host=self.hostname)

    @cached_property
    def interfaces(self) -> list[Interface]:
        network, name = self._views.episode.network, self.hostname
        interface = make(
            Interface,
            name="eth0",
            interface_type="wired",
            ip_address=network.hosts[name],
            subnet=network.subnets[subnet_of(name)],
            data_links=ReadOnlyList(_links_of(name)),
        )
        return ReadOnlyList([interface])

    def get_process(self, pid: int) -> Process | None:
        return next((process for process in self.processes if process.pid == pid), None)

    def is_using_port(self, port: int) -> bool:
        return any(process.is_using_port(port) for process in self.processes)

    def get_restore_count(self) -> int:
        return self.restore_count

    def get_impact_count(self) -> int:
        return self.impact_count

    def get_state(self) -> dict[str, Any]:
        return {
            "os_type": self.os_type,
            "os_distribution": self.distribution,
            "os_version": self.version,
            "os_patches": [],
            "os_kernel": None,
            "hostname": self.hostname,
            "architecture": self.architecture,
            "position": self.position,
        }

    def __str__(self) -> str:
        return self.hostname


def _router(subnet: str) -> str:
    return "root_internet_host_0" if subnet == names.INTERNET else f"{subnet}_router"


def _links_of(host: str) -> list[str]:
    subnet = subnet_of(host)
    if host != _router(subnet):
        return [_router(subnet)]
    below = [other for other, uplink in names.UPLINKS.items() if uplink == subnet]
    return [_router(other) for other in (names.UPLINKS.get(subnet), *below) if other]


class State(Part):
    _views: _Views
    _play: Any
    hosts: dict[str, Host]
    subnets: dict[Any, Subnet]
    operational_firewall = False

    mission_phase = property(lambda self: self._views.episode.phase)
    sessions = property(lambda self: self._views.get("sessions"))
    blocks = property(lambda self: self._views.get("blocks"))
    np_random = property(lambda self: self._play.random)

    @cached_property
    def scenario(self) -> Scenario:
        episode = self._views.episode
        teams = {"Blue": BLUE, "Red": RED, "Green": episode.users}
        agents = {
            name: make(
                ScenarioAgent,
                name=name,
                team=name.partition("_")[0].title(),
                allowed_subnets=ReadOnlyList(
                    names.ZONES.get(name) or [subnet_of(episode.users[name])]
                ),
                internal_only=False,
            )
            for name in episode.agents
        }
        return make(
            Scenario,
            agents=ReadOnlyDict(agents),
            team_agents=ReadOnlyDict({team: ReadOnlyList(all_) for team, all_ in teams.items()}),
            hosts=self.hosts,
            subnets=ReadOnlyDict({SUBNET(vars(one)["name"]): one for one in self.subnets.values()}),
            mission_phases=episode.phases,
            allowed_subnets_per_mphase=ReadOnlyList(map(ReadOnlyList, names.VISITS)),
        )

    @cached_property
    def link_diagram(self) -> Any:
        import networkx

        graph = networkx.Graph()
        graph.add_nodes_from(self.hosts)
        graph.add_edges_from((host, other) for host in self.hosts for other in _links_of(host))
        graph._adj = ReadOnlyDict({host: ReadOnlyDict(links) for host, links in graph._adj.items()})
        return graph

    def get_true_state(self, info: dict[str, Any]) -> Observation:
        if info is None:
            raise ValueError("get_true_state needs a dict that says what to report of each host.")
        return holding(self._views.episode.source.read("true_state", info))

    def get_subnet_containing_ip_address(self, ip_address: Any) -> Subnet:
        for subnet in self.subnets.values():
            if subnet.contains_ip_address(ip_address):
                return subnet
        raise ValueError(f"No subnet contains {ip_address}.")

    def get_session_from_pid(self, hostname: str, pid: int) -> tuple[Any, Any]:
        for agent, sessions in self.sessions.items():
            for ident, session in sessions.items():
                if (session.hostname, session.pid) == (hostname, pid):
                    return agent, ident
        return None, None


def state_of(episode: Episode, play: Any) -> State:
    views, (cidrs, addresses, _) = _Views(episode), episode.network
    subnets = {}
    for name, cidr in cidrs.items():
        hosts = ReadOnlyList(host for host in addresses if subnet_of(host) == name)
        listed = ReadOnlyList(addresses[host] for host in hosts)
        subnets[cidr] = make(
            Subnet, name=name, cidr=cidr, hosts=hosts, ip_addresses=listed, size=len(hosts)
        )
    tables: dict[str, dict[Any, Any]] = {
        "hosts": {host: make(Host, _views=views, hostname=host) for host in addresses},
        "subnets": subnets,
        "subnet_name_to_cidr": {SUBNET(name): cidr for name, cidr in cidrs.items()},
        "subnets_cidr_to_name": {cidr: SUBNET(name) for name, cidr in cidrs.items()},
        "ip_addresses": {address: host for host, address in addresses.items()},
        "hostname_ip_map": addresses,
        "hostname_subnet_map": {host: SUBNET(subnet_of(host)) for host in addresses},
    }
    return make(State, _views=views, _play=play, **{k: ReadOnlyDict(v) for k, v in tables.items()})


def refresh(state: State) -> None:
    state._views.refresh()
