"""Red's actions and raw observations, worked out from the world that the step left behind."""

from typing import Any

from cage_audit.compat.cage4 import actions
from cage_audit.compat.cage4.names import RED
from cage_audit.compat.cage4.observation import Observation
from cage_audit.compat.cage4.raw.addresses import addresses_of
from cage_audit.compat.cage4.raw.hosts import (
    PROGRAMS,
    Process,
    processes_on,
    red_sessions,
    services_on,
)
from cage_audit.compat.cage4.raw.true_state import process_entry
from cage_audit.compat.enums import OperatingSystemType, TernaryEnum
from cage_audit.compat.guards import Absent
from cage_audit.compat.limits import stop
from cage_audit.games.cage4.engine.actions import SLEEP, TARGETS, VERB_NAMES, Verb
from cage_audit.games.cage4.engine.adversaries import Foothold
from cage_audit.games.cage4.engine.exploits import EXPLOIT_PORT, Exploit
from cage_audit.games.cage4.engine.layout import (
    ATTACKER,
    FIRST_SERVER,
    HOST_NAMES,
    NOBODY,
    SLOTS,
    Subnet,
    subnet_of,
)
from cage_audit.games.cage4.engine.red_actions import SERVER_LINKS
from cage_audit.games.cage4.engine.state import Deed, Program, World

Entry = dict[str, Any]
_EXPLOITS = Deed.BRUTE_FORCE, Deed.INJECTION
_SERVICE_KINDS = ("ssh", "http", "http", "mysql", "smtp")  # by exploit
_HANDLER_PORT, _SSH_PORT = 4444, 22


def deeds_now(world: World, host: int | None, *kinds: Deed, **wanted: int) -> Any:
    """What red did in the last step."""
    deeds = world["history"][: world["history_count"]]
    deeds = deeds[deeds["step"].searchsorted(world["step"] - 1) :]
    for field, value in (wanted if host is None else wanted | {"host": host}).items():
        deeds = deeds[deeds[field] == value]
    return deeds[[kind in kinds for kind in deeds["kind"].tolist()]]


def task_of(world: World, agent: int) -> tuple[actions.Action, int]:
    """The action that is running or has just run, and the steps that it still needs."""
    red, (subnets, addresses) = world["red"][agent], addresses_of(world)
    (verb, target), wait = divmod(int(red["pending"]), TARGETS), int(red["wait"])
    if verb == Verb.SLEEP:
        return actions.Sleep(), wait
    aims: Entry = {}
    if verb == Verb.DISCOVER_REMOTE_SYSTEMS:
        aims["subnet"] = subnets[target]
    elif verb in (Verb.PRIVILEGE_ESCALATE, Verb.DEGRADE_SERVICES, Verb.IMPACT, Verb.WITHDRAW):
        aims["hostname"] = HOST_NAMES[target]
    if verb == Verb.WITHDRAW or not aims:
        aims["ip_address"] = addresses[target]
    task = getattr(actions, VERB_NAMES[verb])(
        session=int(red["acting_id"]), agent=RED[agent], **aims
    )
    if verb == Verb.DISCOVER_DECEPTION and red["worked"]:
        task.target_hostname = HOST_NAMES[target]
    if not wait and isinstance(task, actions.RemoteAction):
        vars(task)["logs"] = Absent("the log of red's action")
    return task, wait


def knowledge_of(world: World, agent: int) -> dict[str, list[Any]]:
    """What its action space has marked as known since the reset."""
    red, (subnets, addresses) = world["red"][agent], addresses_of(world)
    deeds = world["history"][: world["history_count"]]
    shells = deeds[deeds["kind"] < Deed.ESCALATION]
    by_it = (ATTACKER[subnet_of(shells["source"])] == agent) & (shells["kind"] != Deed.PHISHING)
    entered = shells["host"][by_it | (ATTACKER[subnet_of(shells["host"])] == agent)]
    return {
        "subnet": [subnets[subnet] for subnet in red["knows_subnet"].nonzero()[0]],
        "ip_address": [addresses[h] for h in (red["foothold"] != Foothold.UNKNOWN).nonzero()[0]],
        "hostname": [HOST_NAMES[host] for host in entered],
        "server_session": red["known_ids"][: red["known_id_count"]].tolist(),
    }


