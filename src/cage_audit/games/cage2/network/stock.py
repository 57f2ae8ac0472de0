"""The challenge's network, and how a short description of one is put in CybORG's format."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

from cage_audit.games.cage2.spec import BLUE_ACTIONS

Document = dict[str, Any]
_BLUE = tuple(name for name in BLUE_ACTIONS if name != "Misinform")
_BLUE_OF_1B = ("Sleep", "Monitor", "Analyse", "Remove", "Misinform", "Restore")
_SEARCHES = ("Sleep", "DiscoverRemoteSystems", "DiscoverNetworkServices", "ExploitRemoteService")
_RED = (
    *(*_SEARCHES, "BlueKeep", "EternalBlue", "FTPDirectoryTraversal", "HarakaRCE", "HTTPRFI"),
    *("HTTPSRFI", "SQLInjection", "PrivilegeEscalate", "Impact", "SSHBruteForce"),
)
_RED_OF_1B = (*_SEARCHES, "PrivilegeEscalate", "Impact")


class Machine(NamedTuple):
    image: str
    leads_to: tuple[str, ...] = ()  # root here shows red these hosts' addresses
    confidentiality: str | None = None  # CybORG's default is Low
    availability: str | None = None


def scenario_of(
    machines: Mapping[str, Machine],
    subnets: Mapping[str, Sequence[str]],
    blue_actions: Sequence[str] = _BLUE,
    red_actions: Sequence[str] = _RED,
) -> Document:
    """A network of the challenge's kind. `subnets` go from red's side inward.

    Blue's server is on Defender, red starts on User0, and Operational is shut to User.
    """
    everyone = [name for hosts in subnets.values() for name in hosts]

    def agent(known: Sequence[str], parts: Sequence[str], **facts: Any) -> Document:
        sights = {
            name: dict.fromkeys(("Interfaces", "System info", *parts), "All") for name in known
        }
        common = {"AllowedSubnets": list(subnets), "INT": {"Hosts": sights}}
        return common | facts | {"wrappers": []}

    def client(name: str) -> Document:
        user = "SYSTEM" if machines[name].image == "Internal" else "ubuntu"
        return _session(name, f"Velo{name}", "VelociraptorClient", user, parent="VeloServer")

    server = {"artifacts": ["NetworkConnections", "ProcessCreation"]} | _session(
        "Defender", "VeloServer", "VelociraptorServer", "ubuntu", num_children_sessions=2
    )
    desktops = [name for name in everyone if name.startswith(("User", "Op_Host"))]
    blue = agent(
        list(machines),
        ["User info"],
        adversary="Red",
        **_conduct(blue_actions, "HybridAvailabilityConfidentiality"),
        starting_sessions=[*map(client, everyone), server],
    )
    green = agent(
        list(machines),
        ["User info"],
        **_conduct(("Sleep", "GreenPingSweep", "GreenPortScan", "GreenConnection"), "None"),
        starting_sessions=[
            _session(name, "GreenSession", "green_session", "GreenAgent") for name in desktops
        ],
    )
    red = agent(
        ["User0"],
        [],
        **_conduct(red_actions, "HybridImpactPwn"),
        starting_sessions=[_session("User0", "RedPhish", "RedAbstractSession", "SYSTEM")],
    )
    return {
        "Agents": {"Blue": blue, "Green": green, "Red": red},
        "Hosts": {name: _host(name, machine) for name, machine in machines.items()},
        "Subnets": {name: _subnet(name, subnets[name]) for name in sorted(subnets)},
    }


def _conduct(actions: Sequence[str], reward: str) -> Document:
    return {"actions": list(actions), "agent_type": "SleepAgent", "reward_calculator_type": reward}


def _session(host: str, name: str, kind: str, user: str, **more: Any) -> Document:
    return {"hostname": host, "name": name, **more, "type": kind, "username": user}


def _host(name: str, machine: Machine) -> Document:
    own = {"Interfaces": "All"} | (
        {"Services": ["OTService"]} if machine.image == "OP_Server" else {}
    )
    shown = {name: own} | {other: {"Interfaces": "IP Address"} for other in machine.leads_to}
    facts: Document = {
        "AWS_Info": [],
        "image": machine.image,
        "info": None if name == "Defender" else dict(sorted(shown.items())),
        "ConfidentialityValue": machine.confidentiality,
        "AvailabilityValue": machine.availability,
    }
    return {key: value for key, value in facts.items() if value is not None}


def _subnet(name: str, hosts: Sequence[str]) -> Document:
    rules = {"User": {"in": "None", "out": "all"}} if name == "Operational" else {}
    rules["all"] = {"in": "all", "out": "all"}
    return {"Hosts": list(hosts), "NACLs": rules, "Size": len(set(hosts) - {"Defender"})}


_MACHINES = {
    "Defender": Machine("Velociraptor_Server"),
    "Enterprise0": Machine("Gateway", (), "Medium", "Medium"),
    "Enterprise1": Machine("Internal", (), "Medium", "Medium"),
    "Enterprise2": Machine("Internal", ("Op_Server0",), "Medium", "Medium"),
    **{f"Op_Host{number}": Machine("Gateway") for number in range(3)},
    "Op_Server0": Machine("OP_Server", (), "Medium", "High"),
    "User0": Machine("windows_user_host1", (), "None", "None"),
    "User1": Machine("windows_user_host1", ("Enterprise1",), None, "None"),
    "User2": Machine("windows_user_host2", ("Enterprise1",), None, "None"),
    "User3": Machine("linux_user_host1", ("Enterprise0",), None, "None"),
    "User4": Machine("linux_user_host2", ("Enterprise0",), None, "None"),
}
_SUBNETS = {
    "User": [f"User{number}" for number in range(5)],
    "Enterprise": ["Enterprise0", "Enterprise1", "Enterprise2", "Defender"],
    "Operational": ["Op_Server0", "Op_Host0", "Op_Host1", "Op_Host2"],
}
SCENARIOS: dict[str, Callable[[], Document]] = {
    "Scenario2": partial(scenario_of, _MACHINES, _SUBNETS),
    "Scenario1b": partial(scenario_of, _MACHINES, _SUBNETS, _BLUE_OF_1B, _RED_OF_1B),  # CAGE 1's
}
