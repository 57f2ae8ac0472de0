"""All that never changes in a simulation, as one `RULES` record. No network needs a compile."""

from collections.abc import Collection, Iterable
from enum import IntEnum
from functools import lru_cache

import numpy as np

from cage_audit.games.cage2.network.model import ROOT_USERS, Host, Image, Network, Process, Sight
from cage_audit.games.cage2.spec import (
    BLUE_ACTIONS,
    EXPLOITS,
    FAULTS,
    MAX_HOSTS,
    MAX_IMAGE_PIDS,
    MAX_SESSIONS,
    NOBODY,
    RED_ACTIONS,
    UNITS,
    Access,
    Exploit,
)
from cage_audit.jit.records import record


class Port(IntEnum):
    """The ports that red attacks share their numbers with its exploits."""

    NETBIOS = 0
    RDP = 1
    HTTP = 2
    HTTPS = 3
    SSH = 4
    MYSQL = 5
    SMTP = 6
    FTP = 7
    EPHEMERAL = 8  # a reverse shell's
    OTHER = 9  # and up: a host's other ports, which are only ever counted to three


PORT_NUMBERS = (139, 3389, 80, 443, 22, 3390, 25, 21)  # by exploit
SERVICES = ("smb", "rdp", "webserver", "webserver", "ssh", "mysql", "smtp", "femitter")
NO_SERVICE = -1
# GreenAgent scans these, whatever the network.
USERS_TARGETS = (*(f"User{n}" for n in range(5)), *(f"Enterprise{n}" for n in range(3)))

KNOWLEDGE = record(("addresses", "i8"), ("subnets", "i8"), ("names", "i8"))  # sets
ACTION = record(("verb", "i1"), ("decoy", "i1"), ("host", "i1"))
HOST_RULES = record(
    ("access_cost", "i8"),  # in `UNITS`
    ("impact_cost", "i8"),
    ("stray_address", "i4"),  # that its image names, or NOBODY
    ("ports", "u2"),  # that its image listens on
    ("ports_let_in", "u2"),  # from red, by its subnet's firewall
    ("highest_pid", "u2"),
    ("listeners", "u1"),
    ("listeners_let_in", "u1"),
    ("subnet", "i1"),
    ("blue_sessions", "i1"),
    ("is_gated", "?"),
    ("is_watched", "?"),  # blue hears of its connections
    ("is_windows", "?"),
    ("blue_is_root", "?"),
    ("gateway", "i1"),  # where B-line goes next, if it comes in by this host
    ("inner", "i1"),  # and where after that
    ("yields", "i1", EXPLOITS),  # the access that each gives, or NO_SERVICE
    ("shows", KNOWLEDGE),  # to root
    ("shows_service", "?"),
    ("service_pid", "u2"),  # of the operational service, or 0
    ("first_pid", "u2"),  # in `image_pids`
    ("pid_count", "u2"),
)
SUBNET_RULES = record(
    ("hosts", "i8"),
    ("first", "u1"),  # in `members`
    ("count", "u1"),
    ("bits", "u1"),
    ("answers", "?"),
    ("is_gated", "?"),
)
RULES = record(
    ("restore_cost", "i8"),
    ("detection_rate", "f8"),
    ("best_exploit_rate", "f8"),
    ("gate_openers", "i8"),  # a shell on any of these hosts opens the gated subnets
    ("switch_after", "i2"),
    ("action_count", "i2"),
    ("red_actions", "u2"),  # a set, in the order of `RED_ACTIONS`
    ("host_count", "i1"),
    ("subnet_count", "i1"),
    ("home", "i1"),
    ("server", "i1"),  # Op_Server0, which both scripts are after
    ("first_script", "i1"),
    ("second_script", "i1"),
    ("users_awake", "?"),
    ("users_act_last", "?"),
    *((fault.replace("-", "_"), "?") for fault in FAULTS),  # true if it is kept
    ("actions", ACTION, len(BLUE_ACTIONS) * MAX_HOSTS),  # blue's
    ("hosts", HOST_RULES, MAX_HOSTS),
    ("first_knowledge", KNOWLEDGE),
    ("operational", "i8"),  # the hosts that Meander takes to be so, by their names
    ("enterprise", "i8"),
    ("users_targets", "i1", len(USERS_TARGETS)),  # NOBODY where the scan is not valid
    ("user0", "i1"),  # B-line comes in by its subnet
    ("widest_bits", "u1"),
    ("session_count", "i2"),
    ("subnets", SUBNET_RULES, MAX_HOSTS),
    ("sweep_order", "i1", MAX_HOSTS),
    ("members", "i1", MAX_HOSTS),
    ("session_hosts", "i1", MAX_HOSTS * MAX_SESSIONS),
    ("image_pids", "u2", MAX_IMAGE_PIDS),
)


