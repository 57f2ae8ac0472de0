"""Analyst, a short fair defender. It is the manual's example of a good one."""

import numpy as np
from numpy.typing import NDArray

from cage_audit.defenders.cage4.base import Defender
from cage_audit.games.cage4.engine.actions import SLEEP, Verb, action_of
from cage_audit.games.cage4.engine.layout import BLUE_AGENTS, HOSTS
from cage_audit.games.cage4.engine.state import SAW_PROCESS, SAW_ROOT_FILE, World
from cage_audit.games.cage4.evidence import END_HOST, FIRST_HOST, is_owned
from cage_audit.games.cage4.sight import Sight
from cage_audit.games.policy import Decision
from cage_audit.jit import compiled, kernel
from cage_audit.jit.records import Record, record

# What a host needs, from the least urgent to the most. Then its verb, and what it needs next.
PATROL, DECOY, CHECK, REMOVE, RESTORE = range(5)
_VERB = np.array([Verb.ANALYSE, Verb.DEPLOY_DECOY, Verb.ANALYSE, Verb.REMOVE, Verb.RESTORE])
_NEXT = np.array([PATROL, PATROL, PATROL, CHECK, DECOY])
_DESK = record(("needs", "i8", HOSTS), ("visited", "i8", HOSTS), ("free_at", "i8"))


class Analyst(Defender):
    def start(self, sight: Sight) -> None:
        super().start(sight)
        self._desks = np.zeros((len(sight), BLUE_AGENTS), _DESK)
        self._desks["needs"] = DECOY

    def decide(self, sight: Sight) -> Decision:
        _act(sight.worlds, self._desks, sight.durations, self.decision.actions)
        return self.decision


@kernel
def _act(worlds: NDArray, desks: NDArray, durations: NDArray, actions: NDArray) -> None:
    for episode in range(len(worlds)):
        for agent in range(BLUE_AGENTS):
            desk = desks[episode, agent]
            actions[episode, agent] = _choose(worlds[episode], agent, desk, durations)


@compiled
def _choose(world: World, agent: int, desk: Record, durations: NDArray) -> int:
    """Serve the most urgent need. Among equals, take the host that has waited longest."""
    chosen, most = 0, (-1, 0)
    for host in range(FIRST_HOST[agent], END_HOST[agent]):
        if is_owned(world, host):
            if world.seen[host] & SAW_ROOT_FILE:
                desk.needs[host] = RESTORE
            elif world.seen[host] & SAW_PROCESS:
                desk.needs[host] = max(desk.needs[host], REMOVE)
            if (desk.needs[host], -desk.visited[host]) > most:
                chosen, most = host, (desk.needs[host], -desk.visited[host])
    if world.step < desk.free_at:
        return SLEEP
    verb = _VERB[desk.needs[chosen]]
    desk.needs[chosen] = _NEXT[desk.needs[chosen]]
    desk.visited[chosen] = desk.free_at = world.step + durations[verb]
    return action_of(verb, chosen)
