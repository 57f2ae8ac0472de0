"""CybORG's state, to read. `Hosts` keeps these objects in step with the engine's world."""

from functools import cache, cached_property, lru_cache
from ipaddress import IPv4Address, IPv4Network
from typing import Any

import yaml

from cage_audit.compat.cage2 import enums
from cage_audit.compat.cage2.true_state import Observation, holding, true_state
from cage_audit.compat.guards import Part, ReadOnlyList, frozen, make
from cage_audit.games.cage2.network import Network, model
from cage_audit.games.cage2.network.stock_images import IMAGES

_NOT_TEXT = {
    *("Size", "PortRange", "num_children_sessions", "local_port"),
    *("PID", "PPID", "GID", "UID", "active", "Bruteforceable"),
}
_parsed = cache(yaml.safe_load)


class _Part(Part):
    def __setstate__(self, facts: dict[str, Any]) -> None:
        """Copying made its tables plain. Those of a copied simulator must be read-only too."""
        vars(self).update({name: frozen(value) for name, value in facts.items()})


class Session(_Part):
    timeout, active, is_escalate_sandbox = 0, True, False

    def get_state(self) -> dict[str, Any]:
        own = vars(self)
        first = {"username": own["username"], "session_id": own["ident"], "timeout": 0}
        return first | {name: own[name] for name in ("pid", "session_type", "agent")}


class RedAbstractSession(Session):
    pass


class VelociraptorServer(Session):
    pass


class Process(_Part):
    program = None

    def __str__(self) -> str:
        return "{name}: {pid} <- {ppid}".format(**vars(self))


class User(_Part):
    def __str__(self) -> str:
        return vars(self)["username"]


class LocalGroup(_Part):
    pass


class File(_Part):
    density, signed = 0.9, False


class Interface(_Part):
    pass


class Subnet(_Part):
    def contains_ip_address(self, ip_address: IPv4Address) -> bool:
        return ip_address in vars(self)["cidr"]

    def __str__(self) -> str:
        return str(vars(self)["cidr"])


class Host(_Part):
    kernel, respond_to_ping = None, True

    def get_process(self, pid: int) -> Process | None:
        return next((each for each in vars(self)["processes"] if each.pid == pid), None)

    def get_user(self, username: str) -> User | None:
        return next((each for each in vars(self)["users"] if each.username == username), None)

    def __str__(self) -> str:
        return vars(self)["hostname"]


class State(_Part):
    step = 0  # CybORG never counts it

    def get_true_state(self, info: Any) -> Observation:
        return holding(true_state(self, info))

    def get_subnet_containing_ip_address(self, ip_address: IPv4Address) -> Subnet:
        for subnet in vars(self)["subnets"].values():
            if subnet.contains_ip_address(ip_address):
                return subnet
        raise ValueError(f"No Subnet contains the ip address {ip_address}")


class ScenarioAgent(_Part):
    pass


def _typed(value: Any, key: str = "") -> Any:
    """We read every word of a file as text, where CybORG has numbers and flags."""
    if isinstance(value, dict):
        return {name: _typed(each, name) for name, each in value.items()}
    if isinstance(value, list):
        return [_typed(each, key) for each in value]
    return _parsed(value) if key in _NOT_TEXT and isinstance(value, str) else value


