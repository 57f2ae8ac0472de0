"""The ceiling: the best defender that we could write with the whole truth, red's plans included.

It reads no random stream. It is the best that we know of, and no proven bound.
"""

from numpy.typing import NDArray

from cage_audit.defenders.cage4.base import Defender
from cage_audit.games.cage4.engine.actions import SLEEP, Verb, action_of, target_of, verb_of
from cage_audit.games.cage4.engine.adversaries import Foothold
from cage_audit.games.cage4.engine.hosts import listener_on
from cage_audit.games.cage4.engine.layout import (
    ATTACKER,
    BLUE_AGENTS,
    FIRST_SERVER,
    NOBODY,
    SLOTS,
    defender_of,
    is_server,
    subnet_of,
)
from cage_audit.games.cage4.engine.sessions import acting_session, sessions_of
from cage_audit.games.cage4.engine.state import Access, Red, World
from cage_audit.games.cage4.evidence import END_HOST, FIRST_HOST, is_owned
from cage_audit.games.cage4.sight import Sight
from cage_audit.games.policy import Decision
from cage_audit.jit import compiled, kernel

DECOY_PORTS = (25, 80, 443)
USERS_TO_STRAND = (4, 5, 99)  # by phase, for a Restore that nothing else calls for


class Ceiling(Defender):
    def decide(self, sight: Sight) -> Decision:
        _act(sight.worlds, sight.waits, sight.durations[Verb.REMOVE], self.decision.actions)
        return self.decision


@kernel
def _act(worlds: NDArray, waits: NDArray, removal: int, actions: NDArray) -> None:
    for episode in range(len(worlds)):
        for agent in range(BLUE_AGENTS):
            is_free = waits[episode, agent] == 0
            actions[episode, agent] = _choose(worlds[episode], agent, removal) if is_free else SLEEP


@compiled
def _choose(world: World, agent: int, removal: int) -> int:
    red = world.red[ATTACKER[subnet_of(FIRST_HOST[agent])]]
    for session in sessions_of(red):
        if _is_lost(world, red, session.host):
            return action_of(Verb.RESTORE.value, session.host)
    # A Remove that is started during an exploit lands before red can escalate.
    for attacker in world.red:
        target = _exploit_under_way(attacker)
        if target != NOBODY and defender_of(target) == agent and attacker.wait < removal:
            return action_of(Verb.REMOVE.value, target)
    for session in sessions_of(red):
        if _is_suspect(world, session.host, session.pid):
            return action_of(Verb.REMOVE.value, session.host)
    if _exploit_under_way(red) == NOBODY:
        for index, session in enumerate(sessions_of(red)):
            if _users_stranded(red, index) >= USERS_TO_STRAND[world.phase]:
                return action_of(Verb.RESTORE.value, session.host)
    return _deploy_decoy(world, agent, red)


@compiled
def _is_suspect(world: World, host: int, pid: int) -> bool:
    """Whether Remove would kill it."""
    for suspect in world.suspects[: world.suspect_count]:
        if suspect.host == host and suspect.pid == pid:
            return True
    return False


@compiled
def _is_lost(world: World, red: Red, host: int) -> bool:
    """Red is root, or knows that it is in, through a shell that Remove would spare."""
    if Foothold.U <= red.foothold[host] <= Foothold.RD:
        for session in sessions_of(red):
            if session.host == host and not _is_suspect(world, host, session.pid):
                return True
    return world.access[host] == Access.ROOT


@compiled
def _exploit_under_way(red: Red) -> int:
    """Its target, if it can work."""
    if red.wait == 0 or verb_of(red.pending) != Verb.EXPLOIT_REMOTE_SERVICE:
        return NOBODY
    acting, target = acting_session(red), target_of(red.pending)
    return target if acting != NOBODY and red.scans[acting].ports[target] else NOBODY


@compiled
def _users_stranded(red: Red, index: int) -> int:
    """The users' hosts that red has done scanning, and that only this session can exploit."""
    count = 0
    for host in red.targets[: red.target_count]:
        if Foothold.S <= red.foothold[host] <= Foothold.SD and not is_server(host):
            scanners = 0
            for scan in red.scans[: red.session_count]:
                scanners += scan.ports[host] != 0
            count += scanners == 1 and red.scans[index].ports[host] != 0
    return count


@compiled
def _deploy_decoy(world: World, agent: int, red: Red) -> int:
    """On a host that red has yet to scan: a subnet's first server, or else the barest."""
    chosen, most = NOBODY, 0
    for host in range(FIRST_HOST[agent], END_HOST[agent]):
        if is_owned(world, host) and not Foothold.S <= red.foothold[host] <= Foothold.SD:
            closed = 0
            for port in DECOY_PORTS:
                closed += listener_on(world, host, port) == NOBODY
            need = closed * (len(DECOY_PORTS) + 1 if host % SLOTS == FIRST_SERVER else 1)
            if need > most:
                chosen, most = host, need
    return SLEEP if chosen == NOBODY else action_of(Verb.DEPLOY_DECOY.value, chosen)
