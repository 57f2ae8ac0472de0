"""Red's sessions: opening and closing them, and handing them to the subnet's own red agent."""

from cage_audit.games.cage4.engine.adversaries import Foothold
from cage_audit.games.cage4.engine.hosts import close_gap
from cage_audit.games.cage4.engine.knowledge import learn_name, learn_session, targets_of
from cage_audit.games.cage4.engine.layout import ATTACKER, NOBODY, RED_AGENTS, subnet_of
from cage_audit.games.cage4.engine.state import MAX_SESSIONS, OVERFLOW, Access, Red, World
from cage_audit.jit import compiled, inlined, view
from cage_audit.jit.pcg import below
from cage_audit.jit.records import Record


@view
def sessions_of(red: Red) -> Record:
    return red.sessions[: red.session_count]


@inlined
def intrudes(world: World, agent: int, host: int) -> bool:
    return world.hosts[host].intruders >> agent & 1 == 1


@compiled
def acting_session(red: Red) -> int:
    """The index of the session that the agent's action goes through, if it is still open."""
    for index in range(red.session_count):
        if red.sessions[index].id == red.acting_id:
            return index
    return NOBODY


@compiled
def root_session(red: Red, host: int) -> int:
    for index in range(red.session_count):
        if red.sessions[index].host == host and red.sessions[index].is_root:
            return index
    return NOBODY


@compiled
def update_access(world: World, host: int) -> None:
    access, intruders = Access.NONE.value, 0
    for agent in range(RED_AGENTS):
        for session in sessions_of(world.red[agent]):
            if session.host == host:
                access = max(access, Access.ROOT.value if session.is_root else Access.USER.value)
                intruders |= 1 << agent
    world.access[host], world.hosts[host].intruders = access, intruders


@compiled
def open_session(world: World, agent: int, host: int, pid: int, can_attack: bool) -> Record:
    red = world.red[agent]
    if red.session_count == MAX_SESSIONS - 1:  # the last place is for moving a session
        raise OverflowError(OVERFLOW)
    highest = -1
    for other in sessions_of(red):
        highest = max(highest, other.id)
    session = red.sessions[red.session_count]
    session.id, session.host, session.pid = highest + 1, host, pid
    session.is_root = session.is_known = False
    session.can_attack, session.parent = can_attack, NOBODY
    red.scans[red.session_count].ports[:] = 0
    red.session_count += 1
    red.sessions_changed = True
    update_access(world, host)
    return session


@compiled
def close_session(world: World, agent: int, index: int) -> None:
    red = world.red[agent]
    host = red.sessions[index].host
    close_gap(red.scans[: red.session_count], index)
    red.session_count = close_gap(sessions_of(red), index)
    red.sessions_changed = True
    update_access(world, host)


@compiled
def hand_over(world: World, agent: int) -> None:
    """Give each session outside the agent's subnets to the agent that belongs there."""
    red = world.red[agent]
    index = 0
    while index < red.session_count:
        session = red.sessions[index]
        host = session.host
        owner = ATTACKER[subnet_of(host)]
        if owner == agent:
            index += 1
            continue
        received = open_session(world, owner, host, session.pid, True)
        received.is_root = session.is_root
        if not session.can_attack:  # an exploit's report is passed on; phishing makes none
            learn_name(world.red[owner], host)
            learn_session(world.red[owner], received)
        close_session(world, agent, index)


@compiled
def check_sessions(world: World, agent: int) -> None:
    """End an agent's turn: it makes sure that it has a session 0, and takes stock."""
    red = world.red[agent]
    has_primary = False
    for session in sessions_of(red):
        has_primary |= session.id == 0
    if not has_primary:
        chosen = below(world.stream, red.session_count)
        red.former_id = red.sessions[chosen].id
        red.sessions[red.session_count] = red.sessions[chosen]
        red.sessions[red.session_count].id = 0
        close_gap(red.sessions[: red.session_count + 1], chosen)
        red.scans[red.session_count] = red.scans[chosen]
        close_gap(red.scans[: red.session_count + 1], chosen)
        for session in sessions_of(red):
            session.parent = NOBODY
    for session in sessions_of(red):
        learn_name(red, session.host)
        learn_session(red, session)
        red.knows_subnet[subnet_of(session.host)] = True
    for host in targets_of(red):
        if red.foothold[host] >= Foothold.U and not intrudes(world, agent, host):
            red.foothold[host] = Foothold.KD
    red.sessions_changed = False
