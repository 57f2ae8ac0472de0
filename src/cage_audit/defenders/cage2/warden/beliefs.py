"""What Warden makes of CAGE 2's raw alerts, and the moves that it chooses among.

The users only sleep, so every connection is red's, and their number tells what red did. The 52
bits lose that: they show a scan, a foiled exploit and an unreported shell alike. Both attackers
escalate straight after an exploit, so Warden knows what red holds with no Analyse.
"""

from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from cage_audit.games.cage2.engine.blue import RUNS_ON
from cage_audit.games.cage2.engine.exploits import PASSWORD_GUESSES
from cage_audit.games.cage2.engine.state import has
from cage_audit.games.cage2.engine.tables import Port, network_rules
from cage_audit.games.cage2.network import stock_network
from cage_audit.games.cage2.spec import (
    DEFENDER,
    ENTERPRISE,
    EXPLOITS,
    FIRST_DECOY,
    FIRST_REMOVE,
    FIRST_RESTORE,
    HOST_OF,
    HOSTS,
    LENGTHS,
    NOBODY,
    SLEEP,
    SUBNET_OF,
    SUBNETS,
    USER,
    USER0,
    VERB_OF,
    Access,
    Decoy,
    Verb,
)
from cage_audit.jit import compiled, inlined, kernel
from cage_audit.jit.records import Record, record


class Event(IntEnum):
    SILENCE = 0  # a sweep, an escalation, an impact, or an exploit that found no service
    SCAN = 1
    FOILED = 2
    REMOVABLE_SHELL = 3
    LASTING_SHELL = 4  # it is root, or its process was not reported


_HOSTS = network_rules(stock_network())["hosts"][:HOSTS]
FITS, OPEN_PORTS = RUNS_ON[_HOSTS["is_windows"] * 1], _HOSTS["ports"].tolist()
YIELDS = _HOSTS["yields"].copy()
# vsftpd is left out, since it takes Apache's port. No exploit ever works on Defender.
_PORT_OF = {
    Decoy.APACHE: Port.HTTP,
    Decoy.FEMITTER: Port.FTP,
    Decoy.HARAKA: Port.SMTP,
    Decoy.SMSS: Port.NETBIOS,
    Decoy.SSHD: Port.SSH,
    Decoy.SVCHOST: Port.RDP,
    Decoy.TOMCAT: Port.HTTPS,
}
_DECOYS = np.array(  # action, host and port
    [
        (FIRST_DECOY + decoy * HOSTS + host, host, port)
        for host in range(HOSTS)
        for decoy, port in _PORT_OF.items()
        if host != DEFENDER and FITS[host, decoy] and not has(OPEN_PORTS[host], port)
    ]
)
# Moves: Sleep, Remove of the newest shell, a Restore for each host, and each useful decoy.
_REMOVE, _FIRST_RESTORE, _FIRST_DECOY = 1, 2, 2 + HOSTS
_ACTION_OF = np.array([SLEEP, FIRST_REMOVE, *FIRST_RESTORE + np.arange(HOSTS), *_DECOYS[:, 0]])
MOVES = len(_ACTION_OF)

# Warden is not told an episode's length. It knows the steps on which the score's episodes end.
_STEPS = np.arange(max(LENGTHS))
_LEFT = np.array([min(end for end in LENGTHS if end > step) for step in _STEPS]) - _STEPS
_CLOCK = np.hstack(
    [_STEPS[:, None] >= [1, 2, 3, *range(10, 100, 10)], _LEFT[:, None] <= [1, 2, 3, 5, 8, 12]]
).astype(np.int8)
_MIDGAME = 60  # what the clock shows once the longest of those has ended

_SEEN = record(  # the network's input
    ("clock", "i1", _CLOCK.shape[1]),
    ("is_leaderboard", "i1"),
    ("meanders", "i1"),  # it has scanned twice running, which B-line never does
    ("silence", "i1"),  # steps, up to 3
    ("event", "i1", len(Event)),
    ("last_alert", "i1", len(Event)),
    ("last_host", "i1", HOSTS),
    ("scanned", "i1", HOSTS),
    ("has_shell", "i1", HOSTS),
    ("has_root", "i1", HOSTS),
    ("counted_on", "i1", HOSTS),  # Meander takes it for its own, and so leaves it alone
    ("was_restored", "i1", HOSTS),
    ("deployed", "i1", len(_DECOYS)),
    ("known", "i1", len(_DECOYS)),  # red saw the decoy's port open
)
FEATURES = _SEEN.itemsize
_MEMORY = record(
    ("step", "i8"),
    ("action", "i8"),
    ("host", "i8"),  # of the last alert
    ("swept", "u1", SUBNETS),
    ("is_sweep_due", "?"),
)


class Beliefs:
    """Of a batch of episodes. Call `actions` and `observe` in turn."""

    def __init__(self, episodes: int, revision: str) -> None:
        self._seen, self._memories = np.zeros(episodes, _SEEN), np.zeros(episodes, _MEMORY)
        self._seen["is_leaderboard"] = revision == "leaderboard"
        self._memories["swept"][:, USER] = True
        self.features = self._seen.view(np.int8).reshape(episodes, FEATURES)
        self.masks = np.zeros((episodes, MOVES), bool)
        self.masks[:, 0] = self.masks[:, _FIRST_DECOY:] = True

    def actions(self, moves: NDArray[np.int64]) -> NDArray[np.int64]:
        self._memories["action"] = _ACTION_OF[moves] + (moves == _REMOVE) * self._memories["host"]
        return self._memories["action"].copy()

    def observe(self, alerts: NDArray[np.void]) -> None:
        _observe(self._seen, self._memories, alerts, self.masks)


