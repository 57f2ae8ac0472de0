"""One simulation is one `WORLD` record: what decides a draw, an observation or a reward.

A list is a fixed array and a count. Its order is CybORG's, because draws index into it.
"""

from enum import IntEnum
from functools import cache
from typing import Any, TypeAlias

import numpy as np

from cage_audit.games.cage4.engine.adversaries import RED_VERBS, TACTICS
from cage_audit.games.cage4.engine.layout import (
    BLUE_AGENTS,
    HOSTS,
    MAX_SERVERS,
    MAX_USERS,
    RED_AGENTS,
    SUBNETS,
)
from cage_audit.games.cage4.engine.mission import HARMS
from cage_audit.games.cage4.engine.rules import RULES
from cage_audit.jit.pcg import STREAM
from cage_audit.jit.records import record

# Numba records, for which Python has no static type.
World: TypeAlias = Any
Red: TypeAlias = Any


class Program(IntEnum):
    """What a process runs. All but a shell are services, and listen on a port."""

    SSHD = 0
    OT_SERVICE = 1
    APACHE = 2
    MYSQL = 3
    SMTP = 4
    DECOY_APACHE = 5
    DECOY_TOMCAT = 6
    DECOY_HARAKA = 7
    DECOY_VSFTPD = 8
    SHELL = 9


class Access(IntEnum):
    """The most that red holds on a host."""

    NONE = 0
    USER = 1
    ROOT = 2


class Deed(IntEnum):
    """What red did to a host, in `world.history`."""

    PHISHING = 0
    BRUTE_FORCE = 1
    INJECTION = 2
    ESCALATION = 3
    IMPACT = 4


PORT = np.array([22, 1, 80, 3390, 25, 80, 443, 25, 80, 0])  # by program
NO_PORT = 0
FIRST_EPHEMERAL_PORT, EPHEMERAL_PORTS = 49152, 10848
FIRST_PID, PIDS = 1000, 9000

# Bits of `world.seen`: what a host's entry in its defender's raw observation holds this step.
SAW_PROCESS, SAW_CONNECTION, SAW_SHELL_FILE, SAW_ROOT_FILE, SAW_NEW_DECOY = 1, 2, 4, 8, 16
SAW_FILE = SAW_SHELL_FILE | SAW_ROOT_FILE

# Red's agent for the three HQ subnets holds at most two sessions a host, one that was handed to
# it, and for a moment whatever its phishing has opened elsewhere.
MAX_SESSIONS = 160
USUAL_STEPS = 512  # the longest episode that `WORLD` has room for
OVERFLOW = "This episode was played past its last step, and outgrew the engine's tables."

MAX_GREENS = (SUBNETS - 1) * MAX_USERS
_MAX_SERVICES = Program.SHELL.value
_MAX_FIRST_PROCESSES = 8
FLAGS = "u1"  # Numba cannot nest an array of bools in a record


SERVICE = record(("pid", "i4"), ("program", "i1"), ("reliability", "i1"))
HOST = record(
    ("service_count", "i2"),
    ("services", SERVICE, _MAX_SERVICES),  # the running ones
    ("process_count", "i4"),
    ("backup_count", "i2"),
    ("backup", record(("pid", "u2"), ("program", "i1")), _MAX_FIRST_PROCESSES),  # for Restore
    ("files", "u1"),  # as the bits that Analyse would see
    ("intruders", "u1"),  # a bit for each red agent with a session here
    ("runs_kali", "?"),
    ("address_draw", "u1"),  # its place among the addresses that were free
    ("restores", "i4"),
    ("restored_at", "i4"),  # the length of `world.history` then
)
CONNECTION = record(
    ("seen_on", "i2"),
    ("local_host", "i2"),
    ("local_port", "u2"),
    ("remote_host", "i2"),
    ("remote_port", "u2"),
    ("repeats", "i2"),
)
ALERT = record(("host", "i2"), ("port", "u2"), ("pid", "i4"))  # of a new process
SUSPECT = record(("host", "i4"), ("pid", "i4"))
DEED = record(
    ("step", "i4"),
    ("pid", "i4"),  # of the shell
    ("source_pid", "i4"),  # of the shell that an exploit came from
    ("port", "u2"),
    ("host", "u1"),
    ("source", "u1"),
    ("kind", "i1"),
    ("reliability", "i1"),  # of the service that an Impact stopped
)
SESSION = record(
    ("id", "i4"),
    ("host", "i4"),
    ("pid", "i4"),
    ("parent", "i4"),  # the session that won it, unless the agent has since chosen a session 0
    ("is_root", "?"),
    ("is_known", "?"),  # its id is among `known_ids`
    ("can_attack", "?"),  # a shell won by an exploit cannot scan, exploit or escalate
)
SCAN = record(("ports", "u1", HOSTS))  # by host, a bit for each exploit whose port was seen open
TASK = (
    ("pending", "i4"),  # the action in progress
    ("wait", "i4"),  # steps until it runs; above zero between steps, the agent is busy
    ("executed", "i4"),  # what ran this step
    ("worked", "?"),  # whether that did
)
BLUE = record(
    *TASK,
    ("sent", "i4"),
    ("home", "i4"),  # the host of its first session
    ("fate", "i1"),
    ("decoy", "i1"),  # the program that the last DeployDecoy started
    ("message", "u1"),  # first bit highest
)