def parts_of(world: World, agent: int) -> list[Entry]:
    """Its own result, what others handed to it, and its stocktaking. None stands for its action."""
    red = world["red"][agent]
    parts: list[Entry] = []
    if red["wait"] > 0:
        parts.append({"success": TernaryEnum.IN_PROGRESS})
    elif red["executed"] == SLEEP or red["can_run"]:  # or else it was discarded
        parts.append(_Result(world, agent).observe() | {"action": None})
    for deed in deeds_now(world, None, *_EXPLOITS):
        winner = ATTACKER[subnet_of(deed["source"])]
        if winner != agent == ATTACKER[subnet_of(deed["host"])]:
            key = str(addresses_of(world).hosts[deed["host"]])
            parts.append(
                {"success": TernaryEnum.UNKNOWN, key: _Result(world, winner).observe()[key]}
            )
    if red["session_count"]:
        parts.append(
            _stocktaking(world, agent) | {"action": actions.RedSessionCheck(0, RED[agent])}
        )
    return parts or [Observation().data]


def _stocktaking(world: World, agent: int) -> Entry:
    subnets, addresses = addresses_of(world)
    stock: Entry = {"success": TernaryEnum.TRUE}
    for host, session in red_sessions(world, agent):
        empty = {
            "Sessions": [],
            "Interface": [{"ip_address": addresses[host], "Subnet": subnets[subnet_of(host)]}],
            "System info": {"Hostname": HOST_NAMES[host]},
        }
        held = {"session_id": session.ident, "username": session.username}
        held |= {"Type": session.session_type, "agent": session.agent}
        stock.setdefault(HOST_NAMES[host], empty)["Sessions"].append(held)
    return stock


