"""What red's action did to the hosts, and red's raw observation of it. Also the users'."""

from typing import Any

from cage_audit.compat.cage2 import enums
from cage_audit.compat.cage2.entries import Entry
from cage_audit.compat.cage2.enums import TrinaryEnum
from cage_audit.compat.cage2.hosts import HANDLER_PORT, Hosts, drawn_ports, running_on
from cage_audit.compat.cage2.state import add, new_process, process_type, put
from cage_audit.compat.cage2.true_state import keep_addresses, session_entry, true_state
from cage_audit.compat.guards import ReadOnlyDict, ReadOnlyList
from cage_audit.games.cage2.engine.state import RED_ROW, ROOT_SHELL, World
from cage_audit.games.cage2.engine.tables import PORT_NUMBERS, SERVICES
from cage_audit.games.cage2.network.model import ROOT_USERS, SERVICE
from cage_audit.games.cage2.spec import Exploit, Outcome, RedVerb


def follow_red(hosts: Hosts, world: World) -> Entry:
    red = world["red"]
    verb, target, outcome = int(red["verb"]), int(red["target"]), int(red["outcome"])
    if verb == RedVerb.SLEEP:
        return {"success": TrinaryEnum.UNKNOWN}
    if outcome == Outcome.BLOCKED and verb == RedVerb.SCAN:
        return {"success": TrinaryEnum.TRUE}
    if outcome == Outcome.WORKED:
        return {"success": TrinaryEnum.TRUE} | _FOLLOWERS[verb](hosts, world, target)
    seen = {"success": TrinaryEnum.FALSE}
    if verb == RedVerb.EXPLOIT and world["alert"]["drawn"]:  # a service or a decoy answered
        address, exploit = hosts.addresses[target], int(red["exploit"])
        if exploit != Exploit.SSH_BRUTE_FORCE:
            seen["1"] = {"Interface": [{"IP Address": address}]}
        _show_service(seen, address, exploit)
    return seen


def _show(seen: Entry, connection: Entry, kind: str | None = None) -> Entry:
    """Add a process, under its local address. Return that host's entry."""
    address = connection["local_address"]
    entry = seen.setdefault(str(address), {"Processes": [], "Interface": [{"IP Address": address}]})
    typed = {"Process Type": process_type(kind)} if kind else {}
    entry["Processes"].append({"Connections": [connection], **typed})
    return entry


def _show_service(seen: Entry, address: Any, exploit: int) -> None:
    port, status = PORT_NUMBERS[exploit], enums.ProcessState.OPEN
    _show(seen, {"local_port": port, "local_address": address, "Status": status}, SERVICES[exploit])


def scan_result(address: Any, ports: list[int]) -> Entry:
    found = [{"Connections": [{"local_port": port, "local_address": address}]} for port in ports]
    entry = {"Processes": found, "Interface": [{"IP Address": address}]}
    return {str(address): entry} if ports else {}


def _sweep(hosts: Hosts, world: World, subnet: int) -> Entry:
    cidr = hosts.subnets[subnet]
    addresses = (hosts.addresses[host] for host in hosts.network.subnets[subnet].hosts)
    seen = {str(each): {"Interface": [{"IP Address": each, "Subnet": cidr}]} for each in addresses}
    return seen if subnet in hosts.network.agent("Red").subnets else {}


def _scan(hosts: Hosts, world: World, at: int) -> Entry:
    address, ports, known = hosts.addresses[at], hosts.ports_let_in(at), hosts.reds_base.ports
    kept = () if "stale-ports" in hosts.fixed else known.get(address, ())
    put(known, address, ReadOnlyList([*kept, *ports]))
    return scan_result(address, ports)


def _ends(local: Any, local_port: int, remote: Any, remote_port: int) -> Entry:
    ports = {"local_port": local_port, "remote_port": remote_port}
    return ports | {"local_address": local, "remote_address": remote}


def _kept(ends: Entry, protocol: str, order: tuple[str, ...]) -> Entry:
    """A connection, as its process holds it."""
    first = {"local_port": ends["local_port"], "Application Protocol": protocol}
    return ReadOnlyDict(first | {key: ends[key] for key in order})


