"""What a red agent believes, which lags behind what is true."""

from cage_audit.games.cage4.engine.adversaries import Foothold
from cage_audit.games.cage4.engine.state import OVERFLOW, Red
from cage_audit.jit import compiled, view
from cage_audit.jit.records import Record


@view
def targets_of(red: Red) -> Record:
    return red.targets[: red.target_count]


@compiled
def learn_host(red: Red, host: int) -> None:
    """Hosts seen before an agent's first decision are taken to be its own."""
    if red.foothold[host] == Foothold.UNKNOWN:
        red.foothold[host] = Foothold.K if red.has_acted else Foothold.U
        red.targets[red.target_count] = host
        red.target_count += 1


@compiled
def learn_name(red: Red, host: int) -> None:
    learn_host(red, host)
    red.knows_name[host] = True


@compiled
def learn_session(red: Red, session: Record) -> None:
    if session.is_known or not session.can_attack:
        return
    session.is_known = True
    for known in red.known_ids[: red.known_id_count]:
        if known == session.id:  # ids are used again
            return
    if red.known_id_count == len(red.known_ids):
        raise OverflowError(OVERFLOW)
    red.known_ids[red.known_id_count] = session.id
    red.known_id_count += 1


@compiled
def advance(red: Red, host: int, start: int, end: int) -> None:
    """Move a host from one foothold to another, keeping its D."""
    swept = red.foothold[host] - start
    if swept == 0 or swept == 1:
        red.foothold[host] = end + swept


@compiled
def retreat(red: Red, host: int) -> None:
    """After a Withdraw, a host is merely scanned."""
    advance(red, host, Foothold.U, Foothold.S)
    advance(red, host, Foothold.R, Foothold.S)


@compiled
def mark_swept(red: Red, host: int) -> None:
    if red.foothold[host] <= Foothold.RD:
        red.foothold[host] |= 1


@compiled
def give_up_on(red: Red, host: int) -> None:
    """Stop targeting a host that now belongs to another red agent."""
    red.foothold[host] = Foothold.HANDED_OVER
    kept = 0
    for target in targets_of(red):
        if target != host:
            red.targets[kept] = target
            kept += 1
    red.target_count = kept
