"""What a red agent sees as a learner, and how it numbers its moves.

A host's number would tell a server from a user's host before red has learnt its name. So an agent
lists its hosts as CybORG's red does, in the order in which it found them. A *place* is in that
list.
"""

from functools import cache
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from cage_audit.core.game import Layout
from cage_audit.games import red
from cage_audit.games.cage4.engine.actions import FIRST_RED_VERB, verb_of
from cage_audit.games.cage4.engine.adversaries import MOVES, MOVES_AT, RED_VERBS, Foothold
from cage_audit.games.cage4.engine.knowledge import targets_of
from cage_audit.games.cage4.engine.layout import (
    ATTACKER,
    HOST_NAMES,
    PHASES,
    RED_AGENTS,
    SUBNET_NAMES,
    SUBNETS,
    ZONE_HOSTS,
    is_server,
    subnet_of,
)
from cage_audit.games.cage4.engine.orders import RED_SLEEP, is_open, is_ready, readiness
from cage_audit.games.cage4.engine.sessions import sessions_of
from cage_audit.games.cage4.engine.state import Red, World
from cage_audit.jit import inlined, kernel

if TYPE_CHECKING:
    from cage_audit.games.cage4.engine.simulator import Simulator

PLACES = 3 * ZONE_HOSTS + 1  # headquarters' hosts, and the contractor's first server
KINDS = ("host", "server", "foreign host")  # a server only once red has its name
_MOST = 9  # of any count

# With `grouped`, an index is a foothold, a move that is open there, and a kind of host.
GROUPS = [(at, move, kind) for at, moves in MOVES_AT.items() for move in moves for kind in KINDS]
_GROUPS = np.array([(Foothold[at], MOVES.index(m), KINDS.index(k)) for at, m, k in GROUPS])
_KINDS = len(KINDS)

_COMMON = {
    **{f"is red_agent_{agent}": 1 for agent in range(RED_AGENTS)},
    **{f"phase {phase}": 1 for phase in range(PHASES)},
    **{f"just ran {move}": 1 for move in MOVES},
    **{"tenths played": _MOST, "worked": 1, "user shells": _MOST, "root shells": _MOST},
}
_PHASE, _RAN = RED_AGENTS, RED_AGENTS + PHASES
_TENTHS, _WORKED, _SHELLS, _, _FIRST = range(_RAN + RED_VERBS, len(_COMMON) + 1)
_OF_PLACE = {
    **dict.fromkeys(("known", "scanned", "user", "root", "swept", "server", "foreign"), 1),
    "zone": SUBNETS,  # counted from 1, or 0 until red has the host's name
}
_SWEPT, _ZONE, _WIDTH = 4, 7, len(_OF_PLACE)


@cache
def _layout(grouped: bool) -> Layout:
    if grouped:
        own = {f"{at} {kind}s": _MOST for at in MOVES_AT for kind in KINDS}
        actions = [f"{move} {at} {kind}" for at, move, kind in GROUPS]
    else:
        places = [f"place {place}" for place in range(PLACES)]
        own = {f"{what} {place}": high for place in places for what, high in _OF_PLACE.items()}
        actions = [f"{move} {place}" for place in places for move in MOVES]
    agents, features = [f"red_agent_{agent}" for agent in range(RED_AGENTS)], _COMMON | own
    highs = np.tile(np.array([*features.values()], np.int8), (RED_AGENTS, 1))
    labels = [[*actions, "Sleep"]] * RED_AGENTS, [list(features)] * RED_AGENTS
    return Layout(agents, HOST_NAMES, SUBNET_NAMES, *labels, highs)


class RedFeatures(red.RedFeatures):
    """With `grouped`, red counts its hosts by foothold and kind, and acts on one of a group."""

    def __init__(self, simulator: "Simulator", grouped: bool = False) -> None:
        self._simulator, self._grouped, self.layout = simulator, bool(grouped), _layout(grouped)

    def observe(self) -> tuple[NDArray[np.int8], NDArray[np.bool_]]:
        worlds, layout = self._simulator.worlds, self.layout
        observations = np.zeros((len(worlds), *layout.highs.shape), np.int8)
        masks = np.zeros((len(worlds), RED_AGENTS, layout.action_counts[0]), bool)
        _observe(worlds, self._grouped, observations, masks)
        return observations, masks

    def free(self) -> NDArray[np.bool_]:
        return readiness(self._simulator.worlds)

    def translate(self, indices: NDArray[np.int64]) -> NDArray[np.int64]:
        orders = np.full(indices.shape, RED_SLEEP)
        _translate(self._simulator.worlds, self._grouped, indices, orders)
        return orders


