"""CAGE 4's actions."""

from ipaddress import IPv4Address, IPv4Network

from cage_audit.compat.actions import HOOKS, BaseAction

_FIRST = "name priority duration logs"


class Action(BaseAction):
    _duration, _priority = 1, 99

    def __init__(self) -> None:
        if self._parameters:
            vars(self).update(self.get_params())
        self.name, self.priority = type(self).__name__, self._priority
        self.duration = self._duration
        self.logs: list[str] = []

    def log(self, log: str) -> None:
        self.logs.append(f"{type(self)}: {log}")

    def __repr__(self) -> str:
        return str(self)


class Sleep(Action):
    pass


class InvalidAction(Action):
    _cost = -0.1

    def __init__(self, action: Action | None = None, error: str | None = None) -> None:
        super().__init__()
        self.action, self.error = action, error


class _BySession(Action):
    def __init__(self, session: int, agent: str) -> None:
        super().__init__()
        self.agent, self.session = agent, session


class LocalAction(_BySession):
    pass


class RemoteAction(_BySession):
    _parameters = f"{_FIRST} agent session dropped blocked bandwidth_usage route route_designated"


class Monitor(_BySession, hooks=HOOKS):
    pass


class _OnHost(_BySession):
    _shown = ("hostname",)

    def __init__(self, session: int, agent: str, hostname: str) -> None:
        super().__init__(session, agent)
        self.hostname = hostname


class Analyse(_OnHost, hooks=HOOKS):
    _duration = 2


class Remove(_OnHost, hooks=HOOKS):
    _duration = 3


class Restore(_OnHost, hooks=HOOKS):
    _duration, _cost = 5, -1


class DecoyAction(_OnHost):
    pass


class DeployDecoy(DecoyAction, hooks=HOOKS):
    _duration = 2


class ControlTraffic(LocalAction):
    _priority = 1


class _OnLink(ControlTraffic):
    def __init__(self, session: int, agent: str, from_subnet: str, to_subnet: str) -> None:
        super().__init__(session, agent)
        self.from_subnet, self.to_subnet = from_subnet, to_subnet


class AllowTrafficZone(_OnLink, hooks=HOOKS):
    pass


class BlockTrafficZone(_OnLink, hooks=HOOKS):
    pass


# Red's and the users' are closed: the engine plays them without making these objects.


class _Comparable(Action):
    def __eq__(self, other: object) -> bool:
        names = ("name", "agent", "session", *self._shown)
        is_alike = isinstance(other, type(self))
        return is_alike and all(getattr(self, name) == getattr(other, name) for name in names)


class DiscoverRemoteSystems(_BySession, _Comparable):
    _shown, _parameters = ("subnet",), f"{_FIRST} subnet"

    def __init__(self, subnet: IPv4Network, session: int, agent: str) -> None:
        super().__init__(session, agent)
        self.subnet = subnet


class DiscoverNetworkServices(RemoteAction, _Comparable):
    _shown, _detection_rate = ("ip_address",), 1.0

    def __init__(self, session: int, agent: str, ip_address: IPv4Address) -> None:
        super().__init__(session, agent)
        self.ip_address, self.detection_rate = ip_address, self._detection_rate


class AggressiveServiceDiscovery(DiscoverNetworkServices):
    _detection_rate = 0.75


class StealthServiceDiscovery(DiscoverNetworkServices):
    _duration, _detection_rate = 3, 0.25


class DiscoverDeception(RemoteAction):
    _duration, _shown = 2, ("target_hostname",)

    def __init__(self, session: int, agent: str, ip_address: IPv4Address) -> None:
        super().__init__(session, agent)
        self.ip_address, self.detection_rate, self.fp_rate = ip_address, 0.5, 0.1
        self.target_hostname: str | None = None  # known once it has run


class ExploitRemoteService(RemoteAction, _Comparable):
    _duration, _shown = 4, ("ip_address",)
    _parameters = f"{RemoteAction._parameters} ip_address exploit_action_selector"

    def __init__(self, ip_address: IPv4Address, session: int, agent: str) -> None:
        super().__init__(session, agent)
        self.ip_address = ip_address


class _OnOwnHost(_BySession, _Comparable):
    _duration, _shown = 2, ("hostname",)

    def __init__(self, hostname: str, session: int, agent: str) -> None:
        super().__init__(session, agent)
        self.hostname = hostname


class PrivilegeEscalate(_OnOwnHost):
    _parameters = f"{_FIRST} agent session hostname escalate_action_selector"


class DegradeServices(_OnOwnHost):
    pass


class Impact(_OnOwnHost):
    pass


class Withdraw(RemoteAction):
    _shown = ("hostname",)

    def __init__(self, session: int, agent: str, ip_address: IPv4Address, hostname: str) -> None:
        super().__init__(session, agent)
        self.hostname, self.ip_address = hostname, ip_address


class RedSessionCheck(LocalAction):
    pass


class GreenAccessService(RemoteAction):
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


class GreenLocalWork(LocalAction):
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
