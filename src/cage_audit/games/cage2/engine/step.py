"""One step of CAGE 2, in CybORG's order."""

from numpy.typing import NDArray

from cage_audit.games.cage2.engine.blue import run_blue_action
from cage_audit.games.cage2.engine.memory import copy_bytes, offset_of, prefetch
from cage_audit.games.cage2.engine.network import draw_network
from cage_audit.games.cage2.engine.observation import clear_alert, observe
from cage_audit.games.cage2.engine.red_actions import run_red_action
from cage_audit.games.cage2.engine.red_agents import decide, start_red
from cage_audit.games.cage2.engine.state import WORLD, World
from cage_audit.games.cage2.scenario import UNITS
from cage_audit.games.cage2.spec import (
    ACTIONS,
    CAUSES,
    FIRST_HOST,
    NOBODY,
    SLEEP,
    SUBNETS,
    VERB_OF,
    Access,
    Cause,
    Effect,
    Verb,
)
from cage_audit.jit import compiled, inlined, kernel

_BUSIEST_BYTES = offset_of(WORLD, "stream") + 4  # up to the stream's position
_TOPS = offset_of(WORLD["stream"], "tops")


@kernel
def reset_worlds(worlds: NDArray) -> None:
    for world in worlds:
        reset(world)


@kernel
def step_worlds(worlds: NDArray, actions: NDArray, observations: NDArray, rewards: NDArray) -> bool:
    """Play an action in each world, unless one is out of range. Return whether they were played."""
    for action in actions[:, 0]:
        if not 0 <= action < ACTIONS:
            return False
    for index in range(len(worlds)):
        world = worlds[index]
        _fetch_ahead(worlds, index)
        step(world, actions[index, 0])
        rewards[index] = world.reward
        copy_bytes(observations[index, 0], world.observation)
    return True


@inlined
def _fetch_ahead(worlds: NDArray, index: int) -> None:
    if index + 2 < len(worlds):
        prefetch(worlds[index + 2], 0, _BUSIEST_BYTES)
        stream = worlds[index + 1].stream
        prefetch(stream, 4 * stream.position, 256)
        prefetch(stream, _TOPS + stream.position, 128)


@compiled
def reset(world: World) -> None:
    draw_network(world)
    start_red(world.red)
    world.step, world.reward, world.action, world.effect = 0, 0.0, SLEEP, Effect.NOTHING
    world.losses[:] = 0
    world.observation[:] = 0
    world.alert.host = NOBODY
    clear_alert(world)


@compiled
def step(world: World, action: int) -> None:
    """Blue acts, then red. The users only sleep, so every alert is red's."""
    clear_alert(world)
    world.action, world.effect = action, run_blue_action(world, action)
    decide(world)
    world.red.outcome = run_red_action(world, world.red.verb, world.red.target)
    observe(world)
    _score(world)
    world.step += 1


@inlined
def access_loss(world: World, host: int) -> int:
    least = Access.ROOT.value if world.rules.free_user_shells else Access.USER.value
    return world.rules.access_cost[host] * (world.access[host] >= least)


@inlined
def _score(world: World) -> None:
    rules, losses = world.rules, world.losses
    for subnet in range(SUBNETS):
        loss = 0
        for host in range(FIRST_HOST[subnet], FIRST_HOST[subnet + 1]):
            loss += access_loss(world, host)
        losses[subnet] = loss
    losses[Cause.IMPACT.value] = rules.impact_cost * world.service_is_down
    losses[Cause.RESTORE.value] = rules.restore_cost * (VERB_OF[world.action] == Verb.RESTORE)
    total = 0
    for cause in range(CAUSES):
        total += losses[cause]
    world.reward = -total / UNITS