def set_of(members: Iterable[int]) -> int:
    """As a signed word, in which member 63 is the sign."""
    return (sum(1 << member for member in set(members)) + 2**63) % 2**64 - 2**63


@lru_cache(maxsize=64)
def network_rules(network: Network, fixed: frozenset[str] = frozenset()) -> np.void:
    """The part that a network decides, with the faults in `fixed` mended. Do not write to it."""
    rules = np.zeros(1, RULES)[0]
    for fault in FAULTS:
        rules[fault.replace("-", "_")] = fault not in fixed
    _fill_hosts(rules, network, fixed)
    _fill_subnets(rules, network)
    _fill_agents(rules, network)
    return rules


def _put(field: np.ndarray, values: Collection[object]) -> None:
    field[: len(values)] = values


def _named(network: Network, part: str) -> int:
    return set_of(number for number, name in enumerate(network.host_names) if part in name)


def _fill_hosts(rules: np.void, network: Network, fixed: frozenset[str]) -> None:
    blue, firsts = network.agent("Blue").sessions, {}
    pids: list[int] = []
    for number, host in enumerate(network.hosts):
        facts, image = rules["hosts"][number], host.image
        if image not in firsts:
            firsts[image] = len(pids)
            pids += [process.pid for process in image.processes]
        facts["first_pid"], facts["pid_count"] = firsts[image], len(image.processes)
        facts["highest_pid"] = max((process.pid for process in image.processes), default=0)
        facts["service_pid"], facts["is_windows"] = image.service_pid or 0, image.is_windows
        facts["access_cost"], facts["subnet"] = round(host.access_cost * UNITS), host.subnet
        users = [session.user for session in blue if session.host == number]
        facts["blue_sessions"], facts["blue_is_root"] = (
            len(users),
            any(u in ROOT_USERS for u in users),
        )
        facts["is_watched"] = network.reports_connections and number in [s.host for s in blue[1:]]
        facts["shows"] = _knowledge(network, host.shows)
        facts["shows_service"] = any(shows_service(network, sight) for sight in host.shows)
        _fill_ports(facts, network, host, [mended(each, fixed) for each in image.processes])
        facts["impact_cost"] = round(host.impact_cost * UNITS)
        stray = image.stray_address
        facts["stray_address"] = NOBODY if stray is None else stray
    _put(rules["image_pids"], pids)
    rules["host_count"], rules["gate_openers"] = len(network.hosts), _named(network, "Enterprise")
    rules["operational"], rules["enterprise"] = _named(network, "Op"), _named(network, "Ent")
    rules["server"], rules["user0"] = network.number_of("Op_Server0"), network.number_of("User0")


def mended(process: Process, fixed: frozenset[str]) -> Process:
    if "untyped-smb" in fixed and process.serves == "smss.exe":
        return process._replace(kind="smb")
    if "mysql-port" in fixed and process.serves == "mysql":
        moved = (
            each._replace(port=3390) if each.port == 3389 else each for each in process.listeners
        )
        return process._replace(listeners=tuple(moved))
    return process


