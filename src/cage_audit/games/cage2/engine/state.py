"""One simulation is one `WORLD` record: only what decides a draw, an observation or a reward.

A list is a fixed array and a count. Its order is CybORG's, because draws index into it. A set of
hosts, subnets or exploits is a whole number with a bit for each. Tables have room for the largest
network, and the rules say how much of each is used.
"""

from typing import TypeAlias

import numpy as np

from cage_audit.games.cage2.engine.tables import KNOWLEDGE
from cage_audit.games.cage2.network.image_files import MAX_LISTENERS
from cage_audit.games.cage2.spec import (
    BITS_A_HOST,
    DECOYS,
    MAX_HOSTS,
    MAX_SESSIONS,
    MAX_STEPS,
    Decoy,
)
from cage_audit.jit import inlined
from cage_audit.jit.mersenne import TWISTER
from cage_audit.jit.records import Record, record

World: TypeAlias = Record
Rules: TypeAlias = Record  # of `tables.RULES`, which a batch of worlds shares

# What a process runs. Below these come the decoys, by their own numbers. Misinform's smss and
# svchost are mute: they listen, but no exploit takes them for its service.
MUTE_SMSS, MUTE_SVCHOST, USER_SHELL, ROOT_SHELL = range(DECOYS, DECOYS + 4)
DECOY_OF = np.array([*Decoy, Decoy.SMSS, Decoy.SVCHOST])

PIDS = 32768
EPHEMERAL_PORTS = 10848
_MOST_CONNECTIONS = MAX_STEPS + MAX_LISTENERS  # of one scan. A step adds at most one decoy.


PROCESS = record(("pid", "u2"), ("host", "i1"), ("program", "i1"))
HOST = record(
    ("agent_pids", "u2", MAX_SESSIONS),  # of the sessions that blue, the users and red start with
    ("service_pids", "u2", DECOYS),  # of the first decoy of each kind since the last Restore
    ("decoy_ports", "u2"),
    ("scanned_ports", "u2"),  # as red remembers them
    ("has_malware", "?"),
    ("was_restored", "?"),
    ("has_used_ports", "?"),
    ("is_down", "?"),  # its operational service
)
RED = record(
    # Its last action.
    ("verb", "i1"),
    ("target", "i1"),
    ("exploit", "i1"),
    ("outcome", "i1"),
    ("is_direct", "?"),  # it named the exploit, and needed no scan
    # B-line's memory.
    ("stage", "i1"),
    ("furthest_stage", "i1"),
    ("entry", "i1"),  # the user host that it goes in by
    # What it has found out.
    ("knows_service", "?"),
    ("is_stuck", "?"),  # Meander has nothing left to try, and CybORG would have crashed
    ("known", KNOWLEDGE),
    ("entered", "i8"),  # the hosts where it was last told that it has a shell
    ("rooted", "i8"),  # and that one is root
    ("knows_system", "i8"),  # the hosts whose operating system it has noted
    # Meander's memory.
    ("swept", "i8"),
    ("scanned", "i8"),
    ("exploited", "i8"),
    ("escalated", "i8"),
    ("matched", "i8"),  # the names that it has matched with an address
)
# The connections that blue heard of from one agent's action this step. They are all to one host.
ALERT = record(
    ("connections", "i4"),
    ("ports", "u2"),
    ("drawn", "u2"),  # the length of its row of `world.ports_drawn`
    ("host", "i1"),
    ("shows_shell", "?"),
)
RED_ROW, USERS_ROW = range(2)
WORLD = record(
    ("step", "i8"),
    # The last step's outcome.
    ("reward", "f8"),
    ("access_loss", "i8"),  # in `UNITS`
    ("impact_loss", "i8"),
    ("action", "i2"),
    ("verb", "i1"),
    ("target", "i1"),
    ("effect", "i1"),
    ("users_choice", "i1"),  # among `USERS_TARGETS`, or NOBODY if they slept
    ("alert", ALERT),  # red's
    ("users_alert", ALERT),
    # The network.
    ("held", "i8"),  # the hosts where red has a shell
    ("services_down", "i1"),
    ("process_count", "i4"),
    ("suspect_count", "i4"),
    ("short_listing", "i8"),  # `listing` as hexadecimal digits, if there are few enough hosts
    ("red", RED),
    ("access", "i1", MAX_HOSTS),
    ("observation", "i1", MAX_HOSTS * BITS_A_HOST),
    ("hosts", HOST, MAX_HOSTS),
    ("stream", TWISTER),
    # Rarely read lists come last. Addresses count from 10.0.0.0.
    ("listing", "i1", MAX_HOSTS),  # the hosts, in the order in which agents list their addresses
    ("addresses", "u2", MAX_HOSTS),
    ("blocks", "u2", MAX_HOSTS),  # each subnet's first address
    ("sampled", "u2", MAX_HOSTS),  # scratch space
    ("pool", "u2", 280),  # likewise
    ("processes", PROCESS, 2 * MAX_STEPS),  # a step adds at most a decoy and a shell
    ("suspects", PROCESS, MAX_STEPS),
    ("ports_drawn", "u2", (2, _MOST_CONNECTIONS)),  # this step's. Only raw observations read them.
    ("ports_used", "u1", (MAX_HOSTS, EPHEMERAL_PORTS // 8)),
)


@inlined
def has(members: int, member: int) -> bool:
    return members >> member & 1 == 1