class _Result:
    """Each verb's method adds what it shows."""

    def __init__(self, world: World, agent: int) -> None:
        self._world, self._agent, self._red = world, agent, world["red"][agent]
        self._verb, self._target = divmod(int(self._red["executed"]), TARGETS)
        self._subnets, self._addresses = addresses_of(world)
        self._seen = Observation(None if self._verb == Verb.SLEEP else bool(self._red["worked"]))

    def observe(self) -> Entry:
        is_exploit = self._verb == Verb.EXPLOIT_REMOTE_SERVICE
        if self._red["worked"] or (is_exploit and self._red["exploit"] != NOBODY):
            getattr(self, f"_{Verb(self._verb).name.lower()}")(self._target)
        return self._seen.data

    def _processes(self, host: int) -> list[Process]:
        """As they were when it acted. The host's own agent may have stopped a service since."""
        processes = processes_on(self._world, host)
        if ATTACKER[subnet_of(host)] >= self._agent:
            for deed in deeds_now(self._world, host, Deed.IMPACT):
                processes.insert(1, PROGRAMS[Program.OT_SERVICE]._replace(pid=int(deed["pid"])))
        return processes

    def _discover_remote_systems(self, subnet: int) -> None:
        for host, address in self._addresses.items():
            if subnet_of(host) == subnet and host % SLOTS:
                interface = {"ip_address": address, "Subnet": self._subnets[subnet]}
                self._seen.data[str(address)] = {"Interface": [interface]}

    def _aggressive_service_discovery(self, host: int) -> None:
        address = self._addresses[host]
        for end in (end for process in self._processes(host) for end in process.connections):
            if not end.remote_port:
                self._seen.add_process(
                    str(address), local_port=end.local_port, local_address=address
                )

    _stealth_service_discovery = _aggressive_service_discovery

    def _discover_deception(self, host: int) -> None:
        doubted = self._red["doubted"][: self._red["doubted_count"]].tolist()
        for process in self._processes(host):
            if process.pid in doubted:
                self._seen.add_process(
                    HOST_NAMES[host],
                    pid=process.pid,
                    parent_pid=process.ppid,
                    username=process.user,
                    service_name=process.name,
                    properties=[*process.properties, "decoy"],
                )
                self._seen.add_interface_info(HOST_NAMES[host], ip_address=self._addresses[host])

    def _exploit_remote_service(self, host: int) -> None:
        exploit, address, seen = self._red["exploit"], self._addresses[host], self._seen
        port, key = int(EXPLOIT_PORT[exploit]), str(address)
        ends = (end for process in self._processes(host) for end in process.connections)
        if any(end.local_port == port for end in ends):
            kind: str | None = _SERVICE_KINDS[exploit]
            seen.add_process(
                key, local_address=address, local_port=port, status="open", process_type=kind
            )
        if not self._red["worked"]:
            return
        deeds = deeds_now(self._world, host, *_EXPLOITS)
        deed = deeds[ATTACKER[subnet_of(deeds["source"])] == self._agent][0]
        source, shell_port = self._addresses[deed["source"]], int(deed["port"])
        is_ssh = exploit == Exploit.SSH_BRUTE_FORCE
        shell = self._session(host, int(deed["pid"]))
        seen.add_session_info(key, **shell, username="user" if is_ssh else None)
        near, far = (shell_port, _SSH_PORT) if is_ssh else (_HANDLER_PORT, shell_port)
        kinds = (None, "ssh") if is_ssh else ("reverse_session_handler", "reverse_session")
        ends_of = [(source, near), (address, far)]
        for (local, local_port), (remote, remote_port), kind in zip(
            ends_of, ends_of[::-1], kinds, strict=True
        ):
            ports = {"local_port": local_port, "remote_port": remote_port}
            seen.add_process(
                str(local), local_address=local, remote_address=remote, process_type=kind, **ports
            )
        seen.add_system_info(key, hostname=HOST_NAMES[host], os_type=OperatingSystemType.LINUX)

    def _session(self, host: int, pid: int) -> Entry:
        """An agent that lost session 0 in this step has since given that number to another."""
        owner = ATTACKER[subnet_of(host)]
        session = next(one for _, one in red_sessions(self._world, owner, host) if one.pid == pid)
        former = int(self._world["red"]["former_id"][owner])
        ident = former if session.ident == 0 and former != NOBODY else session.ident
        return {"session_id": ident, "session_type": session.session_type, "agent": RED[owner]}

    def _privilege_escalate(self, host: int) -> None:
        name, world = HOST_NAMES[host], self._world
        if ATTACKER[subnet_of(host)] != self._agent:
            stop("red's view of an escalation on a session that it handed over in the same step")
        if len(deeds := deeds_now(world, host, Deed.ESCALATION)):
            self._seen.add_session_info(
                name, **self._session(host, int(deeds["pid"][0])), username="root"
            )
        else:
            held = red_sessions(world, self._agent, host)
            pid = next(session.pid for _, session in held if session.username == "root")
            self._seen.add_session_info(
                name, **self._session(host, pid), username="root", timeout=0, pid=pid
            )
        red = self._red
        if (
            host % SLOTS == FIRST_SERVER
            and red["acting_id"] in red["sessions"]["id"][: red["session_count"]]
        ):
            for subnet in Subnet:
                if SERVER_LINKS[subnet_of(host), subnet]:
                    server = subnet * SLOTS + FIRST_SERVER
                    self._seen.add_interface_info(
                        HOST_NAMES[server], ip_address=self._addresses[server]
                    )

    def _degrade_services(self, host: int) -> None:
        running = {process.pid: process for process in processes_on(self._world, host)}
        pids = (service.pid for service in services_on(self._world, host) if service.active)
        self._seen.data[HOST_NAMES[host]] = {
            "Processes": [process_entry(running[pid]) for pid in pids]
        }

    def _impact(self, host: int) -> None:
        self._seen.data[HOST_NAMES[host]] = {"Processes": [process_entry(self._processes(host)[1])]}

    def _withdraw(self, host: int) -> None:
        pass
