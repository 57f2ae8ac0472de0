"""One step of CAGE 4, in CybORG's order: everyone chooses, then blue acts, the users, and red."""

from numpy.typing import NDArray

from cage_audit.games.cage4.engine.actions import SLEEP, Verb, target_of, verb_of
from cage_audit.games.cage4.engine.adversaries import Style
from cage_audit.games.cage4.engine.blue import run_blue_action, send
from cage_audit.games.cage4.engine.flat import observe
from cage_audit.games.cage4.engine.green import choose_errands, list_reachable_servers, run_errands
from cage_audit.games.cage4.engine.hosts import count_harm, fetch_host
from cage_audit.games.cage4.engine.knowledge import retreat
from cage_audit.games.cage4.engine.layout import BLUE_AGENTS, HOSTS, NOBODY, RED_AGENTS, SUBNETS
from cage_audit.games.cage4.engine.mission import HARMS, Harm
from cage_audit.games.cage4.engine.network import generate_network
from cage_audit.games.cage4.engine.red_actions import run_red_action
from cage_audit.games.cage4.engine.red_agent import decide
from cage_audit.games.cage4.engine.sessions import acting_session, check_sessions, hand_over
from cage_audit.games.cage4.engine.state import WORLD, World
from cage_audit.games.cage4.engine.trident import hear_result
from cage_audit.jit import compiled, inlined, kernel
from cage_audit.jit.hints import flattened, offset_of, prefetch
from cage_audit.jit.pcg import Stream, skip_shuffle
from cage_audit.jit.records import Record

_HEAD_BYTES = offset_of(WORLD, "hosts")
_ABREAST = 8


@kernel
def reset_worlds(worlds: NDArray) -> None:
    for world in worlds:
        reset(world)


@kernel
def step_worlds(
    worlds: NDArray,
    actions: NDArray,
    messages: NDArray,
    observations: NDArray,
    rewards: NDArray,
    free: NDArray,
) -> None:
    """Fills the last three arrays. A few worlds go side by side, so that none waits for memory."""
    for first in range(0, len(worlds), _ABREAST):
        indices = range(first, min(first + _ABREAST, len(worlds)))
        for index in indices:
            _choose(worlds[index], actions[index], messages[index])
        for index in indices:
            _run_blue(worlds[index])
        run_errands(worlds[first : first + _ABREAST])
        for index in indices:
            if index + _ABREAST < len(worlds):
                _fetch(worlds[index + _ABREAST])
            world = worlds[index]
            _run_red(world)
            _score(world)
            world.step += 1
            rewards[index] = world.reward
            observe(world, flattened(observations[index]))
            for agent in range(BLUE_AGENTS):
                free[index, agent] = world.blue[agent].wait == 0


@inlined
def reset(world: World) -> None:
    world.step = world.phase = 0
    world.agents_use_old_stream = False
    generate_network(world)
    list_reachable_servers(world)
    _clear_outcome(world)


@inlined
def _choose(world: World, actions: NDArray, messages: NDArray) -> None:
    _clear_outcome(world)
    if _phase_now(world) != world.phase:
        world.phase = _phase_now(world)
        list_reachable_servers(world)

    for agent in range(BLUE_AGENTS):
        send(world, agent, actions[agent])
        world.blue[agent].message = messages[agent]
    if world.agents_use_old_stream:
        _swap(world.stream, world.old_stream)
    choose_errands(world)
    for red in world.red:
        if red.wait == 0:
            decide(world, red)
    if world.agents_use_old_stream:
        _swap(world.stream, world.old_stream)

    # Actions whose time is up fall due. Red's is discarded if its session has closed.
    for blue in world.blue:
        _tick(blue)
        _fetch_target(world, blue)
    discarded = 0
    for red in world.red:
        _tick(red)
        _fetch_target(world, red)
        red.former_id = NOBODY
        red.can_run = red.executed != SLEEP and acting_session(red) != NOBODY
        discarded += red.executed != SLEEP and not red.can_run
    # CybORG shuffles the rest to share out bandwidth, which no action uses.
    skip_shuffle(world.stream, BLUE_AGENTS + world.green_count + RED_AGENTS - discarded)


@inlined
def _run_blue(world: World) -> None:
    for user in world.errands[: world.errand_count]:
        prefetch(world.hosts[world.green_hosts[user]], 0, 1)
    for blue in world.blue:
        run_blue_action(world, blue)


@inlined
def _run_red(world: World) -> None:
    for agent in range(RED_AGENTS):
        if world.red[agent].can_run:
            world.red[agent].worked = run_red_action(world, agent)

    for agent in range(RED_AGENTS):
        if world.red[agent].sessions_changed:
            hand_over(world, agent)
    for red in world.red:
        if red.can_run and red.session_count > 0:  # with no session, it never hears
            if verb_of(red.executed) == Verb.WITHDRAW and red.worked:
                retreat(red, target_of(red.executed))
            if world.tactics.style != Style.FIXED:
                hear_result(world, red)
    for agent in range(RED_AGENTS):
        if world.red[agent].sessions_changed and world.red[agent].session_count > 0:
            check_sessions(world, agent)


@inlined
def is_done(world: World) -> bool:
    """The end is signalled one step early. The last step can still be played."""
    return world.step >= world.steps - 1


@inlined
def _phase_now(world: World) -> int:
    ends = world.rules.phase_ends
    return (world.step >= ends[0]) + (world.step >= ends[1])


@inlined
def _tick(agent: Record) -> None:
    agent.worked = False
    agent.wait -= 1
    agent.executed = agent.pending if agent.wait == 0 else SLEEP


@compiled
def _swap(one: Stream, other: Stream) -> None:
    one.high, one.low, other.high, other.low = other.high, other.low, one.high, one.low
    one.increment_high, other.increment_high = other.increment_high, one.increment_high
    one.increment_low, other.increment_low = other.increment_low, one.increment_low
    one.spare, other.spare = other.spare, one.spare
    one.has_spare, other.has_spare = other.has_spare, one.has_spare


@compiled
def _clear_outcome(world: World) -> None:
    world.reward = world.charge = 0.0
    world.connection_count = world.alert_count = 0
    world.harms[:] = 0
    world.harmed[:] = 0
    world.seen[:] = 0


@compiled
def _score(world: World) -> None:
    for red in world.red:
        if verb_of(red.executed) == Verb.IMPACT and red.session_count > 0:
            harm = Harm.IMPACT if red.worked else Harm.FAILED_IMPACT
            count_harm(world, target_of(red.executed), harm)
    loss = world.charge
    for subnet in range(SUBNETS):
        for kind in range(HARMS):
            loss += world.harms[subnet, kind] * world.rules.penalty[world.phase, subnet, kind]
    world.reward = 0.0 - loss  # never -0.0


@inlined
def _fetch(world: World) -> None:
    """Ask for what every step reads."""
    prefetch(world, 0, _HEAD_BYTES)
    for red in world.red:
        prefetch(red, 0, 192)
        prefetch(red.targets, 0, 1)
        prefetch(red.known_ids, 0, 1)
        prefetch(red.sessions, 0, 256)


@inlined
def _fetch_target(world: World, agent: Record) -> None:
    """Any host will do for an action that has none."""
    fetch_host(world, min(target_of(agent.executed), HOSTS - 1))
