"""Red as a Python policy: what it is shown, and how its choices reach the engine.

An order is `host * 9 + move`, with moves as in `MOVES`, or `RED_SLEEP`. A sweep is of the host's
subnet. As for CybORG's red, the session that an order goes through is drawn at random.
"""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cage_audit.core.errors import InputError
from cage_audit.games.cage4.engine.actions import FIRST_RED_VERB, SLEEP, Verb, action_of
from cage_audit.games.cage4.engine.adversaries import MOVES, MOVES_AT, RED_VERBS, Foothold
from cage_audit.games.cage4.engine.knowledge import targets_of
from cage_audit.games.cage4.engine.layout import HOSTS, RED_AGENTS, subnet_of
from cage_audit.games.cage4.engine.sessions import sessions_of
from cage_audit.games.cage4.engine.state import Access, Red
from cage_audit.games.red import chances
from cage_audit.jit import inlined, kernel

RED_SLEEP = HOSTS * RED_VERBS
RED_ORDERS = RED_SLEEP + 1

_SWEEP = MOVES.index("sweep")
_ALLOWED = np.array([[move in MOVES_AT.get(at.name, ()) for move in MOVES] for at in Foothold])


class RedView(NamedTuple):
    """What the six red agents know. Arrays begin [environment, agent]."""

    step: NDArray[np.int64]  # [environment]
    ready: NDArray[np.bool_]  # it has a session, and is not busy. Others' orders are ignored.
    worked: NDArray[np.bool_]  # an action of its own ran in the last step, and succeeded
    foothold: NDArray[np.int8]  # by host, as `Foothold` numbers them
    knows_name: NDArray[np.bool_]  # by host
    access: NDArray[np.int8]  # by host: 0 none, 1 a user shell of its own, 2 root
    mask: NDArray[np.bool_]  # by order
    chance: NDArray[np.float64]  # a number from 0 to 1 that follows from the seed and the play


RedPolicy: TypeAlias = Callable[[RedView], ArrayLike]  # returns orders [environment, agent]


def readiness(worlds: NDArray[np.void]) -> NDArray[np.bool_]:
    """[world, agent]: `is_ready`."""
    return (worlds["red"]["wait"] == 0) & (worlds["red"]["session_count"] > 0)


def red_view(worlds: NDArray[np.void]) -> RedView:
    red, shape = worlds["red"], (len(worlds), RED_AGENTS)
    access, mask = np.zeros((*shape, HOSTS), np.int8), np.zeros((*shape, RED_ORDERS), bool)
    _fill_view(worlds, access, mask)
    known = red["foothold"].copy(), red["knows_name"] > 0
    progress = worlds["step"].copy(), readiness(worlds), red["worked"].copy()
    return RedView(*progress, *known, access, mask, chances(worlds["stream"]["low"], RED_AGENTS))


def give_orders(worlds: NDArray[np.void], orders: ArrayLike) -> None:
    """From now on red plays no script, and needs orders before every step."""
    given, shape = np.asarray(orders), (len(worlds), RED_AGENTS)
    if given.shape != shape or given.dtype.kind not in "iu":
        raise InputError(
            f"Red's orders must be whole numbers of shape {shape}, not {given.dtype} of shape "
            f"{given.shape}."
        )
    refused = _give_orders(worlds, np.array(given, np.int64, order="C"))
    if refused >= 0:
        index, agent = divmod(refused, RED_AGENTS)
        raise InputError(
            f"Order {given[index, agent]} is not open to red agent {agent} in environment {index}. "
            f"Choose one that its mask allows, such as {RED_SLEEP} (Sleep)."
        )


@inlined
def is_ready(red: Red) -> bool:
    return red.wait == 0 and red.session_count > 0


@inlined
def is_open(red: Red, host: int, move: int) -> bool:
    foothold = red.foothold[host]
    if move == _SWEEP:
        return foothold <= Foothold.RD and red.knows_subnet[subnet_of(host)] != 0
    return _ALLOWED[foothold, move]


@kernel
def _fill_view(worlds: NDArray, access: NDArray, mask: NDArray) -> None:
    for index in range(len(worlds)):
        for agent in range(RED_AGENTS):
            red, held = worlds[index].red[agent], access[index, agent]
            for session in sessions_of(red):
                level = Access.ROOT.value if session.is_root else Access.USER.value
                held[session.host] = max(held[session.host], level)
            mask[index, agent, RED_SLEEP] = True
            if is_ready(red):
                for host in targets_of(red):
                    for move in range(RED_VERBS):
                        mask[index, agent, host * RED_VERBS + move] = is_open(red, host, move)


@kernel
def _give_orders(worlds: NDArray, orders: NDArray) -> int:
    """The place in `orders` of the first that is refused, or -1."""
    for index in range(len(worlds)):
        worlds[index].tactics.takes_orders, worlds[index].tactics.sleeps = True, False
        for agent in range(RED_AGENTS):
            red, order = worlds[index].red[agent], orders[index, agent]
            red.order = SLEEP
            if is_ready(red) and order != RED_SLEEP:
                host, move = divmod(order, RED_VERBS)
                if not (0 <= order < RED_SLEEP and is_open(red, host, move)):
                    return index * RED_AGENTS + agent
                verb = FIRST_RED_VERB + move
                is_sweep = verb == Verb.DISCOVER_REMOTE_SYSTEMS
                red.order = action_of(verb, subnet_of(host) if is_sweep else host)
    return -1
