"""The names and sizes of CAGE 2. Numbers are those of CybORG's `ChallengeWrapper`.

Hosts, subnets and actions are the stock network's. A `Network` has the same for any other.
"""

from enum import IntEnum

import numpy as np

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
MAX_HOSTS = 64  # and so subnets. A set of them is one machine word.
MAX_SESSIONS = 4  # that a host starts with
MAX_IMAGE_PIDS = 1024  # over all of a network's images
UNITS = 1_000_000  # to a point of reward. Costs add up as whole numbers, so sums are exact.

FAULTS = {
    "stale-ports": "A new scan adds to the ports that red remembers, so it attacks lost decoys.",
    "restore-patches-haraka": "After a Restore, the mail exploit fails on User3 and User4.",
    "restore-stops-impact": "After a Restore of Op_Server0, Impact no longer stops its service.",
    "decoy-hides-alert": "Starting a decoy on a host hides a small scan or a failed exploit there.",
    "vsftpd-port": "The vsftpd decoy checks that port 21 is free, and then listens on 80.",
    "untyped-smb": "EternalBlue finds no SMB service on Enterprise1 and Enterprise2.",
    "mysql-port": "MySQL on User3 listens on 3389, where red tries BlueKeep, and not on 3390.",
    "free-user-shells": "A shell costs blue nothing until it is root.",
}


class Script(IntEnum):
    """Red's agents, in the order of `ADVERSARIES`."""

    B_LINE = 0
    MEANDER = 1
    SLEEP = 2
    ORDERS = 3  # no agent: each action comes from outside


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
BLUE_ACTIONS = {  # all that a network can list, with each one's verb and decoy
    "Sleep": (Verb.SLEEP, NOBODY),
    "Monitor": (Verb.MONITOR, NOBODY),
    "Analyse": (Verb.ANALYSE, NOBODY),
    "Remove": (Verb.REMOVE, NOBODY),
    **{f"Decoy{name}": (Verb.DECOY, decoy) for decoy, name in enumerate(_DECOY_NAMES)},
    "Restore": (Verb.RESTORE, NOBODY),
    "Misinform": (Verb.DECOY, NOBODY),  # CAGE 1's, which draws its decoy
}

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
OBSERVED_BITS = ("activity", "exploit", "unknown_or_root", "user_or_root")
OBSERVATION_LABELS = tuple(f"{bit} {host}" for host in HOST_NAMES for bit in OBSERVED_BITS)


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
_EXPLOIT_NAMES = (
    *("EternalBlue", "BlueKeep", "HTTPRFI", "HTTPSRFI", "SSHBruteForce", "SQLInjection"),
    *("HarakaRCE", "FTPDirectoryTraversal"),
)
RED_ACTIONS = {  # all that a network can list, with each one's verb and exploit
    "Sleep": (RedVerb.SLEEP, NOBODY),
    "DiscoverRemoteSystems": (RedVerb.SWEEP, NOBODY),
    "DiscoverNetworkServices": (RedVerb.SCAN, NOBODY),
    "ExploitRemoteService": (RedVerb.EXPLOIT, NOBODY),  # it picks one for the ports that red saw
    "PrivilegeEscalate": (RedVerb.ESCALATE, NOBODY),
    "Impact": (RedVerb.IMPACT, NOBODY),
    **{name: (RedVerb.EXPLOIT, exploit) for exploit, name in enumerate(_EXPLOIT_NAMES)},
}


class Outcome(IntEnum):
    """What came of red's action."""

    WORKED = 0
    FAILED = 1
    HIT_DECOY = 2
    BLOCKED = 3  # by a firewall. CybORG tells red that such a scan worked, and shows it no port.
    INVALID = 4  # the network does not list the action


class Cause(IntEnum):
    """What a loss is for. The first three are red's access, by subnet."""

    ENTERPRISE = 0
    OPERATIONAL = 1
    USER = 2
    IMPACT = 3
    RESTORE = 4


CAUSES = len(Cause)