def _red_type(steps: int, processes: int) -> np.dtype[np.void]:
    return record(
        *TASK,
        ("order", "i4"),  # the next action, if a Python policy chooses it
        ("acting_id", "i4"),  # the session that the pending action goes through
        ("has_acted", "?"),
        ("sessions_changed", "?"),
        ("can_run", "?"),
        ("session_count", "i4"),
        ("target_count", "i4"),
        ("known_id_count", "i4"),
        ("knows_subnet", FLAGS, SUBNETS),
        ("foothold", "i1", HOSTS),
        ("knows_name", FLAGS, HOSTS),
        ("shunned", "u1", HOSTS),  # a bit for each exploit whose port it takes for a decoy's
        ("targets", "i2", HOSTS),  # in order of discovery
        # Never pruned, so red often acts through a dead one. A step frees two hosts at most.
        ("known_ids", "i4", 2 * steps + MAX_SESSIONS),
        ("sessions", SESSION, MAX_SESSIONS),
        ("scans", SCAN, MAX_SESSIONS),  # each session's, apart so that those are quick to search
        # What Trident's agents remember. A sweep counts against the host that prompted it.
        ("chosen_host", "i4"),
        ("first_subnet", "i4"),
        ("host_failures", "i4", HOSTS),
        ("attempts", "i4", (HOSTS, RED_VERBS)),
        ("failures", "i4", (HOSTS, RED_VERBS)),
        # For raw observations: its first host, its last exploit, and the pids taken for decoys.
        ("start", "i4"),
        ("exploit", "i4"),
        ("former_id", "i4"),  # of the session that became session 0 in this step
        ("doubted_count", "i4"),
        ("doubted", "i4", processes),
    )


@cache
def _world_type(steps: int) -> np.dtype[np.void]:
    """Its lists hold the most that `steps` steps can bring, were every action to take one."""
    processes = steps + 32  # a decoy at every step, the host's own, and red's shells
    deeds = (BLUE_AGENTS + RED_AGENTS) * steps + MAX_GREENS  # an action is one, or allows one
    process = np.dtype([("pid", "u2" if steps <= USUAL_STEPS else "i4"), ("program", "i1")])
    return record(
        ("stream", STREAM),
        # Reseeded in an episode, CybORG's users and red go on choosing from the old generator.
        ("old_stream", STREAM),
        ("agents_use_old_stream", "?"),
        ("step", "i8"),
        ("steps", "i8"),
        ("phase", "i8"),
        ("rules", RULES),
        # The last step's outcome.
        ("reward", "f8"),
        ("charge", "f8"),
        ("harms", "i2", (SUBNETS, HARMS)),
        ("harmed", "u1", HOSTS),  # a bit for each harm done there, or to its user
        ("seen", "u1", HOSTS),
        ("connection_count", "i8"),
        ("alert_count", "i8"),
        ("alerts", ALERT, MAX_GREENS + RED_AGENTS),
        # The network.
        ("access", "i1", HOSTS),
        ("exists", FLAGS, HOSTS),
        ("subnet_draws", "u1", SUBNETS),  # each one's place among the ranges that were free
        ("blocked", FLAGS, (SUBNETS, SUBNETS)),  # [source, destination]
        ("blue", BLUE, BLUE_AGENTS),
        ("green_count", "i8"),
        ("green_hosts", "u1", MAX_GREENS),
        ("green_choices", "i1", MAX_GREENS),
        ("errand_count", "u1"),
        ("errands_run", "u1"),
        ("errands", "u1", MAX_GREENS),  # the users who have one in this step
        ("green_servers", "u1", MAX_GREENS),  # of each user's last visit
        ("green_ports", "u2", MAX_GREENS),
        ("reachable_count", "u1", SUBNETS),
        ("reachable", "u1", (SUBNETS, SUBNETS * MAX_SERVERS)),  # the servers that users visit
        ("tactics", TACTICS),
        ("suspect_count", "i8"),
        ("history_count", "i8"),
        ("hosts", HOST, HOSTS),
        ("red", _red_type(steps, processes), RED_AGENTS),
        # Long, rarely read lists come last, so that the rest stays in the processor's cache.
        ("connections", CONNECTION, RED_AGENTS * processes + MAX_GREENS),
        ("suspects", SUSPECT, deeds),
        ("history", DEED, deeds),  # no rule reads it: it is for raw observations
        ("processes", process, (HOSTS, processes)),
        ("ports_used", "u1", (HOSTS, EPHEMERAL_PORTS // 8)),
        ("pids_used", FLAGS, PIDS),
        # Scratch space for one draw's options.
        ("options", "i4", HOSTS * RED_AGENTS),
        ("weights", "f8", HOSTS),
    )


def world_type(steps: int) -> np.dtype[np.void]:
    """A record with room for an episode. Each size is compiled apart, so there are few."""
    room = USUAL_STEPS
    while room < steps:
        room *= 4
    return _world_type(room)


WORLD = world_type(USUAL_STEPS)
