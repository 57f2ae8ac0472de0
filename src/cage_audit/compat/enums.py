"""CybORG's enums. Programs index by their values and count their members, so all are here."""

import re
import sys
from enum import Enum, EnumMeta, Flag
from typing import Any

from cage_audit.compat.limits import stop


class _Closed(EnumMeta):
    def __setattr__(cls, name: str, value: object) -> None:
        if sys._getframe(1).f_globals["__name__"] != "enum":
            stop(f"a replacement for {cls.__name__}.{name}")
        super().__setattr__(name, value)


class _Outcome(Enum, metaclass=_Closed):
    """An action's. It equals True or False as one would expect, and is always truthy."""

    @classmethod
    def parse_bool(cls, state_bool: object) -> Any:
        return cls["TRUE" if state_bool is True else "FALSE" if state_bool is False else "UNKNOWN"]

    def __str__(self) -> str:
        return self.name

    def __eq__(self, other: object) -> bool:
        return self is (self.parse_bool(other) if isinstance(other, bool) else other)


class TernaryEnum(_Outcome):
    TRUE = 1
    UNKNOWN = 2
    FALSE = 3
    IN_PROGRESS = 4


class _Spelt(Enum, metaclass=_Closed):
    """Members count from 1. Each is given the pattern of the lower-case texts that mean it."""

    spelling: str

    def __new__(cls, spelling: str) -> Any:
        member = object.__new__(cls)
        member._value_, member.spelling = len(cls.__members__) + 1, spelling
        return member

    @classmethod
    def parse_string(cls, text: str) -> Any:
        found = (m for m in cls if m.spelling and re.fullmatch(m.spelling, text.lower()))
        return next(found, cls.__members__.get("UNKNOWN"))


class _Named(_Spelt):
    def __str__(self) -> str:
        return self.name


class _Numbered(_Spelt):
    def __str__(self) -> str:
        return str(self.value)


class _Version(_Spelt):
    @classmethod
    def parse_string(cls, text: Any) -> Any:
        """A version that it does not know stays as text."""
        if not isinstance(text, str):
            return cls["UNKNOWN"] if text is None else text
        known = super().parse_string(text)
        return text.lower() if known.name == "UNKNOWN" else known


def _enum(name: str, members: str, base: Any = _Spelt) -> Any:
    """A member is spelt as its name, or as the pattern after `=`, which may be empty."""
    listed = [member.strip().partition("=") for member in members.split(",")]
    spelt = [(member, text if has_text else member.lower()) for member, has_text, text in listed]
    return base(name, spelt, module=__name__)