@kernel
def _observe(all_seen: NDArray, memories: NDArray, alerts: NDArray, masks: NDArray) -> None:
    for episode in range(len(memories)):
        seen, memory, mask = all_seen[episode], memories[episode], masks[episode]
        _take_own_action(seen, memory.action)
        _take_alert(seen, memory, alerts[episode])
        memory.step += 1
        for mark, is_past in enumerate(_CLOCK[memory.step if memory.step < 100 else _MIDGAME]):
            seen.clock[mark] = is_past
        mask[_REMOVE] = seen.event[Event.REMOVABLE_SHELL.value]
        for host in range(HOSTS):
            mask[_FIRST_RESTORE + host] = seen.has_shell[host] and host != USER0
        for decoy in range(len(_DECOYS)):
            mask[_FIRST_DECOY + decoy] = not seen.deployed[decoy]


@compiled
def _take_own_action(seen: Record, action: int) -> None:
    verb, host = VERB_OF[action], HOST_OF[action]
    if verb == Verb.REMOVE:
        seen.has_shell[host] = 0
    elif verb == Verb.RESTORE:
        seen.has_shell[host] = seen.has_root[host] = 0
        seen.was_restored[host] = 1
    for decoy in range(len(_DECOYS)):
        if _DECOYS[decoy, 0] == action:
            seen.deployed[decoy] = 1
        elif verb == Verb.RESTORE and _DECOYS[decoy, 1] == host:
            seen.deployed[decoy] = 0


@compiled
def _take_alert(seen: Record, memory: Record, alert: Record) -> None:
    event = _event_of(seen, alert)
    if event == Event.SCAN:
        seen.meanders |= seen.event[event]
        seen.scanned[alert.host] = 1
        for decoy in range(len(_DECOYS)):
            if _DECOYS[decoy, 1] == alert.host:
                is_stale = seen.known[decoy] and seen.is_leaderboard
                seen.known[decoy] = has(alert.ports, _DECOYS[decoy, 2]) or is_stale != 0
    elif event >= Event.REMOVABLE_SHELL:
        seen.has_shell[alert.host] = 1
        seen.has_root[alert.host] |= YIELDS[alert.host, _exploit_of(alert)] == Access.ROOT
    elif event == Event.FOILED:
        _lose_heart(seen)
    else:
        _take_silence(seen, memory)

    seen.event[:] = 0
    seen.event[event] = 1
    seen.silence = min(seen.silence + 1, 3) if event == Event.SILENCE else 0
    if event != Event.SILENCE:
        seen.last_alert[:] = 0
        seen.last_host[:] = 0
        seen.last_alert[event] = seen.last_host[alert.host] = 1
        memory.host = alert.host


@compiled
def _event_of(seen: Record, alert: Record) -> int:
    if alert.host == NOBODY:
        return Event.SILENCE.value
    exploit = _exploit_of(alert)
    if alert.shows_shell:
        is_root = seen.has_root[alert.host] or YIELDS[alert.host, exploit] == Access.ROOT
        return Event.LASTING_SHELL.value if is_root else Event.REMOVABLE_SHELL.value
    if alert.ports != 1 << exploit or (exploit == Port.SSH and alert.connections == 1):
        return Event.SCAN.value
    is_patched = exploit == Port.SMTP and seen.is_leaderboard and seen.was_restored[alert.host]
    if is_patched or alert.connections == 2 or alert.connections == PASSWORD_GUESSES:
        return Event.FOILED.value
    return Event.LASTING_SHELL.value


@inlined
def _exploit_of(alert: Record) -> int:
    """By the first port, which shares its number."""
    for exploit in range(EXPLOITS):
        if has(alert.ports, exploit):
            return exploit
    return 0


@compiled
def _take_silence(seen: Record, memory: Record) -> None:
    """An escalation follows an exploit, and a sweep follows the first one in a subnet."""
    host = memory.host
    if seen.event[Event.REMOVABLE_SHELL.value] or seen.event[Event.LASTING_SHELL.value]:
        seen.has_root[host] = seen.counted_on[host] = seen.has_shell[host]
        memory.is_sweep_due = seen.has_shell[host] != 0 and not memory.swept[SUBNET_OF[host]]
        memory.swept[SUBNET_OF[host]] |= memory.is_sweep_due
    elif memory.is_sweep_due:
        memory.is_sweep_due = False
    else:
        _lose_heart(seen)


@compiled
def _lose_heart(seen: Record) -> None:
    """After a failed exploit, Meander supposes that it has lost the deepest subnet that it held."""
    deepest = ENTERPRISE
    for host in range(HOSTS):
        if seen.counted_on[host] and SUBNET_OF[host] != USER:
            deepest = SUBNET_OF[host]
    for host in range(HOSTS):
        if SUBNET_OF[host] == deepest:
            seen.counted_on[host] = 0