def _fill_ports(facts: np.void, network: Network, host: Host, processes: list[Process]) -> None:
    firewall = network.subnets[host.subnet].firewall
    ports = [listener.port for process in processes for listener in process.listeners]
    let_in = {
        port for port in (*ports, *PORT_NUMBERS) if any(port in span for span in firewall.ports)
    }
    others = sorted(set(ports) - set(PORT_NUMBERS), key=lambda port: port not in let_in)
    bits = dict(zip(PORT_NUMBERS, Exploit, strict=True))
    bits |= {port: Port.OTHER + at for at, port in enumerate(others[:3])}  # type: ignore[misc]
    facts["ports"] = set_of(bits[port] for port in ports if port in bits)
    facts["ports_let_in"] = set_of(bits[port] for port in let_in if port in bits)
    facts["listeners"], facts["listeners_let_in"] = len(ports), sum(p in let_in for p in ports)
    facts["is_gated"] = firewall.is_gated
    facts["yields"] = [_yield_of(host.image, processes, exploit) for exploit in Exploit]


def _yield_of(image: Image, processes: list[Process], exploit: Exploit) -> int:
    for process in processes:
        listens = any(each.port == PORT_NUMBERS[exploit] for each in process.listeners)
        if listens and process.serves == SERVICES[exploit]:
            user: str | None = process.user
            if exploit == Exploit.SSH_BRUTE_FORCE:
                user = next((each.name for each in image.users if each.is_guessable), None)
            elif exploit == Exploit.ETERNAL_BLUE:
                is_patched = "ms17-010" in map(str.lower, image.patches)
                user = user if image.is_windows and not is_patched else None
            elif process.serves == "webserver" and not process.has_rfi:
                user = None
            return Access.ROOT if user in ROOT_USERS else Access.USER if user else Access.NONE
    return NO_SERVICE


def shows_address(network: Network, sight: Sight) -> bool:
    """To red. A whole interface is hidden if its subnet is not among red's."""
    is_allowed = network.hosts[sight.host].subnet in network.agent("Red").subnets
    return sight.address and (is_allowed or not sight.interface)


def shows_service(network: Network, sight: Sight) -> bool:
    return sight.service and network.hosts[sight.host].image.service_pid is not None


def _knowledge(network: Network, sights: tuple[Sight, ...]) -> tuple[int, int, int]:
    located = [sight for sight in sights if shows_address(network, sight)]
    return (
        set_of(sight.host for sight in located),
        set_of(network.hosts[sight.host].subnet for sight in located if sight.interface),
        set_of(sight.host for sight in sights if sight.system),
    )


def _fill_subnets(rules: np.void, network: Network) -> None:
    members: list[int] = []
    for number, (_, hosts, bits, firewall) in enumerate(network.subnets):
        facts = set_of(hosts), len(members), len(hosts), bits, firewall.answers, firewall.is_gated
        rules["subnets"][number] = facts
        members += hosts
    _put(rules["members"], members)
    _put(rules["sweep_order"], list(dict.fromkeys(host.subnet for host in network.hosts)))
    rules["subnet_count"] = len(network.subnets)
    rules["widest_bits"] = max(subnet.bits for subnet in network.subnets)


def _fill_agents(rules: np.void, network: Network) -> None:
    green, red = network.agent("Green"), network.agent("Red")
    sessions = [session.host for agent in network.agents for session in agent.sessions]
    _put(rules["session_hosts"], sessions)
    rules["session_count"], rules["action_count"] = len(sessions), len(network.outline.actions)

    _put(rules["actions"], [(*BLUE_ACTIONS[name], host) for name, host in network.outline.actions])

    rules["home"], rules["first_knowledge"] = network.home, _knowledge(network, red.knows)
    rules["red_actions"] = set_of(list(RED_ACTIONS).index(name) for name in red.actions)

    has_session = any(s.host == first.host for s in green.knows for first in green.sessions[:1])
    can_scan = has_session and "GreenPortScan" in green.actions
    known = {network.host_names[s.host] for s in green.knows if s.system and can_scan}
    rules["users_targets"] = [network.number_of(n) if n in known else NOBODY for n in USERS_TARGETS]
    rules["users_act_last"] = network.agents[-1].name == "Green"
