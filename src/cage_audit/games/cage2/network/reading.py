"""Reading CybORG's scenario format. It passes only what the engine is known to play exactly."""

from collections.abc import Collection
from typing import Any

from cage_audit.games.cage2.network.fields import Field
from cage_audit.games.cage2.network.image_files import ADDRESSES, Images
from cage_audit.games.cage2.network.model import (
    ROOT_USERS,
    SERVICE,
    Agent,
    Firewall,
    Host,
    Image,
    Network,
    Session,
    Sight,
    Subnet,
)
from cage_audit.games.cage2.spec import (
    BLUE_ACTIONS,
    MAX_HOSTS,
    MAX_IMAGE_PIDS,
    MAX_SESSIONS,
    RED_ACTIONS,
)

VALUES = {"None": 0.0, "Low": 0.1, "Medium": 1.0, "High": 10.0}  # what a step costs
_RESERVED = ("success", "Valid", "action", "all")  # CybORG reads these keys as its own
_ALL_PORTS = (range(65536),)
_ACTIONS = {
    "Blue": BLUE_ACTIONS,
    "Green": ("Sleep", "GreenPingSweep", "GreenPortScan", "GreenConnection"),
    "Red": RED_ACTIONS,
}
_TYPES = {
    "Blue": ("SleepAgent", "BlueMonitorAgent", "BlueReactRemoveAgent", "BlueReactRestoreAgent"),
    "Green": ("SleepAgent", "GreenAgent"),
    "Red": ("SleepAgent", "B_lineAgent", "RedMeanderAgent"),
}
_REWARDS = {"Blue": "HybridAvailabilityConfidentiality", "Green": "None", "Red": "HybridImpactPwn"}
_SESSION_TYPES = {
    "Blue": ("VelociraptorServer", "VelociraptorClient"),
    "Green": ("green_session",),
    "Red": ("RedAbstractSession",),
}


def read_network(document: Field, name: str, images: Images) -> Network:
    return _Reader(document, images).network(name)