class Scenario(_Part):
    _network: Network

    hosts = property(lambda self: list(self._network.host_names))
    subnets = property(lambda self: [subnet.name for subnet in self._network.subnets])
    agents = property(lambda self: [agent.name for agent in self._network.agents])

    @cached_property
    def _scenario(self) -> Any:
        """The file, with each image written out, and each agent's own sessions known to it."""
        document, images = (self._network.documents[key] for key in ("scenario", "images"))

        def written_out(host: dict[str, Any]) -> dict[str, Any]:
            image = images.get(host["image"]) or IMAGES[host["image"]]()
            return {key: each for key, each in host.items() if key != "image"} | image["Test_Host"]

        def knowing(name: str, agent: dict[str, Any]) -> dict[str, Any]:
            known = agent["INT"]["Hosts"].items()
            return agent | {"INT": {"Hosts": {at: each | {"Sessions": name} for at, each in known}}}

        hosts = {name: written_out(host) for name, host in document["Hosts"].items()}
        agents = {name: knowing(name, agent) for name, agent in document["Agents"].items()}
        return frozen(_typed(document | {"Hosts": hosts, "Agents": agents}))

    def get_host(self, hostname: str) -> Any:
        return self._scenario["Hosts"][hostname]

    def get_subnet_hosts(self, subnetname: str) -> list[str]:
        return self._scenario["Subnets"][subnetname]["Hosts"]

    def get_subnet_size(self, subnetname: str) -> int:
        return self._scenario["Subnets"][subnetname]["Size"]

    def get_subnet_nacls(self, subnetname: str) -> Any:
        return self._scenario["Subnets"][subnetname].get("NACLs", {})

    def get_host_subnet_names(self, hostname: str) -> list[str]:
        return [name for name in self.subnets if hostname in self.get_subnet_hosts(name)]

    def get_agent_info(self, agent_name: str) -> ScenarioAgent:
        facts = self._scenario["Agents"][agent_name]
        keys = ("agent_type", "actions", "reward_calculator_type", "adversary")
        return make(
            ScenarioAgent,
            name=agent_name,
            osint=facts["INT"],
            allowed_subnets=facts["AllowedSubnets"],
            **{key: facts.get(key) for key in keys},
        )


@lru_cache(maxsize=16)
def scenario_of(network: Network, _identity: int) -> Any:
    """Equal networks may come from files that differ in what only this shows."""
    return make(Scenario, _network=network)


LOOPBACK = make(
    Interface, name="lo", ip_address=IPv4Address("127.0.0.1"), subnet=IPv4Network("127.0.0.0/8")
)
process_type = cache(enums.ProcessType.parse_string)


def new_process(name: str, pid: int, user: str, kind: str | None = None, **more: Any) -> Any:
    facts = {"ppid": None, "path": None, "version": None, "decoy_type": enums.DecoyType.NONE}
    facts |= {"connections": ReadOnlyList(), "process_type": process_type(kind or name)} | more
    return make(Process, name=name, pid=pid, user=user, **facts)


def listening(*listeners: model.Listener) -> list[dict[str, Any]]:
    """CybORG misspells the key of an image's protocols, so it knows none."""
    unknown = {"transport_protocol": enums.TransportProtocol.UNKNOWN}
    ends = ({"local_port": port, "local_address": IPv4Address(at)} for at, port in listeners)
    return frozen([end | unknown for end in ends])


def image_process(process: model.Process, version: Any) -> Process:
    pid, parent, name, user, path, kind = process[:6]
    connections = listening(*process.listeners)
    return new_process(
        name, pid, user, kind, ppid=parent, path=path, version=version, connections=connections
    )


@cache
def lasting_facts(image: model.Image) -> dict[str, Any]:
    """Those of a host that nothing changes."""
    return {
        "os_type": enums.OperatingSystemType["WINDOWS" if image.is_windows else "LINUX"],
        "distribution": enums.OperatingSystemDistribution.parse_string(image.distribution),
        "version": enums.OperatingSystemVersion.parse_string(image.version),
        "patches": ReadOnlyList(map(enums.OperatingSystemPatch.parse_string, image.patches)),
        "architecture": image.architecture,
        "users": ReadOnlyList(map(_user, image.users)),
    }


def _user(user: model.User) -> User:
    return make(
        User,
        username=user.name,
        uid=_typed(user.uid, "UID"),
        password=user.password,
        bruteforceable=user.is_guessable,
        groups=ReadOnlyList(make(LocalGroup, name=name, ident=gid) for name, gid in user.groups),
    )


# How we change a table that a program may not.
put, drop, add, discard = dict.__setitem__, dict.pop, list.append, list.remove


def add_under(table: dict[Any, Any], key: Any, value: Any) -> None:
    add(dict.setdefault(table, key, ReadOnlyList()), value)
