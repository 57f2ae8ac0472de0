"""One step of CAGE 2, in CybORG's order: blue acts, then the users, then red."""

from numpy.typing import NDArray

from cage_audit.games.cage2.engine.addresses import draw_network
from cage_audit.games.cage2.engine.blue import run_blue_action
from cage_audit.games.cage2.engine.green import run_users
from cage_audit.games.cage2.engine.observation import clear_alert, observe
from cage_audit.games.cage2.engine.red_actions import run_red_action
from cage_audit.games.cage2.engine.red_agents import decide, start_red
from cage_audit.games.cage2.engine.state import HOST, WORLD, Rules, World
from cage_audit.games.cage2.spec import BITS_A_HOST, HOSTS, NOBODY, UNITS, Effect, Verb
from cage_audit.jit import compiled, inlined, kernel
from cage_audit.jit.hints import copy_bytes, offset_of, prefetch

# What a step on the stock network is likely to read.
_HEAD_BYTES = offset_of(WORLD, "observation") + HOSTS * BITS_A_HOST
_HOSTS, _HOSTS_BYTES = offset_of(WORLD, "hosts"), HOSTS * HOST.itemsize
_PORTS_DRAWN = offset_of(WORLD, "ports_drawn")
_TOPS = offset_of(WORLD["stream"], "tops")


@kernel
def reset_worlds(worlds: NDArray, shared: NDArray) -> None:
    """`shared` holds the one `RULES` record of all the worlds, here and below."""
    rules = shared[0]
    for index in range(len(worlds)):
        _fetch_ahead(worlds, index)
        reset(worlds[index], rules)


@kernel
def step_worlds(
    worlds: NDArray, shared: NDArray, actions: NDArray, observations: NDArray, rewards: NDArray
) -> bool:
    """Play an action in each world. It fails, before any, on one that is out of range.

    It also fails, after all, if a world's red is stuck.
    """
    rules = shared[0]
    for action in actions[:, 0]:
        if not 0 <= action < rules.action_count:
            return False
    is_stuck = False
    for index in range(len(worlds)):
        world = worlds[index]
        _fetch_ahead(worlds, index)
        step(world, rules, actions[index, 0])
        rewards[index] = world.reward
        copy_bytes(observations[index, 0], world.observation, rules.host_count * BITS_A_HOST)
        is_stuck |= world.red.is_stuck
    return not is_stuck


@kernel
def open_steps(worlds: NDArray, shared: NDArray, actions: NDArray) -> None:
    """The part of a step before red chooses, for a red that draws from the game's own stream."""
    for index in range(len(worlds)):
        _open_step(worlds[index], shared[0], actions[index, 0])


@kernel
def close_steps(worlds: NDArray, shared: NDArray) -> None:
    for world in worlds:
        _close_step(world, shared[0])


@inlined
def _fetch_ahead(worlds: NDArray, index: int) -> None:
    if index + 2 < len(worlds):
        later = worlds[index + 2]
        prefetch(later, 0, _HEAD_BYTES)
        prefetch(later, _HOSTS, _HOSTS_BYTES)
        prefetch(later.stream, 0, 1)
        prefetch(later.processes[0], 0, 128)
        prefetch(later, _PORTS_DRAWN, 1)
        stream = worlds[index + 1].stream
        prefetch(stream, 4 * stream.position, 256)
        prefetch(stream, _TOPS + stream.position, 128)


@compiled
def reset(world: World, rules: Rules) -> None:
    world.access[:] = 0
    world.access_loss = world.held = 0
    draw_network(world, rules)
    start_red(world, rules)
    world.step, world.reward, world.effect = 0, 0.0, Effect.NOTHING
    world.action, world.verb, world.target, world.users_choice = 0, Verb.SLEEP, NOBODY, NOBODY
    world.observation[:] = 0
    for alert in (world.alert, world.users_alert):
        alert.host = NOBODY
        clear_alert(world, alert)


@compiled
def step(world: World, rules: Rules, action: int) -> None:
    _open_step(world, rules, action)
    _close_step(world, rules)


@inlined
def _open_step(world: World, rules: Rules, action: int) -> None:
    clear_alert(world, world.alert)
    clear_alert(world, world.users_alert)
    world.effect = run_blue_action(world, rules, action)
    if rules.users_awake and not rules.users_act_last:
        run_users(world, rules)


@inlined
def _close_step(world: World, rules: Rules) -> None:
    decide(world, rules)
    world.red.outcome = run_red_action(world, rules)
    if rules.users_awake and rules.users_act_last:
        run_users(world, rules)
    observe(world, rules)
    world.reward = -(world.access_loss + world.impact_loss + restore_loss(world, rules)) / UNITS
    world.step += 1


@inlined
def restore_loss(world: World, rules: Rules) -> int:
    return rules.restore_cost * (world.verb == Verb.RESTORE)