class _Reader:
    def __init__(self, document: Field, images: Images) -> None:
        self._document, self._images = document, images
        self._top = document.parts(["Agents", "Hosts", "Subnets"])
        self._hosts = _named(self._top["Hosts"], "hosts")
        self._subnets = _named(self._top["Subnets"], "subnets")
        self._numbers = {name: number for number, name in enumerate(self._hosts)}
        self._read_images: dict[str, tuple[Image, Any]] = {}
        self._readers: dict[int, str] = {}  # whose knowledge each entry is, by its identity
        self._session_counts = [0] * len(self._hosts)
        self._types: dict[str, str] = {}
        self._artifacts: list[str] = []

    def network(self, name: str) -> Network:
        lists = {
            key: each.parts(["Hosts", "Size"], ["NACLs"]) for key, each in self._subnets.items()
        }
        members = self._members([each["Hosts"] for each in lists.values()])
        hosts = tuple(self._host(name, members) for name in self._hosts)
        entries = self._top["Agents"].entries()
        self._top["Agents"].parts(["Blue", "Red"], ["Green"])
        if next(iter(entries)) != "Blue":
            raise entries["Blue"].fault("Agents act in the order of the file. Put Blue first.")
        agents = tuple(self._agent(key, entry, hosts) for key, entry in entries.items())
        home = next(agent for agent in agents if agent.name == "Red").sessions[0].host
        origin = list(lists)[hosts[home].subnet]
        subnets = tuple(
            Subnet(
                key,
                inside,
                _bits(parts["Size"], len(inside), len(lists)),
                self._firewall(parts["NACLs"], origin),
            )
            for (key, parts), inside in zip(lists.items(), members, strict=True)
        )
        if sum(len(image.processes) for image, _ in self._read_images.values()) > MAX_IMAGE_PIDS:
            raise self._top["Hosts"].fault(
                f"Its images have over {MAX_IMAGE_PIDS} processes in all."
            )
        own_images = {key: each for key, (_, each) in self._read_images.items() if each}
        return Network(
            hosts,
            subnets,
            agents,
            "NetworkConnections" in self._artifacts,
            self._types.get("Green") == "GreenAgent",
            name,
            self._types,
            {"scenario": self._document.value, "images": own_images},
        )

    def _number(self, entry: Field, name: str | None = None) -> int:
        return self._numbers[entry.check("host", name or entry.text(), self._numbers)]

    def _members(self, lists: list[Field]) -> list[tuple[int, ...]]:
        placed: set[int] = set()
        for listed in lists:
            if not listed.items():
                raise listed.fault("This subnet has no hosts. Add one, or remove the subnet.")
            for entry in listed.items():
                if self._number(entry) in placed:
                    raise entry.fault(f"{entry.text()} is in a subnet already. A host is in one.")
                placed.add(self._number(entry))
        for name, number in self._numbers.items():
            if number not in placed:
                raise self._hosts[name].fault(
                    f"{name} is in no subnet. Add it to a subnet's Hosts."
                )
        return [tuple(map(self._number, listed.items())) for listed in lists]

    def _host(self, name: str, members: list[tuple[int, ...]]) -> Host:
        entry, values = self._hosts[name], ("ConfidentialityValue", "AvailabilityValue")
        parts = entry.parts(["image"], ["AWS_Info", "info", *values])
        if (image := parts["image"].text()) not in self._read_images:
            self._read_images[image] = self._images.read(parts["image"])
        access, impact = (
            VALUES[parts[key].one_of("value", VALUES) if key in entry.value else "Low"]
            for key in values
        )
        subnet = next(at for at, inside in enumerate(members) if self._numbers[name] in inside)
        shows = self._sights(parts["info"], "info", ["Services"])
        return Host(name, subnet, self._read_images[image][0], access, impact, shows)

    def _sights(self, listed: Field, reader: str, more: Collection[str] = ()) -> tuple[Sight, ...]:
        sights = []
        for name, entry in listed.entries().items():
            if not isinstance(entry.value, dict):
                raise entry.fault("Say what is known of it, such as `Interfaces: All`.")
            if self._readers.setdefault(id(entry.value), reader) != reader:
                raise entry.fault(
                    f"This is an alias of an entry under {self._readers[id(entry.value)]}. CybORG "
                    "writes into both, and mixes up their sessions. Write it out in full."
                )
            parts = entry.parts([], ["Interfaces", "System info", "User info", *more])
            shown = {
                key: part.one_of("value", ("All", "IP Address")[: 1 + (key == "Interfaces")])
                for key, part in parts.items()
                if key in entry.value and key != "Services"
            }
            services = (
                [each.one_of("service", [SERVICE]) for each in parts["Services"].items()]
                if more
                else []
            )
            sights.append(
                Sight(
                    self._number(entry, name),
                    "Interfaces" in shown,
                    shown.get("Interfaces") == "All",
                    "System info" in shown,
                    "User info" in shown,
                    bool(services),
                )
            )
        return tuple(sorted(sights))

    def _firewall(self, listed: Field, origin: str) -> Firewall:
        """Only red is ever stopped, and all that it sends comes from `origin`."""
        rules = {}
        for source, entry in listed.entries().items():
            entry.check("subnet", source, [*self._subnets, "all"])
            parts = entry.parts(["in"], ["out"])
            if parts["out"].value is not None:
                parts["out"].one_of("rule", ("all", "None"))
            if isinstance(parts["in"].value, list):
                ports = tuple(map(_port_range, parts["in"].items()))
                rules[source] = Firewall(True, ports, False)
            else:
                is_gated = parts["in"].one_of("rule", ("all", "None")) == "None"
                if is_gated and source == "all" and origin not in listed.value:
                    raise parts["in"].fault(f"CybORG crashes on this. Put it under {origin}.")
                rules[source] = Firewall(True, _ALL_PORTS, is_gated)
        return rules.get(origin, rules.get("all", Firewall(False, (), False)))

    def _agent(self, name: str, entry: Field, hosts: tuple[Host, ...]) -> Agent:
        needed = ["actions", "agent_type", "starting_sessions", "INT", "AllowedSubnets"]
        needed += ["adversary"] * (name == "Blue")
        parts = entry.parts(needed, ["reward_calculator_type", "wrappers"])
        self._types[name] = parts["agent_type"].one_of("agent_type", _TYPES[name])
        reward = parts["reward_calculator_type"]
        reward.check("reward_calculator_type", reward.text_or_none() or "None", [_REWARDS[name]])
        for wrapper in parts["wrappers"].items():
            wrapper.one_of("wrapper", ["None"])
        actions = [each.one_of("action", _ACTIONS[name]) for each in parts["actions"].items()]
        if "Sleep" not in actions:
            raise parts["actions"].fault("Add Sleep. An agent must be able to do nothing.")
        allowed = {each.one_of("subnet", self._subnets) for each in parts["AllowedSubnets"].items()}
        known = parts["INT"].parts(["Hosts"])["Hosts"]
        agent = Agent(
            name,
            tuple(dict.fromkeys(actions)),
            self._sessions(name, parts["starting_sessions"], hosts),
            self._sights(known, name),
            tuple(number for number, subnet in enumerate(self._subnets) if subnet in allowed),
        )
        if name == "Red" and agent.sessions[0].host not in [sight.host for sight in agent.knows]:
            raise known.fault(f"Add {hosts[agent.sessions[0].host].name}, where red starts.")
        if name == "Blue":
            parts["adversary"].one_of("adversary", ["Red"])
            seen = {sight.host for sight in agent.knows if sight.interface and sight.system}
            if unseen := [host.name for at, host in enumerate(hosts) if at not in seen]:
                raise known.fault(
                    f"Add {unseen[0]}, with `Interfaces: All` and `System info: All`."
                )
            if barred := [subnet for subnet in self._subnets if subnet not in allowed]:
                raise parts["AllowedSubnets"].fault(f"Add {barred[0]}. Blue sees every subnet.")
        return agent

    def _sessions(self, agent: str, listed: Field, hosts: tuple[Host, ...]) -> tuple[Session, ...]:
        """CybORG starts those with no parent first."""
        parents: list[dict[str, Field]] = []
        children: list[dict[str, Field]] = []
        for entry in listed.items():
            kind = entry.entries().get("type")
            is_child = bool(kind and kind.one_of("type", _SESSION_TYPES[agent]).endswith("Client"))
            extras = ["artifacts", "num_children_sessions"] * (agent == "Blue" and not is_child)
            parts = entry.parts(
                ["hostname", "type", "username", *["parent"] * is_child], ["name", *extras]
            )
            (children if is_child else parents).append(parts)
        if agent != "Green" and len(parents) != 1:
            raise listed.fault(
                f"{agent} needs just one session of type {_SESSION_TYPES[agent][0]}."
            )
        if agent == "Blue":
            self._check_clients(parents[0], children)
        sessions: list[Session] = []
        for parts in parents + children:
            host, user = self._number(parts["hostname"]), parts["username"].text()
            self._session_counts[host] += 1
            if self._session_counts[host] > MAX_SESSIONS:
                raise parts["hostname"].fault(
                    f"A host starts with at most {MAX_SESSIONS} sessions."
                )
            if agent == "Blue" and any(s.host == host and s.user != user for s in sessions):
                raise parts["username"].fault("Give all of blue's sessions on a host one username.")
            if agent == "Red":
                _check_first_user(parts["username"], hosts[host])
            sessions.append(Session(host, user))
        return tuple(sessions)

    def _check_clients(self, server: dict[str, Field], clients: list[dict[str, Field]]) -> None:
        known = ("NetworkConnections", "ProcessCreation")
        self._artifacts = [each.one_of("artifact", known) for each in server["artifacts"].items()]
        for client in clients:
            name = client["parent"].one_of("parent", [server["name"].text()])
            if client["name"].text_or_none() == name:
                raise client["name"].fault("This is the server's name. Choose another.")


