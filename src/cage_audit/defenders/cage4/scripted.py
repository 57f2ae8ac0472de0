"""The paper's hand-written defenders: RT, which is told the truth, and R2, R2d and R4tn."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cage_audit.defenders.cage4.base import Defender
from cage_audit.defenders.cage4.set_order import union_order
from cage_audit.games.cage4.engine.actions import SLEEP, Fate, Verb, action_of, verb_of
from cage_audit.games.cage4.engine.layout import (
    BLUE_AGENTS,
    HOSTS,
    NOBODY,
    SORTED_SLOTS,
    is_server,
    router_of,
    subnet_of,
    zones_of,
)
from cage_audit.games.cage4.engine.mission import PENALTY, Harm
from cage_audit.games.cage4.engine.state import Access, World
from cage_audit.games.cage4.evidence import (
    END_HOST,
    FIRST_HOST,
    arrival,
    host_of,
    is_confirmed,
    is_owned,
    raises_alert,
)
from cage_audit.games.cage4.sight import Sight
from cage_audit.games.policy import Decision
from cage_audit.jit import compiled, inlined, kernel
from cage_audit.jit.records import Record, record

RESTORE_WINDOW, ANALYSE_WINDOW = 30, 10
ALERTS_TO_RESTORE = 2
SERVER_VALUE = 2
ZONE_VALUE = PENALTY[:, :, : Harm.FAILED_IMPACT].sum(axis=2)  # [phase, subnet]
_LONG_AGO = -(2**30)


class Playbook(NamedTuple):
    knows_truth: bool = False
    decoys_per_server: int = 0
    decoys_per_user: int = 0


PLAYBOOKS = {
    "rt": Playbook(knows_truth=True),
    "r2": Playbook(),
    "r2d": Playbook(decoys_per_server=1),
    "r4tn": Playbook(decoys_per_server=3, decoys_per_user=3),
}

_FILE = record(  # what an agent holds on one host
    ("alerts", "i8"),  # since its last Restore
    ("decoys", "i8"),  # booked, whether or not they ever ran
    # Steps.
    ("last_alert", "i8"),
    ("restored", "i8"),
    ("analysed", "i8"),
    # Arrivals, or 0 for none.
    ("first_alert", "i8"),
    ("confirmed", "i8"),
    ("is_most_urgent", "?"),
)
_DESK = record(("files", _FILE, HOSTS), ("echo", "i8"), ("is_tied", "?"))


class Scripted(Defender):
    """It remembers even a dropped action as done, unless it reads the busy flag."""

    def __init__(self, name: str) -> None:
        self._playbook = PLAYBOOKS[name]

    def start(self, sight: Sight) -> None:
        super().start(sight)
        self._desks = np.zeros((len(sight), BLUE_AGENTS), _DESK)
        self._desks["files"]["restored"] = self._desks["files"]["analysed"] = _LONG_AGO

    def decide(self, sight: Sight) -> Decision:
        desks, actions = self._desks, self.decision.actions
        _act(sight.worlds, desks, sight.waits, sight.fates, sight.access, *self._playbook, actions)
        for episode, agent in np.argwhere(desks["is_tied"]):
            host = _break_tie(desks["files"][episode, agent], int(sight.worlds["step"][0]))
            actions[episode, agent] = action_of(Verb.RESTORE, host)
        return self.decision


def _break_tie(files: NDArray[np.void], step: int) -> int:
    """The paper's script joins the confirmed hosts and the alerted ones as two sets of names."""

    def by_arrival(chosen: NDArray[np.bool_], field: str) -> list[int]:
        hosts = np.flatnonzero(chosen & (step - files["restored"] > RESTORE_WINDOW))
        return hosts[np.argsort(files[field][hosts])].tolist()

    confirmed = by_arrival(files["confirmed"] > 0, "confirmed")
    alerted = by_arrival(files["alerts"] >= ALERTS_TO_RESTORE, "first_alert")
    return next(host for host in union_order(confirmed, alerted) if files["is_most_urgent"][host])


@kernel
def _act(
    worlds: NDArray,
    desks: NDArray,
    waits: NDArray,
    fates: NDArray,
    access: NDArray,
    knows_truth: bool,
    decoys_per_server: int,
    decoys_per_user: int,
    actions: NDArray,
) -> None:
    for episode in range(len(worlds)):
        for agent in range(BLUE_AGENTS):
            world, desk = worlds[episode], desks[episode, agent]
            blue, desk.is_tied = world.blue[agent], False
            if fates[episode, agent] != Fate.DROPPED:
                _book(desk, blue.sent, world.step - 1)
            _read_observation(world, agent, desk)
            if waits[episode, agent] > 0:
                action = SLEEP
            elif knows_truth:
                action = _restore_compromised(world, access[episode], agent, desk)
            else:
                action = _restore_suspect(world, agent, desk)
                if action == SLEEP:
                    action = _analyse(world, agent, desk)
                if action == SLEEP:
                    action = _deploy_decoy(world, agent, desk, decoys_per_server, decoys_per_user)
            actions[episode, agent] = action


