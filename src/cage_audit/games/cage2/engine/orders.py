"""Red as a Python policy: what it is shown, and how its choices reach the engine.

An order is `host * RED_VERBS + move`, with moves as in `MOVES`. The one after the last host's is
Sleep. A sweep is of the host's subnet. A named exploit is played as `ExploitRemoteService` with
that `priority` if red's scan showed its port, and otherwise directly.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cage_audit.core.errors import InputError
from cage_audit.games.cage2.engine.exploits import usable_ports
from cage_audit.games.cage2.engine.red_actions import FIRST_DIRECT
from cage_audit.games.cage2.engine.state import Rules, World, has
from cage_audit.games.cage2.spec import EXPLOITS, NOBODY, RED_ACTIONS, Outcome, RedVerb, Script
from cage_audit.games.red import chances
from cage_audit.jit import inlined, kernel

MOVES = tuple(RED_ACTIONS)[1:]  # CybORG's names: five verbs, and then the eight exploits
RED_VERBS = len(MOVES)


class RedView(NamedTuple):
    """What CybORG's red has been told. Arrays begin [environment, agent], with one agent."""

    step: NDArray[np.int64]  # [environment]
    worked: NDArray[np.bool_]  # its last action did something
    knows_address: NDArray[np.bool_]  # by host
    knows_subnet: NDArray[np.bool_]  # by host: it can sweep there
    knows_name: NDArray[np.bool_]  # by host
    ports: NDArray[np.bool_]  # by host and exploit: its scan found that port open
    access: NDArray[np.int8]  # by host: an Access, as it last saw it. Blue may have acted since.
    knows_service: NDArray[np.bool_]  # which Impact needs
    mask: NDArray[np.bool_]  # by order: CybORG would find it valid, and can play it
    chance: NDArray[np.float64]  # a number from 0 to 1 that follows from the seed and the play


RedPolicy: TypeAlias = Callable[[RedView], ArrayLike]  # returns orders [environment, agent]


def order_names(hosts: Sequence[str]) -> list[str]:
    return [*(f"{move} {host}" for host in hosts for move in MOVES), "Sleep"]


def red_sleep(shared: NDArray[np.void]) -> int:
    """The last order."""
    return int(shared["host_count"][0]) * RED_VERBS


def red_view(worlds: NDArray[np.void], shared: NDArray[np.void]) -> RedView:
    red, hosts = worlds["red"], np.arange(shared["host_count"][0])
    mask = np.zeros((len(worlds), red_sleep(shared) + 1), bool)
    fill_masks(worlds, shared, mask)

    def by_host(sets: NDArray[np.int64], members: NDArray = hosts) -> NDArray[np.bool_]:
        return sets[:, None] >> members & 1 == 1

    located = by_host(red["known"]["addresses"])
    subnets = shared["hosts"]["subnet"][0, hosts]
    ports = worlds["hosts"]["scanned_ports"][:, : len(hosts), None]
    parts: tuple[NDArray, ...] = (
        (red["outcome"] == Outcome.WORKED) & (red["verb"] != RedVerb.SLEEP),
        located,
        located & by_host(red["known"]["subnets"], subnets),
        by_host(red["known"]["names"]),
        ports >> np.arange(EXPLOITS) & 1 == 1,
        by_host(red["entered"]).astype(np.int8) + by_host(red["rooted"]),
        red["knows_service"].copy(),
        mask,
    )
    steps, stream = worlds["step"].copy(), worlds["stream"]
    states = stream["words"][:, 0].astype(np.int64) << 24 | stream["position"] << 12 | steps
    known: list[NDArray] = [part[:, None] for part in parts]
    return RedView._make([steps, *known, chances(states.astype(np.uint64), 1)])


def give_orders(worlds: NDArray[np.void], shared: NDArray[np.void], orders: ArrayLike) -> None:
    """From now on red plays no script, and needs orders before every step."""
    given = np.asarray(orders)
    if given.shape != (len(worlds), 1) or given.dtype.kind not in "iu":
        raise InputError(
            f"Red's orders must be whole numbers of shape {(len(worlds), 1)}, not {given.dtype} of "
            f"shape {given.shape}."
        )
    refused = _give_orders(worlds, shared, np.array(given[:, 0], np.int64))
    if refused >= 0:
        raise InputError(
            f"Order {given[refused, 0]} is not open to red in environment {refused}. Choose one "
            f"that its mask allows, such as {red_sleep(shared)} (Sleep)."
        )
    shared["first_script"] = shared["second_script"] = Script.ORDERS


@inlined
def _is_open(world: World, rules: Rules, host: int, action: int) -> bool:
    """`action` is a place in `RED_ACTIONS`."""
    known = world.red.known
    if not has(rules.red_actions, action):
        return False
    if action == RedVerb.ESCALATE and has(world.red.entered & ~world.red.knows_system, host):
        return False  # CybORG may crash, since a direct exploit does not note the system
    if action == RedVerb.ESCALATE or action == RedVerb.IMPACT:
        return has(known.names, host)
    if action == RedVerb.SWEEP and not has(known.subnets, rules.hosts[host].subnet):
        return False
    return has(known.addresses, host)


@inlined
def _can_prefer(world: World, rules: Rules, host: int, exploit: int) -> bool:
    ports = usable_ports(world.hosts[host].scanned_ports)
    return has(rules.red_actions, RedVerb.EXPLOIT.value) and has(ports, exploit)


@kernel
def fill_masks(worlds: NDArray, shared: NDArray, masks: NDArray) -> None:
    for index in range(len(worlds)):
        world, rules = worlds[index], shared[0]
        for host in range(rules.host_count):
            for move in range(RED_VERBS):
                masks[index, host * RED_VERBS + move] = _is_open(world, rules, host, move + 1)
        masks[index, -1] = True


@kernel
def _give_orders(worlds: NDArray, shared: NDArray, orders: NDArray) -> int:
    """The place of the first that is refused, in which case none is given. Or else -1."""
    sleep = shared[0].host_count * RED_VERBS
    for index, order in enumerate(orders):
        host, action = order // RED_VERBS, order % RED_VERBS + 1
        if order != sleep and not (
            0 <= order < sleep and _is_open(worlds[index], shared[0], host, action)
        ):
            return index
    for index, order in enumerate(orders):
        world, host, action = worlds[index], order // RED_VERBS, order % RED_VERBS + 1
        red = world.red
        is_named = order != sleep and action >= FIRST_DIRECT
        red.exploit = action - FIRST_DIRECT if is_named else NOBODY
        red.is_direct = is_named and not _can_prefer(world, shared[0], host, red.exploit)
        if order == sleep:
            red.verb, red.target = RedVerb.SLEEP, NOBODY
        else:
            red.verb = RedVerb.EXPLOIT.value if is_named else action
            red.target = shared[0].hosts[host].subnet if action == RedVerb.SWEEP else host
    return -1
