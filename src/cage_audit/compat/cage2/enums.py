"""CAGE 2's enums are CAGE 4's, but that four of them end sooner."""

from typing import Any

from cage_audit.compat import enums


def _before(member: Any, name: str | None = None) -> Any:
    kind: Any = type(member)
    members = [(one.name, getattr(one, "spelling", one.value)) for one in kind][: member.value - 1]
    return kind.__base__(name or kind.__name__, members, module=__name__)


TrinaryEnum = _before(enums.TernaryEnum.IN_PROGRESS, "TrinaryEnum")
OperatingSystemDistribution = _before(enums.OperatingSystemDistribution.DRONE_LINUX)
ProcessName = _before(enums.ProcessName.OTSERVICE)
SessionType = _before(enums.SessionType.BLUE_DRONE_SESSION)


def __getattr__(name: str) -> Any:
    if name.startswith("_"):
        raise AttributeError(name)
    return getattr(enums, name)