@compiled
def _book(desk: Record, sent: int, step: int) -> None:
    """Note the action that was finally sent, be it the supervisor's."""
    desk.echo = host_of(sent)
    if desk.echo == NOBODY:
        return
    file = desk.files[desk.echo]
    if verb_of(sent) == Verb.RESTORE:
        file.restored = step
        file.alerts = file.confirmed = file.decoys = 0
    elif verb_of(sent) == Verb.ANALYSE:
        file.analysed = step
    elif verb_of(sent) == Verb.DEPLOY_DECOY:
        file.decoys += 1


@compiled
def _read_observation(world: World, agent: int, desk: Record) -> None:
    for host in range(FIRST_HOST[agent], END_HOST[agent]):
        if is_owned(world, host) and raises_alert(world, host, desk.echo):
            file = desk.files[host]
            if file.alerts == 0:
                file.first_alert = arrival(world, agent, host)
            if file.confirmed == 0 and is_confirmed(world, host):
                file.confirmed = arrival(world, agent, host)
            file.alerts, file.last_alert = file.alerts + 1, world.step


@inlined
def _is_eligible(world: World, file: Record) -> bool:
    return world.step - file.restored > RESTORE_WINDOW


@inlined
def _aim(verb: int, host: int) -> int:
    return SLEEP if host == NOBODY else action_of(verb, host)


@compiled
def _restore_compromised(world: World, access: NDArray, agent: int, desk: Record) -> int:
    for host in range(FIRST_HOST[agent], END_HOST[agent]):
        compromised = is_owned(world, host) and access[host] != Access.NONE
        if compromised and _is_eligible(world, desk.files[host]):
            return action_of(Verb.RESTORE.value, host)
    return SLEEP


@inlined
def _urgency(world: World, host: int, file: Record) -> tuple[bool, float, int, int]:
    value = ZONE_VALUE[world.phase, subnet_of(host)] * (SERVER_VALUE if is_server(host) else 1)
    return file.confirmed > 0, value / (1 + file.decoys), file.alerts, file.last_alert


@compiled
def _restore_suspect(world: World, agent: int, desk: Record) -> int:
    files, best = desk.files, NOBODY
    for host in range(FIRST_HOST[agent], END_HOST[agent]):
        file = files[host]
        suspect = file.confirmed > 0 or file.alerts >= ALERTS_TO_RESTORE
        file.is_most_urgent = suspect and _is_eligible(world, file)
        if file.is_most_urgent and (
            best == NOBODY or _urgency(world, host, file) > _urgency(world, best, files[best])
        ):
            best = host
    for host in range(FIRST_HOST[agent], END_HOST[agent]):
        file = files[host]
        if file.is_most_urgent and host != best:
            file.is_most_urgent = _urgency(world, host, file) == _urgency(world, best, files[best])
            desk.is_tied |= file.is_most_urgent
    return _aim(Verb.RESTORE.value, best)


@compiled
def _analyse(world: World, agent: int, desk: Record) -> int:
    """Look at the latest host to raise its only alert, unless the last look may have caused it."""
    best, latest = NOBODY, (0, 0)
    for host in range(FIRST_HOST[agent], END_HOST[agent]):
        file = desk.files[host]
        due = world.step - file.analysed > ANALYSE_WINDOW and file.last_alert > file.analysed + 1
        recency = (file.last_alert, -file.first_alert)
        if file.alerts == 1 and due and _is_eligible(world, file) and recency > latest:
            best, latest = host, recency
    return _aim(Verb.ANALYSE.value, best)


@compiled
def _deploy_decoy(world: World, agent: int, desk: Record, per_server: int, per_user: int) -> int:
    """On the host with the fewest, servers first, then by name."""
    best, least = NOBODY, (0, False)
    for zone in zones_of(agent):
        for slot in SORTED_SLOTS:
            host = router_of(zone) + slot
            decoys = desk.files[host].decoys
            has_room = decoys < (per_server if is_server(host) else per_user)
            load = (decoys, not is_server(host))
            if world.exists[host] and has_room and (best == NOBODY or load < least):
                best, least = host, load
    return _aim(Verb.DEPLOY_DECOY.value, best)
