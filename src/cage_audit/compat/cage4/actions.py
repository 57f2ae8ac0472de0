"""CybORG's actions, as objects that a program builds and inspects. The engine executes them."""

from ipaddress import IPv4Address, IPv4Network
from typing import Any

from cage_audit.compat.limits import Absent, Compiled, Guarded, Partial

_ABSTRACT, _CONCRETE = "AbstractActions", "ConcreteActions"
# Where CybORG keeps each, under Simulator.Actions, if not in AbstractActions under its own name.
_HOMES = {
    **dict.fromkeys(("Action", "Sleep", "InvalidAction", "RemoteAction"), "Action"),
    **dict.fromkeys(
        ("ControlTraffic", "AllowTrafficZone", "BlockTrafficZone"), f"{_CONCRETE}.ControlTraffic"
    ),
    **dict.fromkeys(
        ("AggressiveServiceDiscovery", "StealthServiceDiscovery"),
        f"{_ABSTRACT}.DiscoverNetworkServices",
    ),
    **{name: f"{_CONCRETE}.{name}" for name in ("LocalAction", "RedSessionCheck", "Withdraw")},
    **{name: f"{_CONCRETE}.DecoyActions.{name}" for name in ("DecoyAction", "DeployDecoy")},
    **{name: f"GreenActions.{name}" for name in ("GreenAccessService", "GreenLocalWork")},
}


class _Kind(Guarded, type):
    def __repr__(cls) -> str:
        """CybORG's wrappers number the actions in the order of this text."""
        if cls.__module__ != __name__:
            return super().__repr__()
        home = _HOMES.get(cls.__name__, f"{_ABSTRACT}.{cls.__name__}")
        return f"<class 'CybORG.Simulator.Actions.{home}.{cls.__name__}'>"


class Action(metaclass=_Kind, closed=True):
    execute = check_c2 = Compiled()
    _duration, _priority = 1, 99
    _shown: tuple[str, ...] = ()  # the attributes that follow its name in print

    def __init__(self) -> None:
        self.name, self.priority = type(self).__name__, self._priority
        self.duration = self._duration
        self.logs: list[str] = []

    @property
    def cost(self) -> float:
        return 0

    def get_params(self) -> dict[str, Any]:
        return dict(vars(self))

    def log(self, log: str) -> None:
        self.logs.append(f"{type(self)}: {log}")

    def __str__(self) -> str:
        return " ".join([type(self).__name__, *(f"{getattr(self, name)}" for name in self._shown)])

    def __repr__(self) -> str:
        return str(self)


class Sleep(Action):
    pass


class InvalidAction(Action):
    def __init__(self, action: Action | None = None, error: str | None = None) -> None:
        super().__init__()
        self.action, self.error = action, error

    @property
    def cost(self) -> float:
        return -0.1


class _BySession(Action):
    def __init__(self, session: int, agent: str) -> None:
        super().__init__()
        self.agent, self.session = agent, session


class LocalAction(_BySession, closed=True):
    pass


class RemoteAction(Partial, _BySession, closed=True):
    _lacks = """bandwidth_usage blocked dropped route route_designated exploit_action_selector
        sub_action"""
    get_route = get_used_route = blocking_host = check_routable = Compiled()
    remove_blocking_nodes = _get_originating_ip = Compiled()


class Monitor(_BySession):
    pass


class _OnHost(_BySession):
    _shown = ("hostname",)

    def __init__(self, session: int, agent: str, hostname: str) -> None:
        super().__init__(session, agent)
        self.hostname = hostname


class Analyse(_OnHost):
    _duration = 2


class Remove(_OnHost):
    _duration = 3


class Restore(_OnHost):
    _duration = 5

    @property
    def cost(self) -> float:
        return -1


class DecoyAction(_OnHost):
    CANDIDATE_DECOYS, DECOY_TYPE = Absent("the decoys' factories"), Absent("DECOY_TYPE")


class DeployDecoy(DecoyAction):
    _duration = 2


class ControlTraffic(LocalAction):
    execute_control_traffic = Compiled()
    _priority = 1


class _OnLink(ControlTraffic):
    def __init__(self, session: int, agent: str, from_subnet: str, to_subnet: str) -> None:
        super().__init__(session, agent)
        self.from_subnet, self.to_subnet = from_subnet, to_subnet


class AllowTrafficZone(_OnLink):
    pass


class BlockTrafficZone(_OnLink):
    pass


# Red's and the users' are closed: the engine plays them without making these objects.


