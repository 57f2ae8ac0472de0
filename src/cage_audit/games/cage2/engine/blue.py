"""Blue's actions. Each takes one step, and runs before red's."""

import numpy as np

from cage_audit.games.cage2.engine.hosts import (
    access_on,
    boot,
    find_process,
    kill,
    open_ports,
    set_access,
    spawn,
)
from cage_audit.games.cage2.engine.state import (
    DECOY_OF,
    MUTE_SMSS,
    MUTE_SVCHOST,
    ROOT_SHELL,
    USER_SHELL,
    Rules,
    World,
    has,
)
from cage_audit.games.cage2.engine.tables import Port
from cage_audit.games.cage2.spec import NOBODY, Access, Decoy, Effect, Verb
from cage_audit.jit import compiled, inlined
from cage_audit.jit.mersenne import below

_DECOYS = {  # the port that each needs free, and whether it runs on Linux and on Windows
    Decoy.APACHE: (Port.HTTP, True, True),
    Decoy.FEMITTER: (Port.FTP, False, True),
    Decoy.HARAKA: (Port.SMTP, True, False),
    Decoy.SMSS: (Port.NETBIOS, False, True),
    Decoy.SSHD: (Port.SSH, True, True),
    Decoy.SVCHOST: (Port.RDP, False, True),
    Decoy.TOMCAT: (Port.HTTPS, True, True),
    Decoy.VSFTPD: (Port.FTP, True, False),
}
PORT_OF = np.array([_DECOYS[decoy][0] for decoy in DECOY_OF])
RUNS_ON = np.array([runs for _, *runs in _DECOYS.values()]).T  # [is Windows, decoy]
_MISINFORMATION = np.array([Decoy.SSHD, Decoy.APACHE, MUTE_SMSS, Decoy.TOMCAT, MUTE_SVCHOST])


@inlined
def run_blue_action(world: World, rules: Rules, action: int) -> int:
    """Return its effect. Monitor does what Sleep does, since blue monitors after every step."""
    meaning = rules.actions[action]
    verb, host = meaning.verb, meaning.host
    world.action, world.verb, world.target = action, verb, host
    if host == NOBODY or rules.hosts[host].blue_sessions == 0:
        return Effect.NOTHING.value
    below(world.stream, rules.hosts[host].blue_sessions)  # which of them acts
    if verb == Verb.ANALYSE:
        return Effect.FOUND_MALWARE.value if world.hosts[host].has_malware else Effect.NOTHING.value
    if verb == Verb.REMOVE:
        return remove(world, rules, host)
    if verb == Verb.RESTORE:
        return restore(world, rules, host)
    if meaning.decoy == NOBODY:
        return misinform(world, rules, host)
    return start_decoy(world, rules, host, meaning.decoy)


@compiled
def restore(world: World, rules: Rules, host: int) -> int:
    """Close red's shells, and wipe decoys and files."""
    before = world.access[host]
    boot(world, rules, host)
    world.hosts[host].was_restored = True
    return Effect.EVICTED.value if world.access[host] < before else Effect.NOTHING.value


@compiled
def remove(world: World, rules: Rules, host: int) -> int:
    """Kill whatever now holds a pid that was ever reported on the host, unless it runs as root."""
    closed = False
    for suspect in world.suspects[: world.suspect_count]:
        index = find_process(world, host, suspect.pid) if suspect.host == host else NOBODY
        if index != NOBODY and not _runs_as_root(
            world, rules, host, world.processes[index].program
        ):
            program = world.processes[index].program
            kill(world, index)
            if program == USER_SHELL:
                closed = True
            else:
                _decoy_was_killed(world, rules, host, program, suspect.pid)
    if not closed:
        return Effect.NOTHING.value
    set_access(world, rules, host, access_on(world, rules, host))
    return (
        Effect.EVICTED.value if world.access[host] == Access.NONE else Effect.CLOSED_A_SHELL.value
    )


@inlined
def _runs_as_root(world: World, rules: Rules, host: int, program: int) -> bool:
    if program >= USER_SHELL:
        return program == ROOT_SHELL
    return rules.hosts[host].blue_is_root or program == Decoy.FEMITTER


@compiled
def _decoy_was_killed(world: World, rules: Rules, host: int, program: int, pid: int) -> None:
    """It had drawn the pid of an old shell. If it is a registered service, it starts again."""
    if world.hosts[host].service_pids[DECOY_OF[program]] == pid:
        spawn(world, rules, host, program)
        return
    world.hosts[host].decoy_ports = 0
    for process in world.processes[: world.process_count]:
        if process.host == host and process.program < USER_SHELL:
            world.hosts[host].decoy_ports |= 1 << port_of(world, rules, process.program)


@compiled
def start_decoy(world: World, rules: Rules, host: int, decoy: int) -> int:
    fits = RUNS_ON[int(rules.hosts[host].is_windows), decoy]
    if not fits or has(open_ports(world, rules, host), PORT_OF[decoy]):
        return Effect.NOTHING.value
    below(world.stream, 1)  # CybORG chooses among the one decoy that was asked for
    return _start(world, rules, host, decoy)


@compiled
def misinform(world: World, rules: Rules, host: int) -> int:
    """Start any of five decoys whose port is free, whatever the host's system."""
    count = 0
    for program in _MISINFORMATION:
        if not has(open_ports(world, rules, host), PORT_OF[program]):
            world.pool[count], count = program, count + 1
    if count == 0:
        return Effect.NOTHING.value
    return _start(world, rules, host, world.pool[below(world.stream, count)])


@inlined
def _start(world: World, rules: Rules, host: int, program: int) -> int:
    pid, state = spawn(world, rules, host, program), world.hosts[host]
    state.decoy_ports |= 1 << port_of(world, rules, program)
    if state.service_pids[DECOY_OF[program]] == 0:
        state.service_pids[DECOY_OF[program]] = pid
    return Effect.STARTED_DECOY.value


@inlined
def port_of(world: World, rules: Rules, decoy: int) -> int:
    return Port.HTTP.value if decoy == Decoy.VSFTPD and rules.vsftpd_port else PORT_OF[decoy]
