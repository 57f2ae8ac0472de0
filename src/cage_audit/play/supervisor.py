"""The supervisors: rules that override a defender with a Restore. Only CAGE 4 takes them."""

from enum import IntEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cage_audit.games.cage4.columns import TALLIES
from cage_audit.games.cage4.engine.actions import Verb, action_of, target_of, verb_of
from cage_audit.games.cage4.engine.layout import BLUE_AGENTS, HOSTS, NOBODY
from cage_audit.games.cage4.engine.state import Access, World
from cage_audit.games.cage4.evidence import (
    END_HOST,
    FIRST_HOST,
    arrival,
    host_of,
    is_owned,
    raises_alert,
)
from cage_audit.games.recorder import Origin
from cage_audit.jit import compiled, inlined, kernel
from cage_audit.jit.records import Record, record
from cage_audit.play.filters import Filter


class Rule(IntEnum):
    O1 = 0  # Restore the first compromised host
    O2 = 1  # the same, unless the policy is already evicting an intruder
    O2F = 2  # as O2, by flags from the agent's own observations in place of the truth


class Delivery(IntEnum):
    """What a rule does while its agent is busy."""

    FIRED = 0  # it overrides all the same: the Restore is dropped, charged, and restarts the gap
    HELD = 1  # it is not consulted
    QUEUED = 2  # its first override waits for the next free step


_AGENT = record(("allowed_from", "i8"), ("queued", "i4"), ("echo", "i4"))
_WATCH = record(  # over one episode
    ("rule", "i8"),
    ("delivery", "i8"),
    ("gap", "i8"),
    ("budget_left", "i8"),
    ("agents", _AGENT, BLUE_AGENTS),
    ("flagged", "i8", HOSTS),  # the arrival of the entry that raised the flag, or 0
    *((name, "i8") for name in TALLIES),
)


class Supervisor(Filter):
    def __init__(
        self, simulator: Any, rule: str, delivery: str, gap: int, budget: int | None
    ) -> None:
        self._worlds, self._rule = simulator.worlds, Rule[rule.upper()]
        self._watches = watches = np.zeros(len(simulator), _WATCH)
        watches["rule"], watches["delivery"] = self._rule, Delivery[delivery.upper()]
        watches["gap"] = gap
        watches["budget_left"] = simulator.steps * BLUE_AGENTS if budget is None else budget
        watches["agents"]["queued"] = watches["agents"]["echo"] = NOBODY

    def review(self, actions: NDArray[np.int16], origins: NDArray[np.int8]) -> None:
        _review(self._worlds, self._watches, actions, origins)

    def tallies(self, episode: int) -> dict[str, int]:
        """O2f's flags against the truth, summed over agent-steps."""
        names = TALLIES if self._rule == Rule.O2F else ()
        return {name: int(self._watches[name][episode]) for name in names}


@kernel
def _review(worlds: NDArray, watches: NDArray, sent: NDArray, origins: NDArray) -> None:
    for episode in range(len(worlds)):
        world, watch = worlds[episode], watches[episode]
        for agent in range(BLUE_AGENTS):
            own = watch.agents[agent]
            gap_is_open = world.step >= own.allowed_from
            if watch.delivery != Delivery.FIRED and world.blue[agent].wait > 0:
                if watch.delivery == Delivery.QUEUED and gap_is_open and own.queued == NOBODY:
                    own.queued = _consult(world, watch, agent, sent[episode, agent])
                continue
            host, own.queued = own.queued, NOBODY
            if host == NOBODY:
                host = _consult(world, watch, agent, sent[episode, agent])
            if host != NOBODY and gap_is_open:
                sent[episode, agent] = action_of(Verb.RESTORE, host)
                origins[episode, agent] = Origin.SUPERVISOR.value
                own.allowed_from = world.step + watch.gap
                watch.budget_left -= 1
            own.echo = host_of(sent[episode, agent])


@compiled
def _consult(world: World, watch: Record, agent: int, proposed: int) -> int:
    """The host that the rule would Restore."""
    evicted = _evicted_by(proposed, agent)
    if watch.rule == Rule.O2F:
        return _consult_flags(world, watch, agent, evicted)
    agrees = watch.rule == Rule.O2 and evicted != NOBODY and world.access[evicted] != Access.NONE
    if not agrees and watch.budget_left > 0:
        for host in range(FIRST_HOST[agent], END_HOST[agent]):
            if world.access[host] != Access.NONE:
                return host
    return NOBODY


@inlined
def _evicted_by(action: int, agent: int) -> int:
    evicts = verb_of(action) == Verb.RESTORE or verb_of(action) == Verb.REMOVE
    host = target_of(action)
    return host if evicts and FIRST_HOST[agent] <= host < END_HOST[agent] else NOBODY


@compiled
def _consult_flags(world: World, watch: Record, agent: int, evicted: int) -> int:
    flagged, oldest = watch.flagged, NOBODY
    for host in range(FIRST_HOST[agent], END_HOST[agent]):
        if is_owned(world, host):
            if flagged[host] == 0 and raises_alert(world, host, watch.agents[agent].echo):
                flagged[host] = arrival(world, agent, host)
            _tally(watch, flagged[host] > 0, world.access[host] != Access.NONE)
            if flagged[host] > 0 and (oldest == NOBODY or flagged[host] < flagged[oldest]):
                oldest = host
    if evicted != NOBODY and flagged[evicted] > 0:
        flagged[evicted] = 0
        return NOBODY
    if oldest == NOBODY or watch.budget_left == 0:
        return NOBODY
    flagged[oldest] = 0  # even if the gap then refuses the override
    return oldest


@inlined
def _tally(watch: Record, flagged: bool, compromised: bool) -> None:
    watch.owned += 1
    watch.true_positives += flagged and compromised
    watch.false_positives += flagged and not compromised
    watch.misses += compromised and not flagged
