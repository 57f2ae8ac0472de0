"""A node's 192 features, packed into one small code.

The column numbers are fixed by the released weights: they are one-hot places in CybORG's enums.
"""

from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from cage_audit.games.cage4.engine.state import SAW_CONNECTION, SAW_PROCESS, Program
from cage_audit.jit import compiled, inlined, kernel

FEATURES = 192


class Kind(IntEnum):
    """What a node is. The values below these are ports, one for each `Program`."""

    UNKNOWN_PORT = Program.SHELL
    EPHEMERAL_PORT = 10
    FILE = 11
    ROUTER = 12
    INTERNET = 13
    USER = 14
    KALI_USER = 15
    SERVER = 16
    KALI_SERVER = 17


_SYSTEM, _PORT, _FILE, _INTERNET = range(4)
_X64, _LINUX, _OTHER_VERSION, _KALI, _USER, _SERVER, _ROUTER = 5, 24, 25, 35, 55, 56, 57
_NO_NAME, _SSHD, _MYSQLD, _SMTPD, _APACHE, _OT_SERVICE = 58, 64, 66, 68, 70, 86
_NO_TYPE, _SSH, _SMTP, _WEB, _MYSQL = 87, 88, 91, 93, 98
_DECOY, _DEFAULT, _EPHEMERAL = 100, 101, 102
_UNKNOWN_FILE, _TEMP_FOLDER, _NEW, _DENSITY, _SIGNED = 103, 122, 175, 176, 177
_SUBNET, _PROCESS_ALERT, _CONNECTION_ALERT, _NEWS, _NEWS_SOURCE = 178, 187, 188, 189, 191


def _kind_features() -> NDArray[np.float32]:
    table = np.zeros((max(Kind) + 1, FEATURES), np.float32)
    for kind, columns in {
        Program.SSHD: (_PORT, _SSHD, _SSH, _DEFAULT),
        Program.OT_SERVICE: (_PORT, _OT_SERVICE, _NO_TYPE, _DEFAULT),
        Program.APACHE: (_PORT, _APACHE, _WEB, _DEFAULT),
        Program.MYSQL: (_PORT, _MYSQLD, _MYSQL, _DEFAULT),
        Program.SMTP: (_PORT, _SMTPD, _SMTP, _DEFAULT),
        Program.DECOY_APACHE: (_PORT, _APACHE, _WEB, _DECOY),
        Program.DECOY_TOMCAT: (_PORT, _NO_NAME, _WEB, _DECOY),
        Program.DECOY_HARAKA: (_PORT, _NO_NAME, _SMTP, _DECOY),
        Program.DECOY_VSFTPD: (_PORT, _NO_NAME, _WEB, _DECOY),
        Kind.UNKNOWN_PORT: (_PORT,),
        Kind.EPHEMERAL_PORT: (_PORT, _EPHEMERAL),
        Kind.FILE: (_FILE, _UNKNOWN_FILE, _TEMP_FOLDER, _NEW),
        Kind.ROUTER: (_SYSTEM, _USER, _ROUTER),
        Kind.INTERNET: (_INTERNET,),
        Kind.USER: (_SYSTEM, _X64, _LINUX, _OTHER_VERSION, _USER),
        Kind.KALI_USER: (_SYSTEM, _X64, _LINUX, _KALI, _USER),
        Kind.SERVER: (_SYSTEM, _X64, _LINUX, _OTHER_VERSION, _SERVER),
        Kind.KALI_SERVER: (_SYSTEM, _X64, _LINUX, _KALI, _SERVER),
    }.items():
        table[kind, list(columns)] = 1
    table[Kind.FILE, [_DENSITY, _SIGNED]] = 0.9, -1
    return table


_KIND_FEATURES = _kind_features()

# A node's marks. Hosts carry their alerts, and routers the news about their subnet.
PROCESS_ALERT, CONNECTION_ALERT = SAW_PROCESS, SAW_CONNECTION
PROCESS_NEWS, CONNECTION_NEWS, RECEIVED, OWN = 4, 8, 16, 32


@inlined
def node_code(kind: int, subnet: int, marks: int) -> int:
    return kind | subnet << 8 | marks << 16


@compiled
def unpack(code: int, features: NDArray[np.float32]) -> None:
    kind, subnet, marks = code & 255, code >> 8 & 255, code >> 16
    for column in range(FEATURES):
        features[column] = _KIND_FEATURES[kind, column]
    features[_SUBNET + subnet] = 1
    features[_PROCESS_ALERT] = marks & PROCESS_ALERT != 0
    features[_CONNECTION_ALERT] = marks & CONNECTION_ALERT != 0
    features[_NEWS] = marks & PROCESS_NEWS != 0
    features[_NEWS + 1] = marks & CONNECTION_NEWS != 0
    features[_NEWS_SOURCE] = -1 if marks & OWN else int(marks & RECEIVED != 0)


@kernel
def unpack_all(codes: NDArray[np.int32], features: NDArray[np.float32]) -> None:
    for index in range(len(codes)):
        unpack(codes[index], features[index])
