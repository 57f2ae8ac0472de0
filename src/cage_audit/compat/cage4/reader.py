"""The questions that the classes ask of a world. The answers are plain, and can cross a socket."""

from copy import copy
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cage_audit.compat.cage4 import red
from cage_audit.compat.cage4.actions import Action, GreenAccessService, GreenLocalWork, Sleep
from cage_audit.compat.cage4.events import CONNECTIONS, PROCESSES, Events, NetworkConnection
from cage_audit.compat.cage4.link import Network
from cage_audit.compat.cage4.names import BLUE, RED
from cage_audit.compat.cage4.raw import hosts
from cage_audit.compat.cage4.raw.addresses import addresses_of
from cage_audit.compat.cage4.raw.blue import observations_of
from cage_audit.compat.cage4.raw.true_state import system_entry, true_state
from cage_audit.compat.enums import DecoyType, TernaryEnum
from cage_audit.compat.guards import Absent, ReadOnlyDict, ReadOnlyList
from cage_audit.games.cage4.engine.actions import Verb, target_of, verb_of
from cage_audit.games.cage4.engine.green import Errand
from cage_audit.games.cage4.engine.layout import HOST_NAMES, NOBODY, SUBNET_NAMES, subnet_of
from cage_audit.games.cage4.engine.mission import Harm
from cage_audit.games.cage4.engine.state import Deed

Facts = dict[str, Any]
_HOSTS = {name: host for host, name in enumerate(HOST_NAMES)}
_CAUSES = {Harm.LOCAL_WORK: "LWF", Harm.ACCESS: "ASF"}
_HANDLER_PORT = 4444
_EVERY_BLUE = dict.fromkeys(range(len(BLUE)))


def _copy_of(worlds: NDArray[np.void]) -> NDArray[np.void]:
    """numpy would copy field by field, which takes far longer."""
    return worlds.view(np.uint8).copy().view(worlds.dtype)