class _Comparable(Action):
    def __eq__(self, other: object) -> bool:
        names = ("name", "agent", "session", *self._shown)
        is_alike = isinstance(other, type(self))
        return is_alike and all(getattr(self, name) == getattr(other, name) for name in names)


class DiscoverRemoteSystems(_BySession, _Comparable, closed=True):
    _shown = ("subnet",)

    def __init__(self, subnet: IPv4Network, session: int, agent: str) -> None:
        super().__init__(session, agent)
        self.subnet = subnet


class DiscoverNetworkServices(RemoteAction, _Comparable, closed=True):
    _shown, _detection_rate = ("ip_address",), 1.0

    def __init__(self, session: int, agent: str, ip_address: IPv4Address) -> None:
        super().__init__(session, agent)
        self.ip_address, self.detection_rate = ip_address, self._detection_rate


class AggressiveServiceDiscovery(DiscoverNetworkServices, closed=True):
    _detection_rate = 0.75


class StealthServiceDiscovery(DiscoverNetworkServices, closed=True):
    _duration, _detection_rate = 3, 0.25


class DiscoverDeception(RemoteAction, closed=True):
    _duration, _shown = 2, ("target_hostname",)

    def __init__(self, session: int, agent: str, ip_address: IPv4Address) -> None:
        super().__init__(session, agent)
        self.ip_address, self.detection_rate, self.fp_rate = ip_address, 0.5, 0.1
        self.target_hostname: str | None = None  # known once it has run


class ExploitRemoteService(RemoteAction, _Comparable, closed=True):
    _duration, _shown = 4, ("ip_address",)

    def __init__(self, ip_address: IPv4Address, session: int, agent: str) -> None:
        super().__init__(session, agent)
        self.ip_address = ip_address


class _OnOwnHost(_BySession, _Comparable):
    _duration, _shown = 2, ("hostname",)

    def __init__(self, hostname: str, session: int, agent: str) -> None:
        super().__init__(session, agent)
        self.hostname = hostname


class PrivilegeEscalate(Partial, _OnOwnHost, closed=True):
    _lacks = "escalate_action_selector sub_action"


class DegradeServices(_OnOwnHost, closed=True):
    pass


class Impact(_OnOwnHost, closed=True):
    pass


class Withdraw(RemoteAction, closed=True):
    _shown = ("hostname",)

    def __init__(self, session: int, agent: str, ip_address: IPv4Address, hostname: str) -> None:
        super().__init__(session, agent)
        self.hostname, self.ip_address = hostname, ip_address


class RedSessionCheck(LocalAction, closed=True):
    pass


class GreenAccessService(RemoteAction, closed=True):
    available_dest_service = random_reachable_ip = _get_my_used_route = Compiled()
    _shown = ("dest_ip", "dest_port")

    def __init__(
        self,
        agent: str,
        session_id: int,
        src_ip: IPv4Address,
        allowed_subnets: list[str],
        fp_detection_rate: float,
    ) -> None:
        super().__init__(session_id, agent)
        self.ip_address, self.allowed_subnets = src_ip, allowed_subnets
        self.dest_ip: IPv4Address | str = ""  # known once it has run
        self.dest_port: int | str = ""
        self.fp_detection_rate = fp_detection_rate


class GreenLocalWork(LocalAction, closed=True):
    _shown = ("ip_address",)

    def __init__(
        self,
        agent: str,
        session_id: int,
        ip_address: IPv4Address,
        fp_detection_rate: float = 0.01,
        phishing_error_rate: float = 0.01,
    ) -> None:
        super().__init__(session_id, agent)
        if not (0 <= fp_detection_rate <= 1 and 0 <= phishing_error_rate <= 1):
            raise ValueError("GreenLocalWork's rates must lie between 0 and 1.")
        self.ip_address = ip_address
        self.fp_detection_rate, self.phishing_error_rate = fp_detection_rate, phishing_error_rate


# Each team's, in the order of its action space.
BLUE_ACTIONS = (
    *(AllowTrafficZone, BlockTrafficZone, Monitor, Analyse, Restore, Remove, DeployDecoy, Sleep),
)
GREEN_ACTIONS = (GreenAccessService, GreenLocalWork, Sleep)
RED_ACTIONS = (
    *(DiscoverRemoteSystems, AggressiveServiceDiscovery, StealthServiceDiscovery),
    *(ExploitRemoteService, PrivilegeEscalate, DegradeServices, DiscoverDeception, Impact),
    *(Withdraw, Sleep),
)