def _exploit(hosts: Hosts, world: World, at: int) -> Entry:
    host, exploit = hosts.all[at], int(world["red"]["exploit"])
    address, origin = hosts.addresses[at], hosts.addresses[hosts.home]
    port, kind = PORT_NUMBERS[exploit], process_type(SERVICES[exploit])
    service = next(
        process
        for process in host.processes
        if process.process_type is kind and port in [c["local_port"] for c in process.connections]
    )
    pid, drawn = running_on(world, at)[-1][0], drawn_ports(world, world["alert"], RED_ROW)[-1]
    is_login = exploit == Exploit.SSH_BRUTE_FORCE
    here, there = (port, drawn) if is_login else (drawn, HANDLER_PORT)
    inner, outer = _ends(address, here, origin, there), _ends(origin, there, address, here)
    seen: Entry = {}
    if is_login:
        user = next(user for user in host.users if user.bruteforceable)
        shell = new_process("sshd", pid, user.username, ppid=service.pid, path=service.path)
        session = hosts.start_shell(at, shell, "ssh")
        _show_service(seen, address, exploit)
        _show(seen, outer)
        entry = _show(seen, inner, "ssh")
        entry["Sessions"] = [_named(session)]
        account = {"Username": user.username, "UID": user.uid, "Password": user.password}
        entry["User Info"] = [{key: each for key, each in account.items() if each is not None}]
    else:
        file = hosts.write_file(at, "cmd", service.user)
        shell = new_process(file.name, pid, service.user, ppid=1, path=file.path)
        session = hosts.start_shell(at, shell, "red_reverse_shell")
        _show(seen, outer, "reverse_session_handler")
        entry = _show(seen, inner, "reverse_session")
        entry["Sessions"] = [{"ID": session.ident, "Type": session.session_type, "Agent": "Red"}]
        _show_service(seen, address, exploit)
    entry["System info"] = {"Hostname": host.hostname, "OSType": host.os_type}
    remote = "remote_address", "remote_port"
    add(shell.connections, _kept(inner, "tcp", (*remote, "local_address")))
    handler = hosts.all[hosts.home].get_process(hosts.reds_base.pid)
    add(handler.connections, _kept(outer, "ssh" if is_login else "tcp", ("local_address", *remote)))
    if not world["red"]["is_direct"]:
        put(hosts.reds_base.operating_system, host.hostname, host.os_type)
    return seen


def _named(session: Any) -> Entry:
    whose = {"Username": session.username, "ID": session.ident}
    return whose | {"Type": session.session_type, "Agent": "Red"}


def _escalate(hosts: Hosts, world: World, at: int) -> Entry:
    host, sessions = hosts.all[at], hosts.sessions_on(at, "Red")
    if root := next((each for each in sessions if each.username in ROOT_USERS), None):
        process = {"PID": root.pid, "Username": root.username}
        own = {"Sessions": [session_entry(root)], "Processes": [process]}
    else:
        pid = next(pid for pid, program in running_on(world, at) if program == ROOT_SHELL)
        root, user = next(each for each in sessions if each.pid == pid), hosts.root_user(at)
        vars(root)["username"] = vars(host.get_process(pid))["user"] = user
        hosts.write_file(at, "escalate", user)
        hosts.note_access(at)
        own = {"Sessions": [_named(root)]}
    seen = {host.hostname: own}
    for name, found in list(true_state(hosts.state, host.info).items())[1:]:
        for key in filter(found.__contains__, ("Processes", "Interface", "System info")):
            entry = seen.setdefault(name, {})
            entry[key] = _joined(entry[key], *found[key]) if key in entry else found[key]
        if "Processes" in found:
            vars(hosts.reds_base)["ot_service"] = SERVICE
    return keep_addresses(seen, hosts.addresses, hosts.subnets_of("Red"))


def _joined(shells: list[Entry], service: Entry) -> list[Entry]:
    """A shell may have the pid of a service that is down."""
    (shell,) = shells
    return [shell | service] if shell["PID"] == service.get("PID") else [shell, service]


def _impact(hosts: Hosts, world: World, at: int) -> Entry:
    service = hosts.all[at].services[SERVICE]
    put(service, "active", False)
    if world["hosts"][at]["is_down"] and at not in hosts.down:
        hosts.kill(at, hosts.network.hosts[at].image.service_pid or 0)
        hosts.down |= {at}
    return {}


_FOLLOWERS: dict[int, Any] = {
    RedVerb.SWEEP: _sweep,
    RedVerb.SCAN: _scan,
    RedVerb.EXPLOIT: _exploit,
    RedVerb.ESCALATE: _escalate,
    RedVerb.IMPACT: _impact,
}