Architecture = _enum("Architecture", "x86, x64=x64|x86_64, UNKNOWN")
OperatingSystemType = _enum("OperatingSystemType", "UNKNOWN, WINDOWS=.*windows.*, LINUX", _Named)
OperatingSystemDistribution = _enum(
    "OperatingSystemDistribution",
    """UNKNOWN, WINDOWS_XP=windows xp, WINDOWS_SVR_2003=windows server 2003,
    WINDOWS_SVR_2008=.*windows server 2008.*|windows_svr_2008, WINDOWS_7=windows 7,
    WINDOWS_8=windows 8, WINDOWS_10=windows 10, UBUNTU=.*ubuntu.*, KALI=.*kali.*,
    WINDOWS_SVR_2003SP2=(?=.*window).*2003sp2.*, WINDOWS_VISTA=(?=.*window).*vista.*,
    WINDOWS_SVR_2008SP1=(?=.*window).*svr 2008sp1.*,
    WINDOWS_SVR_2008R2=(?=.*window).*svr 2008r2.*, WINDOWS_7SP1=(?=.*window).*7sp1.*,
    DRONE_LINUX=.*dronelinux.*""",
    _Named,
)
OperatingSystemVersion = _enum(
    "OperatingSystemVersion",
    r"""UNKNOWN, SP0, SP1, SP2, SP3, U18_04_3=18\.04\.3|u18_04_3, U18_04=18\.04, U8_04=8\.04,
    K2019_1=2019\.1|k2019_1, K2019_2=2019\.2|k2019_2, K2019_4=.*4\.19\.0-kali4.*|k2019_4,
    W6_2_9200_16384=6\.2\.9200\.16384, W6_1_7601=.*6\.1\.7601.*|w6_1_7601, NT6_1=nt6\.1""",
    _Named,
)
OperatingSystemKernelVersion = _enum(
    "OperatingSystemKernelVersion",
    r"""UNKNOWN, L2_6_24=linux 2\.6\.24, L4_15_0_1057_AWS=4\.15\.0-1057-aws,
    L5_2_0=linux 5\.2\.0, L5_3_0=linux 5\.3\.0""",
    _Named,
)
OperatingSystemPatch = _enum(
    "OperatingSystemPatch",
    """UNKNOWN, FILE_1=file 1, Q147222, KB911164, MS17_010=ms17-010, KB4500331, KB4499149,
    KB4499180, KB4499164, KB4499175""",
    _Numbered,
)
ProcessName = _enum(
    "ProcessName",
    r"""UNKNOWN, SVCHOST=svchost(\.exe)?, INIT, CRON, UDEVD, JSVC, SSHD=sshd(\.exe)?, MYSQLD_SAFE,
    MYSQLD, SMBD, SMTP, FEMITTER=femitter\.exe, APACHE2, EXPLORER=explorer(\.exe)?,
    LSASS=lsass(\.exe)?, WINLOGON=winlogon(\.exe)?, SMSS=smss(\.exe)?, SYSTEM,
    SYSTEM_IDLE_PROCESS=system (idle )?process, SERVICES=services(\.exe)?, SHELL=bash|sh(\.exe)?,
    TELNET, SLEEP, JAVA, PS, VELOCLIENT=velociraptorclient, POWERSHELL=powershell(\.exe)?,
    CMD=cmd(\.exe)?, OTSERVICE""",
)
ProcessType = _enum(
    "ProcessType",
    r"""UNKNOWN, SSH=ssh|sshd(\.exe)?, SVCHOST, SMB, SMTP, FEMITTER, WEBSERVER=web *server|https?,
    NETCAT, RDP, REVERSE_SESSION_HANDLER, REVERSE_SESSION, MYSQL""",
    _Named,
)
ProcessVersion = _enum(
    "ProcessVersion",
    r"""OPENSSH_1_3=openssh 1\.3, SVC10_0_17763_1=10\.0\.17763\.1,
    SAMBA_3_0_20_DEB=samba 3\.0\.20-debian, SMBv1, APACHE_TOMCAT=apache tomcat,
    PYTHON_SERVER=python simplehttpserver, HARAKA_2_7_0=haraka 2\.7\.0, HARAKA_2_8_9=, UNKNOWN""",
    _Version,
)
ProcessState = _enum("ProcessState", "UNKNOWN, OPEN, CLOSED, FILTERED", _Named)
TransportProtocol = _enum("TransportProtocol", "UNKNOWN, TCP, UDP", _Named)
AppProtocol = _enum(
    "AppProtocol",
    """UNKNOWN, HTTP, HTTPS, SSH, JPV13, TCP, MYSQL, NETBIOS_SSN=netbios-ssn,
    MICROSOFT_DS=microsoft-ds, RPC""",
)
BuiltInGroups = _enum(
    "BuiltInGroups", "UNKNOWN, USERS, WEBSERVER=web server users, ROOT, SHADOW, ADMINISTRATORS"
)
SessionType = _enum(
    "SessionType",
    """UNKNOWN, SSH, SHELL, METERPRETER, MSF_SHELL=msf[ _]shell, MSF_SERVER=metasploitserver,
    VELOCIRAPTOR_CLIENT=velociraptorclient, VELOCIRAPTOR_SERVER=velociraptorserver,
    LOCAL_SHELL=local[ _]*shell, RED_ABSTRACT_SESSION=redabstractsession, RED_REVERSE_SHELL,
    GREY_SESSION=green_session, BLUE_DRONE_SESSION, RED_DRONE_SESSION""",
    _Named,
)
Path = _enum(
    "Path",
    r"""UNKNOWN, WINDOWS=c:([/\\])windows\1, WINDOWS_SYSTEM=c:([/\\])windows\1system32\1, SYSTEM,
    TEMP=/tmp/|c:\\temp\\, SBIN=/sbin/?, BIN=/bin/?, USR_SBIN=/usr/sbin/?, USR_BIN=/usr/bin/?,
    ETC=/etc/?, ADMINISTRATOR_DESKTOP=c:\\users\\administrator\\desktop\\,
    WEBSERVER=/tmp/webserver/, EXPLOIT=/usr/share/exploitdb/exploits/linux/local/""",
)
FileType = _enum(
    "FileType",
    r"""UNKNOWN, SVCHOST, PASSWD, SHADOW, FLAG, SMBCLIENT, NMAP, DirtyCowCode=dirty_cow_c_file,
    DirtyCowExe=, PYTHON, GCC, UDEV141CODE=udev < 1\.4\.1, UDEV141EXE=, NC_REVERSE_SHELL, NC""",
)
FileVersion = _enum(
    "FileVersion", r"UNKNOWN, U4_2_4_1=ubuntu 4\.2\.4-1, D9_2_1_21=debian 9\.2\.1-21, OPENBSD"
)
FileExt = _enum("FileExt", "ELF, UNKNOWN")
Vulnerability = _enum("Vulnerability", "UNKNOWN")
Vendor = _enum("Vendor", "UNKNOWN")
PasswordHashType = _enum("PasswordHashType", "UNKNOWN, MD5, SHA512, NTLM")
InterfaceType = _enum("InterfaceType", "UNKNOWN, BROADCAST, LOCAL")
QueryType = _enum("QueryType", "SYNC, ASYNC")


class DecoyType(Flag):
    NONE = 0
    ESCALATE = 1
    EXPLOIT = 2
    SANDBOXING_EXPLOIT = 4


class SUBNET(str, Enum):  # noqa: UP042 - a StrEnum prints otherwise
    RESTRICTED_ZONE_A = "restricted_zone_a_subnet"
    OPERATIONAL_ZONE_A = "operational_zone_a_subnet"
    RESTRICTED_ZONE_B = "restricted_zone_b_subnet"
    OPERATIONAL_ZONE_B = "operational_zone_b_subnet"
    CONTRACTOR_NETWORK = "contractor_network_subnet"
    PUBLIC_ACCESS_ZONE = "public_access_zone_subnet"
    ADMIN_NETWORK = "admin_network_subnet"
    OFFICE_NETWORK = "office_network_subnet"
    INTERNET = "internet_subnet"

    def __format__(self, spec: str) -> str:
        """As on Python 3.10, which CybORG's programs were written for."""
        return format(self.value, spec)
