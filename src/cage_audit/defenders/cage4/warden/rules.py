"""Warden's rules for one agent of CAGE 4. They are told what its observation holds, and no more.

Red works from shells that it won by phishing. Those leave no file and survive Remove, but every
scan names the address that it came from. Red scans a host once, and only the shell that scanned
it can exploit it. So a Restore of that shell's host leaves red with targets that it neither
scans again nor can exploit. Warden waits until one Restore strands enough of them.

This is plain Python with no dependency. The engine compiles it, and the submission runs a copy.
"""

from dataclasses import dataclass, field

SLEEP, ANALYSE, REMOVE, RESTORE, DECOY = range(5)
NOBODY = -1  # also any address outside the agent's zones
_GATEWAYS = ("restricted_zone_a", "restricted_zone_b", "public_access_zone")


@dataclass
class Settings:
    # A phished host is restored once that strands this many targets, by mission phase.
    strand_0: float
    strand_1: float
    strand_2: float
    strand_operational: float  # multiplies the three, in an operational zone
    strand_headquarters: float
    server_worth: float  # as a stranded target, where a user's host counts 1
    phished_worth: float
    decoys: float  # on each host
    gateway_decoys: float
    # Spare time goes to the Analyse that is most overdue: steps since the last, times a weight.
    doubt_weight: float
    first_contact_weight: float
    overdue: float  # beyond this, an Analyse comes before a decoy
    patience: float  # races lost, less a third of those won, before Warden gives up on Remove


@dataclass
class Host:
    """What the agent believes about one host."""

    is_present: bool = False
    is_user: bool = False
    is_gateway: bool = False  # the contractor network's attacker can learn its address
    is_phished: bool = False  # a scan or an exploit came from it
    is_first: bool = False  # red's first shell here, which it escalates with no exploit
    is_target: bool = False  # red has scanned it, and has not got in since
    is_rooted: bool = False
    needs_check: bool = False  # Remove may have lost the race with red's escalation
    is_doubtful: bool = False  # an unseen phishing shell may have outlived Remove
    scanners: int = 0  # a bit for each host whose shell knows its ports
    shell_seen: int = 0  # the step on which an exploit's shell was reported, until it is answered
    looked: int = 0  # the step of the last Analyse or Restore
    decoys: int = 0


@dataclass
class Desk:
    """One agent's memory. A place is an index into `hosts`."""

    hosts: list[Host] = field(default_factory=list)
    places: int = 0
    is_operational: bool = False
    is_headquarters: bool = False
    step: int = 0
    verb: int = SLEEP  # of the action in progress
    place: int = NOBODY
    wait: int = 0
    has_met_red: bool = False
    # Red with no shell left is not told what it lost. Phished anew, it takes this host for root.
    ghost: int = NOBODY
    races_won: int = 0
    races_lost: int = 0


def new_desk(names: list[str], present: list[str]) -> Desk:
    """`names` are all the hosts that the agent may have, and `present` those of this episode."""
    gateways = [f"{zone}_subnet_server_host_0" for zone in _GATEWAYS]
    hosts = [Host(name in present, "_user_" in name, name in gateways) for name in names]
    return Desk(hosts, len(hosts), "operational" in names[0], "zone" not in names[0])


def begin_step(desk: Desk, found_root: bool) -> None:
    """Count a step. `found_root` is whether its observation lists an escalation's file."""
    desk.step += 1
    desk.wait -= 1
    if desk.wait > 0 or desk.verb == SLEEP:
        return
    host = desk.hosts[desk.place]
    if desk.verb == ANALYSE:
        desk.races_lost += host.needs_check and found_root
        desk.races_won += host.needs_check and not found_root
        host.is_rooted, host.needs_check, host.looked = found_root, False, desk.step
    elif desk.verb == REMOVE:
        host.shell_seen, host.needs_check, host.is_doubtful = 0, True, True
    elif desk.verb == RESTORE:
        _forget(desk, desk.place)
    else:
        host.decoys += 1


def _forget(desk: Desk, place: int) -> None:
    host = desk.hosts[place]
    if host.is_rooted or host.is_first or host.is_doubtful or host.shell_seen > 0:
        desk.ghost, host.is_target = place, False
    desk.has_met_red |= host.is_rooted
    host.is_phished = host.is_first = host.is_rooted = host.needs_check = host.is_doubtful = False
    host.shell_seen = host.decoys = 0
    host.looked = desk.step
    for other in range(desk.places):
        desk.hosts[other].scanners &= ~(1 << place)


