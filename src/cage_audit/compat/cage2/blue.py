"""What blue's action did to the hosts, and blue's raw observation of a step."""

from typing import Any

from cage_audit.compat.cage2.entries import Entry
from cage_audit.compat.cage2.enums import TrinaryEnum
from cage_audit.compat.cage2.hosts import DECOYS, HANDLER_PORT, Hosts, drawn_ports, running_on
from cage_audit.compat.cage2.state import add_under
from cage_audit.compat.cage2.true_state import distinct_files, file_entry, system_entry
from cage_audit.games.cage2.engine.state import RED_ROW, USER_SHELL, USERS_ROW, World
from cage_audit.games.cage2.engine.tables import PORT_NUMBERS
from cage_audit.games.cage2.spec import NOBODY, Effect, Exploit, Outcome, RedVerb, Verb


def follow_blue(hosts: Hosts, world: World) -> Entry:
    """Return its result. Red may have acted since."""
    verb, at = int(world["verb"]), int(world["target"])
    if at == NOBODY:
        return {"success": TrinaryEnum.UNKNOWN if verb == Verb.SLEEP else TrinaryEnum.TRUE}
    host = hosts.all[at]
    has_failed = verb == Verb.DECOY and int(world["effect"]) != Effect.STARTED_DECOY
    if has_failed or "Blue" not in host.sessions:
        return {"success": TrinaryEnum.FALSE}
    result: Entry = {"success": TrinaryEnum.TRUE}
    if verb == Verb.DECOY:
        pid, program = [each for each in running_on(world, at) if each[1] < USER_SHELL][-1]
        result[host.hostname] = {
            "Processes": [_decoy(hosts.start_decoy(at, pid, program), program)]
        }
    elif verb == Verb.ANALYSE and host.files:
        files = (file_entry(file) for file, *_ in distinct_files(host))
        result[host.hostname] = {
            "Files": [each | {"Density": 0.9, "Signed": False} for each in files]
        }
    elif verb == Verb.RESTORE:
        hosts.restore(at)
    elif verb == Verb.REMOVE and hosts.started[at]:
        running = dict(running_on(world, at))
        for pid in hosts.started[at] - running.keys():
            hosts.kill(at, pid)
        for pid, program in running.items():
            if program < USER_SHELL and pid not in hosts.started[at]:  # a service starts again
                hosts.start_decoy(at, pid, program)
    return result


def _decoy(process: Any, program: int) -> Entry:
    decoy = DECOYS[program]
    entry = {"PID": process.pid, "PPID": 1, "Service Name": decoy.service, "Username": process.user}
    return entry | ({"Properties": ["rfi"]} if decoy.kind == "webserver" else {})


def monitor(hosts: Hosts, world: World, seen: Entry) -> None:
    """Add the step's alerts to blue's result."""
    network = hosts.network
    alerts = [(world["users_alert"], _users_scan), (world["alert"], _reds_events)]
    if network.agents[-1].name == "Green":
        alerts.reverse()
    heard = [(at, events) for alert, events in alerts if (at := int(alert["host"])) != NOBODY]
    if len(heard) > 1:
        clients = [session.host for session in network.agent("Blue").sessions[1:]]
        heard.sort(key=lambda each: clients.index(each[0]))
    for at, events in heard:
        entry = seen.setdefault(network.host_names[at], {})
        entry.setdefault("Processes", []).extend(events(hosts, world, at))
        entry["Interface"] = [{"IP Address": hosts.addresses[at]}]
        entry["System info"] = system_entry(hosts.all[at])


def _event(hosts: Hosts, at: int, local: int, remote: int | None) -> Entry:
    """The users' scans, too, come from red's first host."""
    ports = {"local_port": local} | ({"remote_port": remote} if remote else {})
    ends = {"local_address": hosts.addresses[at], "remote_address": hosts.addresses[hosts.home]}
    return {"Connections": [ports | ends]}


def _users_scan(hosts: Hosts, world: World, at: int) -> list[Entry]:
    drawn = drawn_ports(world, world["users_alert"], USERS_ROW)
    return [_event(hosts, at, *both) for both in zip(hosts.ports_on(at), drawn, strict=True)]


def _reds_events(hosts: Hosts, world: World, at: int) -> list[Entry]:
    red, alert = world["red"], world["alert"]
    drawn, exploit = drawn_ports(world, alert, RED_ROW), int(red["exploit"])
    if int(red["verb"]) == RedVerb.SCAN:
        ports = hosts.ports_let_in(at)
        return [_event(hosts, at, *both) for both in zip(ports, drawn, strict=True)]
    port = PORT_NUMBERS[exploit]
    if exploit == Exploit.SSH_BRUTE_FORCE:
        return [_event(hosts, at, port, remote) for remote in drawn]
    events = [_event(hosts, at, port, drawn[0])]
    if int(red["outcome"]) == Outcome.HIT_DECOY:
        events.append(_event(hosts, at, port, None))
    elif alert["shows_shell"]:
        host = hosts.all[at]
        pid = host.processes[-1].pid
        add_under(hosts.state.sessions["Blue"][0].sus_pids, host.hostname, pid)
        events.append({"PID": pid} | _event(hosts, at, drawn[1], HANDLER_PORT))
    return events