class Reader:
    """Make one just after each reset."""

    def __init__(self, worlds: NDArray[np.void]) -> None:
        self._worlds, self._first = worlds, _copy_of(worlds)
        self._addresses = addresses_of(worlds[0]).hosts

    def read(self, question: str, *arguments: Any) -> Any:
        return getattr(self, f"_{question}")(self._worlds[0], *arguments)

    def frozen(self) -> "Reader":
        frozen = copy(self)
        frozen._worlds = _copy_of(self._worlds)
        return frozen

    def _network(self, world: Any) -> Network:
        subnets, addresses = addresses_of(world)
        return Network(
            dict(zip(SUBNET_NAMES, subnets, strict=True)),
            {HOST_NAMES[host]: address for host, address in addresses.items()},
            tuple(HOST_NAMES[host] for host in world["blue"]["home"]),
        )

    def _true_state(self, world: Any, info: Facts) -> Facts:
        return true_state(world, info)

    def _first_state(self, world: Any, info: Facts) -> Facts:
        return true_state(self._first[0], info)

    def _observations(self, world: Any) -> list[Facts]:
        """Blue's. None holds the place of an agent's action."""
        return list(observations_of(world, _EVERY_BLUE, self._addresses).values())

    def _events(self, world: Any) -> Events:
        addresses = self._addresses
        found: Events = {}
        for host, local, port, remote, remote_port, repeats in _listed(world, "connection"):
            ends = addresses[local], port or None, addresses[remote], remote_port
            made = (NetworkConnection(*ends) for _ in range(repeats))
            found.setdefault((HOST_NAMES[host], CONNECTIONS), []).extend(made)
        for host, port, pid in _listed(world, "alert"):
            event = {"local_address": addresses[host], "local_port": port}
            if pid != NOBODY:
                deed = red.deeds_now(world, host, Deed.BRUTE_FORCE, Deed.INJECTION, pid=pid)[0]
                remote = {"remote_address": addresses[deed["source"]], "remote_port": _HANDLER_PORT}
                event = {
                    "pid": pid,
                    "Connections": [event | {"local_port": int(deed["port"])} | remote],
                }
            found.setdefault((HOST_NAMES[host], PROCESSES), []).append(event)
        return found

    def _harms(self, world: Any) -> list[tuple[str, str]]:
        """Each penalty's subnet and cause, in the order in which CybORG adds them."""
        harmed = world["harmed"]
        places = harmed.nonzero()[0].tolist()
        if not places:
            return []
        done = [
            (h, cause) for h in places for harm, cause in _CAUSES.items() if harmed[h] >> harm & 1
        ]
        reds = zip(world["red"]["executed"].tolist(), world["red"]["session_count"], strict=True)
        done += [(target_of(a), "RIA") for a, held in reds if held and verb_of(a) == Verb.IMPACT]
        return [(SUBNET_NAMES[subnet_of(host)], cause) for host, cause in done]

    def _green_actions(self, world: Any) -> dict[str, Action]:
        addresses, rates = addresses_of(world).hosts, world["rules"]["rates"]
        alarm, phishing = float(rates["false_alarm"]), float(rates["phishing"])
        chosen: dict[str, Action] = {}
        for name, host, errand, server, port in _users(world):
            if errand == Errand.ACCESS_SERVICE:
                visit = chosen[name] = GreenAccessService(name, 0, addresses[host], [], alarm)
                visit.dest_ip, visit.dest_port = addresses[server], port
            elif errand == Errand.LOCAL_WORK:
                chosen[name] = GreenLocalWork(name, 0, addresses[host], alarm, phishing)
            else:
                chosen[name] = Sleep()
        return chosen

    def _green_results(self, world: Any) -> dict[str, Facts]:
        failed = (world["harmed"] & (1 << Harm.LOCAL_WORK | 1 << Harm.ACCESS)).tolist()
        phished = red.deeds_now(world, None, Deed.PHISHING)["host"].tolist()
        results: dict[str, Facts] = {}
        for name, host, errand, _, _ in _users(world):
            outcome = None if errand == Errand.SLEEP else not failed[host]
            results[name] = {"success": TernaryEnum.parse_bool(outcome)}
            if host in phished:
                results[name][HOST_NAMES[host]] = Absent("a phished user's view of red's session")
        return results

    def _red_start(self, world: Any, agent: str) -> str:
        return HOST_NAMES[world["red"]["start"][RED.index(agent)]]

    def _red_task(self, world: Any, agent: str) -> tuple[Action, int]:
        return red.task_of(world, RED.index(agent))

    def _red_parts(self, world: Any, agent: str) -> list[Facts]:
        return red.parts_of(world, RED.index(agent))

    def _red_knowledge(self, world: Any, agent: str) -> dict[str, list[Any]]:
        return red.knowledge_of(world, RED.index(agent))

    def _red_sessions(self, world: Any) -> dict[str, list[Facts]]:
        return {
            name: [_session(*held) for held in hosts.red_sessions(world, agent)]
            for agent, name in enumerate(RED)
        }

    def _red_holders(self, world: Any) -> dict[str, bool]:
        """Whether each has a session."""
        return dict(zip(RED, (world["red"]["session_count"] > 0).tolist(), strict=True))

    def _active_reds(self, world: Any) -> list[str]:
        reds = zip(
            RED, world["red"]["sessions"]["parent"], world["red"]["session_count"], strict=True
        )
        return [name for name, parents, count in reds if NOBODY in parents[:count].tolist()]

    def _settled_sessions(self, world: Any) -> dict[str, list[Facts]]:
        held: dict[str, list[Facts]] = {agent: [] for agent in BLUE}
        for host in addresses_of(world).hosts:
            for session in hosts.sessions_on(self._first[0], host):
                if session.agent not in RED:
                    held.setdefault(session.agent, []).append(_session(host, session))
        return {agent: sorted(own, key=lambda one: one["ident"]) for agent, own in held.items()}

    def _system(self, world: Any, host: str) -> Facts:
        return system_entry(world, _HOSTS[host])

    def _counts(self, world: Any, host: str) -> tuple[int, int]:
        deeds = world["history"][: world["history_count"]]
        impacts = (deeds["host"] == _HOSTS[host]) & (deeds["kind"] == Deed.IMPACT)
        return int(world["hosts"]["restores"][_HOSTS[host]]), int(impacts.sum())

    def _processes(self, world: Any, host: str) -> list[Facts]:
        return [_process(process) for process in hosts.processes_on(world, _HOSTS[host])]

    def _services(self, world: Any, host: str) -> dict[Any, Facts]:
        return {
            one.name: {
                "process": one.pid,
                "active": one.active,
                "_percent_reliable": one.reliability,
            }
            for one in hosts.services_on(world, _HOSTS[host])
        }

    def _files(self, world: Any, host: str) -> list[Facts]:
        return [
            {"name": file.name, "path": file.path, "density": file.density, "signed": False}
            for file in hosts.files_on(world, _HOSTS[host])
        ]


def _listed(world: Any, kind: str) -> list[Any]:
    return world[f"{kind}s"][: world[f"{kind}_count"]].tolist()


def _users(world: Any) -> Any:
    count = world["green_count"]
    parts = (
        world[f"green_{part}"][:count].tolist() for part in ("hosts", "choices", "servers", "ports")
    )
    return zip((f"green_agent_{user}" for user in range(count)), *parts, strict=True)


def _session(host: int, session: hosts.Session) -> Facts:
    return session._asdict() | {"hostname": HOST_NAMES[host]}


def _process(process: hosts.Process) -> Facts:
    facts = process._asdict()
    ports = [end.local_port for end in process.connections if not end.remote_port]
    listeners = [{"local_address": "0.0.0.0", "local_port": port} for port in ports]
    return facts | {
        "program": None,
        "properties": ReadOnlyList(process.properties),
        "decoy_type": DecoyType.EXPLOIT if facts.pop("is_decoy") else DecoyType.NONE,
        "connections": ReadOnlyList(
            NetworkConnection(**end._asdict()).held() for end in process.connections
        ),
        "open_ports": ReadOnlyList(map(ReadOnlyDict, listeners)) or None,
    }