def note_visit(desk: Desk, place: int, source: int) -> None:
    """A connection to one of a host's ports. Users' false alarms name no port on the host."""
    if source == NOBODY:
        return
    desk.hosts[place].is_target = True
    desk.hosts[place].scanners |= 1 << source
    desk.hosts[source].is_phished = True
    desk.hosts[source].is_first |= not desk.has_met_red
    desk.has_met_red = True
    if source != desk.ghost:
        desk.ghost = NOBODY


def note_shell(desk: Desk, place: int) -> None:
    """A new process with an id, which a false alarm lacks. Tell of it after the step's visits."""
    desk.hosts[place].shell_seen, desk.hosts[place].is_target = desk.step, False


def choose(desk: Desk, settings: Settings, phase: int, durations: tuple[int, ...]) -> int:
    """The verb to send, on `desk.place`. A busy agent sleeps: a dropped Restore is charged too."""
    if desk.wait > 0:
        return SLEEP
    verb, place = _respond(desk, settings)
    if place == NOBODY:
        verb, place = RESTORE, _source_to_restore(desk, settings, phase)
    if place == NOBODY:
        verb, place = _spare_time(desk, settings)
    desk.verb, desk.place, desk.wait = verb, place, durations[verb]
    return verb


def _is_outrun(desk: Desk, settings: Settings) -> bool:
    """Whether this attacker escalates too promptly for Remove, which is free, to be of use."""
    return desk.races_lost - desk.races_won / 3 >= settings.patience


def _respond(desk: Desk, settings: Settings) -> tuple[int, int]:
    """To the newest shell, or else to root, or else with the check that follows a Remove."""
    shell = rooted = unchecked = NOBODY
    newest = 0
    for place in range(desk.places):
        host = desk.hosts[place]
        if host.shell_seen > newest:
            shell, newest = place, host.shell_seen
        if host.is_rooted:
            rooted = place
        if host.needs_check:
            unchecked = place
    if shell != NOBODY:
        is_lost = desk.hosts[shell].is_phished or _is_outrun(desk, settings)
        return (RESTORE if is_lost else REMOVE), shell
    return (ANALYSE, unchecked) if rooted == NOBODY else (RESTORE, rooted)


def _source_to_restore(desk: Desk, settings: Settings, phase: int) -> int:
    enough = (settings.strand_0, settings.strand_1, settings.strand_2)[phase]
    if desk.is_operational:
        enough *= settings.strand_operational
    if desk.is_headquarters:
        enough *= settings.strand_headquarters
    for place in range(desk.places):
        host = desk.hosts[place]
        if host.is_phished:
            is_urgent = host.is_first or place == desk.ghost or _is_outrun(desk, settings)
            if is_urgent or _stranded_by(desk, settings, place) >= enough:
                return place
    return NOBODY


def _stranded_by(desk: Desk, settings: Settings, source: int) -> float:
    """The worth of the targets whose ports only this host's shell knows."""
    worth = 0.0
    for place in range(desk.places):
        host = desk.hosts[place]
        if host.is_target and host.scanners == 1 << source:
            if host.is_phished:
                worth += settings.phished_worth
            else:
                worth += 1.0 if host.is_user else settings.server_worth
    return worth


def _spare_time(desk: Desk, settings: Settings) -> tuple[int, int]:
    """Decoys show every scan and foil most exploits, but only if red has yet to scan the host."""
    stalest = barest = NOBODY
    most_overdue = 0.0
    for place in range(desk.places):
        host = desk.hosts[place]
        if not host.is_present:
            continue
        if host.is_gateway and host.decoys < settings.gateway_decoys and not host.is_target:
            return DECOY, place
        overdue = (desk.step - host.looked) * _suspicion(desk, settings, host)
        if overdue > most_overdue:
            stalest, most_overdue = place, overdue
        wants_decoy = host.decoys < settings.decoys and not host.is_target
        if wants_decoy and (barest == NOBODY or host.decoys < desk.hosts[barest].decoys):
            barest = place
    if barest != NOBODY and most_overdue < settings.overdue:
        return DECOY, barest
    return (SLEEP if stalest == NOBODY else ANALYSE), stalest


def _suspicion(desk: Desk, settings: Settings, host: Host) -> float:
    """Of root that no alert announced. Only users open phishing mail."""
    if not desk.has_met_red:
        return settings.first_contact_weight if host.is_user else 0.0
    return settings.doubt_weight if host.is_doubtful and host.is_user else 1.0