def _check_first_user(user: Field, home: Host) -> None:
    """CybORG charges nothing for the other system's administrator, who is root all the same."""
    if user.text() not in ([home.image.root_user] if home.access_cost else ROOT_USERS):
        raise user.fault(f"Red must start as {home.image.root_user} on {home.name}.")


def _named(listed: Field, kind: str) -> dict[str, Field]:
    entries = listed.entries()
    if not entries:
        raise listed.fault(f"There are no {kind}.")
    for count, (name, entry) in enumerate(entries.items()):
        if count == MAX_HOSTS:
            raise entry.fault(f"There are {len(entries)} {kind}, over the limit of {MAX_HOSTS}.")
        if name in _RESERVED or not (name.isprintable() and 0 < len(name) <= 64):
            raise entry.fault("Choose another name, of up to 64 letters. CybORG reserves a few.")
    return entries


def _bits(size: Field, hosts: int, subnets: int) -> int:
    """CybORG sizes a subnet by its Size alone."""
    bits = max((size.whole(0, ADDRESSES.num_addresses) + 5).bit_length() - 1, 4)
    if hosts > 2**bits - 2:
        least = 2 ** (hosts + 1).bit_length() - 5
        raise size.fault(
            f"CybORG gives this Size {2**bits - 2} addresses, for {hosts} hosts. Write {least}."
        )
    if subnets << bits > ADDRESSES.num_addresses:
        raise size.fault(f"{subnets} subnets of this size do not fit in {ADDRESSES}. Lower it.")
    return bits


def _port_range(rule: Field) -> range:
    ends = rule.parts(["PortRange"], ["Type", "Protocol"])["PortRange"]
    if not isinstance(ends.value, list) or len(ends.value) != 2:
        raise ends.fault("Give the first port and the one after the last, as in [22, 23].")
    return range(*(end.whole(0, 65536) for end in ends.items()))
