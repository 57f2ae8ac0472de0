"""CybORG's actions, as objects that a program builds and inspects. The engine executes them."""

from ipaddress import IPv4Address, IPv4Network
from typing import Any

from cage_audit.compat.limits import Compiled, Guarded


class Action(metaclass=Guarded):
    sim_execute = Compiled()
    _shown: tuple[str, ...] = ()  # the attributes that follow its name in print

    @property
    def cost(self) -> float:
        return 0

    def get_params(self) -> dict[str, Any]:
        return dict(vars(self))

    def __str__(self) -> str:
        return " ".join([type(self).__name__, *(f"{getattr(self, name)}" for name in self._shown)])


class Sleep(Action):
    pass


class InvalidAction(Action):
    def __init__(self, action: Any) -> None:
        self.action = action

    @property
    def cost(self) -> float:
        return -0.1


class Monitor(Action):
    def __init__(self, session: int, agent: str) -> None:
        self.agent, self.session = agent, session


class _OnHost(Action):
    _shown = ("hostname",)

    def __init__(self, session: int, agent: str, hostname: str) -> None:
        self.agent, self.session, self.hostname = agent, session, hostname


class Analyse(_OnHost):
    pass


class Remove(_OnHost):
    pass


class Restore(_OnHost):
    @property
    def cost(self) -> float:
        return -1


def _decoy(name: str) -> Any:
    return Guarded(f"Decoy{name}", (_OnHost,), {"__module__": __name__})


DecoyApache, DecoyFemitter, DecoyHarakaSMPT = map(_decoy, ("Apache", "Femitter", "HarakaSMPT"))
DecoySmss, DecoySSHD, DecoySvchost = map(_decoy, ("Smss", "SSHD", "Svchost"))
DecoyTomcat, DecoyVsftpd = map(_decoy, ("Tomcat", "Vsftpd"))

DECOYS = (
    *(DecoyApache, DecoyFemitter, DecoyHarakaSMPT, DecoySmss, DecoySSHD, DecoySvchost),
    *(DecoyTomcat, DecoyVsftpd),
)
BLUE_ACTIONS = (Sleep, Monitor, Analyse, Remove, *DECOYS, Restore)  # as they are numbered


# Red's are closed: the engine plays them without making these objects.


class DiscoverRemoteSystems(Action, closed=True):
    _shown = ("subnet",)

    def __init__(self, session: int, agent: str, subnet: IPv4Network) -> None:
        self.subnet, self.agent, self.session = subnet, agent, session


class _OnAddress(Action):
    _shown = ("ip_address",)

    def __init__(self, session: int, agent: str, ip_address: IPv4Address) -> None:
        self.ip_address, self.agent, self.session = ip_address, agent, session


class DiscoverNetworkServices(_OnAddress, closed=True):
    pass


class ExploitRemoteService(_OnAddress, closed=True):
    pass


class PrivilegeEscalate(_OnHost, closed=True):
    pass


class Impact(_OnHost, closed=True):
    pass
