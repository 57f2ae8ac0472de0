"""The enums that blue's raw observation holds, with CybORG's members and values."""

from enum import Enum
from typing import Any


class TrinaryEnum(Enum):
    """An action's outcome. It equals True or False as one would expect, and is always truthy."""

    TRUE = 1
    UNKNOWN = 2
    FALSE = 3

    @classmethod
    def parse_bool(cls, state_bool: object) -> "TrinaryEnum":
        return cls.TRUE if state_bool is True else cls.FALSE if state_bool is False else cls.UNKNOWN

    def __str__(self) -> str:
        return self.name

    def __eq__(self, other: object) -> bool:
        return self is (self.parse_bool(other) if isinstance(other, bool) else other)


class _Named(Enum):
    def __str__(self) -> str:
        return self.name


def _enum(name: str, members: str, base: Any = Enum) -> Any:
    return base(name, members, module=__name__)


Architecture = _enum("Architecture", "x86 x64 UNKNOWN")
OperatingSystemType = _enum("OperatingSystemType", "UNKNOWN WINDOWS LINUX", _Named)
OperatingSystemDistribution = _enum(
    "OperatingSystemDistribution",
    """UNKNOWN WINDOWS_XP WINDOWS_SVR_2003 WINDOWS_SVR_2008 WINDOWS_7 WINDOWS_8 WINDOWS_10 UBUNTU
    KALI WINDOWS_SVR_2003SP2 WINDOWS_VISTA WINDOWS_SVR_2008SP1 WINDOWS_SVR_2008R2 WINDOWS_7SP1""",
    _Named,
)
OperatingSystemVersion = _enum(
    "OperatingSystemVersion",
    """UNKNOWN SP0 SP1 SP2 SP3 U18_04_3 U18_04 U8_04 K2019_1 K2019_2 K2019_4 W6_2_9200_16384
    W6_1_7601 NT6_1""",
    _Named,
)
SessionType = _enum(
    "SessionType",
    """UNKNOWN SSH SHELL METERPRETER MSF_SHELL MSF_SERVER VELOCIRAPTOR_CLIENT VELOCIRAPTOR_SERVER
    LOCAL_SHELL RED_ABSTRACT_SESSION RED_REVERSE_SHELL GREY_SESSION""",
    _Named,
)
Path = _enum(
    "Path",
    """UNKNOWN WINDOWS WINDOWS_SYSTEM SYSTEM TEMP SBIN BIN USR_SBIN USR_BIN ETC
    ADMINISTRATOR_DESKTOP WEBSERVER EXPLOIT""",
)
FileType = _enum(
    "FileType",
    """UNKNOWN SVCHOST PASSWD SHADOW FLAG SMBCLIENT NMAP DirtyCowCode DirtyCowExe PYTHON GCC
    UDEV141CODE UDEV141EXE NC_REVERSE_SHELL NC""",
)