@inlined
def _kind_of(red: Red, agent: int, host: int) -> int:
    if ATTACKER[subnet_of(host)] != agent:
        return 2
    return 1 if red.knows_name[host] and is_server(host) else 0


@kernel
def _observe(worlds: NDArray, grouped: bool, observations: NDArray, masks: NDArray) -> None:
    for index in range(len(worlds)):
        for agent in range(RED_AGENTS):
            world, seen, mask = worlds[index], observations[index, agent], masks[index, agent]
            _observe_common(world, agent, seen)
            mask[len(mask) - 1] = True
            if world.red[agent].session_count == 0:  # CybORG tells it nothing
                continue
            if grouped:
                _observe_groups(world.red[agent], agent, seen, mask)
            else:
                _observe_places(world.red[agent], agent, seen, mask)


@inlined
def _observe_common(world: World, agent: int, seen: NDArray) -> None:
    """Red can count steps, and the phases' lengths are no secret."""
    red = world.red[agent]
    seen[agent] = seen[_PHASE + world.phase] = 1
    seen[_TENTHS] = min(10 * world.step // world.steps, _MOST)
    if red.session_count > 0 and world.step > 0 and verb_of(red.executed) >= FIRST_RED_VERB:
        seen[_RAN + verb_of(red.executed) - FIRST_RED_VERB], seen[_WORKED] = 1, red.worked
    for session in sessions_of(red):
        seen[_SHELLS + session.is_root] += seen[_SHELLS + session.is_root] < _MOST


@inlined
def _observe_places(red: Red, agent: int, seen: NDArray, mask: NDArray) -> None:
    for place in range(min(red.target_count, PLACES)):
        host, first = red.targets[place], _FIRST + place * _WIDTH
        foothold, kind = red.foothold[host], _kind_of(red, agent, host)
        seen[first + _SWEPT + kind] = kind > 0
        seen[first + foothold // 2], seen[first + _SWEPT] = 1, foothold % 2
        seen[first + _ZONE] = red.knows_name[host] * (subnet_of(host) + 1)
        if is_ready(red):
            for move in range(RED_VERBS):
                mask[place * RED_VERBS + move] = is_open(red, host, move)


@inlined
def _observe_groups(red: Red, agent: int, seen: NDArray, mask: NDArray) -> None:
    for host in targets_of(red):
        count = _FIRST + red.foothold[host] * _KINDS + _kind_of(red, agent, host)
        seen[count] += seen[count] < _MOST
    if is_ready(red):
        for group in range(len(_GROUPS)):
            foothold, move, kind = _GROUPS[group, 0], _GROUPS[group, 1], _GROUPS[group, 2]
            is_foreign_sweep = move == 0 and kind == 2
            mask[group] = seen[_FIRST + foothold * _KINDS + kind] > 0 and not is_foreign_sweep


@kernel
def _translate(worlds: NDArray, grouped: bool, indices: NDArray, orders: NDArray) -> None:
    for index in range(len(worlds)):
        for agent in range(RED_AGENTS):
            red, chosen = worlds[index].red[agent], indices[index, agent]
            if not is_ready(red):
                continue
            place, move = divmod(chosen, RED_VERBS)
            if grouped:
                if chosen == len(_GROUPS):
                    continue
                place, move = _member(red, agent, chosen, worlds[index].step), _GROUPS[chosen, 1]
            if place < min(red.target_count, PLACES) and is_open(red, red.targets[place], move):
                orders[index, agent] = red.targets[place] * RED_VERBS + move


@inlined
def _member(red: Red, agent: int, group: int, step: int) -> int:
    """The place of one of a group's hosts, or PLACES. A hash of the step spreads the choices."""
    chosen, most = PLACES, -1
    for place in range(red.target_count):
        host = red.targets[place]
        if (
            red.foothold[host] == _GROUPS[group, 0]
            and _kind_of(red, agent, host) == _GROUPS[group, 2]
        ):
            mixed = (step * PLACES + place + 1) * 48271 % 2147483647
            mixed = mixed * mixed % 2147483647
            if mixed > most:
                chosen, most = place, mixed
    return chosen
