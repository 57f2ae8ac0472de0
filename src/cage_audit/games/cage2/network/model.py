"""A network, once it has been read and checked. Hosts and subnets are numbered as in its file."""

import hashlib
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple, Self

from cage_audit.games.cage2.network.outline import Outline
from cage_audit.games.cage2.spec import NOBODY

ROOT_USERS = ("root", "SYSTEM")
SERVICE = "OTService"  # the one that Impact stops


class Listener(NamedTuple):
    address: str
    port: int


class Process(NamedTuple):
    pid: int
    parent: int | None
    name: str
    user: str
    path: str | None
    kind: str | None
    version: str | None
    has_rfi: bool  # the flaw that the two web exploits need
    listeners: tuple[Listener, ...]

    @property
    def serves(self) -> str:
        """With no type, CybORG goes by its name."""
        kind = (self.kind or self.name).lower()
        is_web = kind in ("http", "https") or kind.replace(" ", "") == "webserver"
        return "webserver" if is_web else "ssh" if kind in ("sshd", "sshd.exe") else kind


class User(NamedTuple):
    name: str
    uid: str | None
    password: str | None
    groups: tuple[tuple[str, int], ...]  # names and ids
    is_guessable: bool


class Image(NamedTuple):
    """What a host runs when it boots."""

    is_windows: bool
    distribution: str
    version: str
    architecture: str
    patches: tuple[str, ...]
    processes: tuple[Process, ...]
    users: tuple[User, ...]
    service_pid: int | None  # of the operational service
    stray_address: int | None  # one of 10.0.0.0/16 that a process names, counted from its start

    @property
    def root_user(self) -> str:
        return ROOT_USERS[self.is_windows]


class Sight(NamedTuple):
    """What an agent is shown of a host: at the start, or once it has root on another."""

    host: int
    address: bool
    interface: bool  # the subnet too
    system: bool  # and so the host's name
    users: bool
    service: bool


class Host(NamedTuple):
    name: str
    subnet: int
    image: Image
    access_cost: float  # a step, while red has root
    impact_cost: float  # a step, while its service is down
    shows: tuple[Sight, ...]  # to red, when it escalates here


class Firewall(NamedTuple):
    """What a subnet lets in from red's."""

    answers: bool  # a sweep
    ports: tuple[range, ...]
    is_gated: bool  # all is shut unless red has a shell on a host with Enterprise in its name


class Subnet(NamedTuple):
    name: str
    hosts: tuple[int, ...]
    bits: int  # of an address within it
    firewall: Firewall


class Session(NamedTuple):
    host: int
    user: str


class Agent(NamedTuple):
    name: str
    actions: tuple[str, ...]
    sessions: tuple[Session, ...]  # by id. Blue's first is its server.
    knows: tuple[Sight, ...]
    subnets: tuple[int, ...]  # it is shown no interface on any other


@dataclass(frozen=True)
class Network:
    """Two are equal if they hold the same facts, whatever their files' names and layout."""

    hosts: tuple[Host, ...]
    subnets: tuple[Subnet, ...]
    agents: tuple[Agent, ...]  # in the order in which they act
    reports_connections: bool  # blue's server collects them
    users_awake: bool
    name: str = field(compare=False, repr=False)
    agent_types: dict[str, str] = field(compare=False, repr=False)  # CybORG's, if none is given
    # Its scenario and any images of its own, as they were given.
    documents: dict[str, Any] = field(compare=False, repr=False)

    def __hash__(self) -> int:
        return hash(self.digest)

    def __deepcopy__(self, memo: object) -> Self:
        return self

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(repr(self).encode()).hexdigest()[:12]

    def agent(self, name: str) -> Agent:
        nobody = Agent(name, (), (), (), ())
        return next((agent for agent in self.agents if agent.name == name), nobody)

    def number_of(self, host_name: str) -> int:
        return self.host_names.index(host_name) if host_name in self.host_names else NOBODY

    @property
    def home(self) -> int:
        """Where red starts, and stays. It launches every action from there."""
        return self.agent("Red").sessions[0].host

    @property
    def servers(self) -> list[Host]:
        """Those with an operational service."""
        return [host for host in self.hosts if host.image.service_pid]

    @cached_property
    def host_names(self) -> tuple[str, ...]:
        return tuple(host.name for host in self.hosts)

    @cached_property
    def outline(self) -> Outline:
        subnets = tuple(subnet.name for subnet in self.subnets)
        places = tuple(host.subnet for host in self.hosts)
        return Outline(self.host_names, subnets, places, self.agent("Blue").actions)
