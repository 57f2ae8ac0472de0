"""The names and sizes of CAGE 2. Numbers are those of CybORG's `ChallengeWrapper`."""

from enum import IntEnum

import numpy as np

from cage_audit.core.game import Layout

HOST_NAMES = (
    "Defender",
    *(f"Enterprise{number}" for number in range(3)),
    *(f"Op_Host{number}" for number in range(3)),
    "Op_Server0",
    *(f"User{number}" for number in range(5)),
)
HOSTS = len(HOST_NAMES)
DEFENDER, ENTERPRISE0, ENTERPRISE1, ENTERPRISE2 = range(4)
OP_HOST0, OP_HOST1, OP_HOST2, OP_SERVER = range(4, 8)
USER0, USER1, USER2, USER3, USER4 = range(8, 13)
NOBODY = -1

SUBNET_NAMES = ("Enterprise", "Operational", "User")
SUBNETS = len(SUBNET_NAMES)
ENTERPRISE, OPERATIONAL, USER = range(SUBNETS)
FIRST_HOST = np.array([DEFENDER, OP_HOST0, USER0, HOSTS])  # of each subnet, and then the end
SUBNET_OF = np.repeat(range(SUBNETS), np.diff(FIRST_HOST))

REVISIONS = {  # and their commits in cage-challenge/cage-challenge-2
    "latest": "26ce1c1253fa9e2e73f25e6a7f2da32860c11257",
    "leaderboard": "606813b18a92a2412ec31a0af481a53fc23fd929",
}
ADVERSARIES = ("b-line", "meander", "sleep")
LENGTHS = (30, 50, 100)  # the score adds a mean for each of these against each adversary
MAX_STEPS = 2000


class Script(IntEnum):
    """Red's agents, in the order of `ADVERSARIES`."""

    B_LINE = 0
    MEANDER = 1
    SLEEP = 2


class Verb(IntEnum):
    """What blue can do."""

    SLEEP = 0
    MONITOR = 1
    ANALYSE = 2
    REMOVE = 3
    DECOY = 4
    RESTORE = 5


class Decoy(IntEnum):
    APACHE = 0
    FEMITTER = 1
    HARAKA = 2
    SMSS = 3
    SSHD = 4
    SVCHOST = 5
    TOMCAT = 6
    VSFTPD = 7


DECOYS = len(Decoy)
_DECOY_NAMES = ("Apache", "Femitter", "HarakaSMPT", "Smss", "SSHD", "Svchost", "Tomcat", "Vsftpd")

# After Sleep and Monitor, actions come in runs of one for each host.
SLEEP, MONITOR, FIRST_ANALYSE = range(3)
FIRST_REMOVE = FIRST_ANALYSE + HOSTS
FIRST_DECOY = FIRST_REMOVE + HOSTS
FIRST_RESTORE = FIRST_DECOY + DECOYS * HOSTS
ACTIONS = FIRST_RESTORE + HOSTS
_RUNS = (Verb.ANALYSE, Verb.REMOVE, *[Verb.DECOY] * DECOYS, Verb.RESTORE)
VERB_OF = np.array([Verb.SLEEP, Verb.MONITOR, *np.repeat(_RUNS, HOSTS)], np.int8)
HOST_OF = np.array([NOBODY, NOBODY, *list(range(HOSTS)) * len(_RUNS)], np.int8)
ACTION_LABELS = (
    "Sleep",
    "Monitor",
    *(
        f"{name} {host}"
        for name in ("Analyse", "Remove", *(f"Decoy{name}" for name in _DECOY_NAMES), "Restore")
        for host in HOST_NAMES
    ),
)

# An observation has four bits for each host: two of `Activity`, then two of `Belief`.
BITS_A_HOST = 4
OBSERVATION_SIZE = HOSTS * BITS_A_HOST
_BITS = ("activity", "exploit", "unknown_or_root", "user_or_root")
OBSERVATION_LABELS = tuple(f"{bit} {host}" for host in HOST_NAMES for bit in _BITS)
_HIGHS = np.ones((1, OBSERVATION_SIZE), np.int8)
LAYOUT = Layout(["Blue"], HOST_NAMES, SUBNET_NAMES, [ACTION_LABELS], [OBSERVATION_LABELS], _HIGHS)


class Activity(IntEnum):
    """What blue saw on a host during the last step. The value is its two bits."""

    NONE = 0b00
    SCAN = 0b10
    EXPLOIT = 0b11


class Belief(IntEnum):
    """How far blue takes a host to be compromised. The value is its two bits."""

    NO = 0b00
    USER = 0b01
    UNKNOWN = 0b10
    PRIVILEGED = 0b11


# The rest is what CybORG hides from a defender.


class Access(IntEnum):
    """The most that red holds on a host."""

    NONE = 0
    USER = 1
    ROOT = 2


class Effect(IntEnum):
    """What blue's action really did."""

    NOTHING = 0
    FOUND_MALWARE = 1
    CLOSED_A_SHELL = 2  # but red holds another on the host
    EVICTED = 3
    STARTED_DECOY = 4


class RedVerb(IntEnum):
    SLEEP = 0
    SWEEP = 1  # of a subnet; the others aim at a host
    SCAN = 2
    EXPLOIT = 3
    ESCALATE = 4
    IMPACT = 5


class Exploit(IntEnum):
    """In the order in which red lists its options."""

    ETERNAL_BLUE = 0
    BLUE_KEEP = 1
    HTTP_RFI = 2
    HTTPS_RFI = 3
    SSH_BRUTE_FORCE = 4
    SQL_INJECTION = 5
    HARAKA_RCE = 6
    FTP_TRAVERSAL = 7


EXPLOITS = len(Exploit)


class Outcome(IntEnum):
    """What came of red's action."""

    WORKED = 0
    FAILED = 1
    HIT_DECOY = 2
    BLOCKED = 3  # by the firewall round the operational subnet


class Cause(IntEnum):
    """What a loss is for. The first three are red's access, by subnet."""

    ENTERPRISE = 0
    OPERATIONAL = 1
    USER = 2
    IMPACT = 3
    RESTORE = 4


CAUSES = len(Cause)
