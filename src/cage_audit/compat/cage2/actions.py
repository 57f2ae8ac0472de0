"""CAGE 2's actions."""

from ipaddress import IPv4Address, IPv4Network
from typing import Any

from cage_audit.compat.actions import HOOKS, BaseAction
from cage_audit.compat.guards import Guarded


class Action(BaseAction):
    pass


class Sleep(Action):
    pass


class InvalidAction(Action, hooks=HOOKS):
    _cost = -0.1

    def __init__(self, action: Any) -> None:
        self.action = action


class Monitor(Action):
    def __init__(self, session: int, agent: str) -> None:
        self.agent, self.session = agent, session


class _OnHost(Action):
    _shown = ("hostname",)

    def __init__(self, session: int, agent: str, hostname: str) -> None:
        self.agent, self.session, self.hostname = agent, session, hostname


class Analyse(_OnHost, hooks=HOOKS):
    pass


class Remove(_OnHost, hooks=HOOKS):
    pass


class Restore(_OnHost, hooks=HOOKS):
    _cost = -1


class Misinform(_OnHost, hooks=HOOKS):
    pass


def _decoy(name: str) -> Any:
    own = {
        "__module__": __name__,
        "_parameters": "agent session hostname decoy_type candidate_decoys",
    }
    return Guarded(f"Decoy{name}", (_OnHost,), own, hooks=HOOKS)


DecoyApache, DecoyFemitter, DecoyHarakaSMPT = map(_decoy, ("Apache", "Femitter", "HarakaSMPT"))
DecoySmss, DecoySSHD, DecoySvchost = map(_decoy, ("Smss", "SSHD", "Svchost"))
DecoyTomcat, DecoyVsftpd = map(_decoy, ("Tomcat", "Vsftpd"))


# The users' and red's are closed: the engine plays them without making these objects.


class GreenPortScan(Action):
    ip_address: IPv4Address | None = None  # once it has run

    def __init__(self, session: int, agent: str, hostname: str) -> None:
        self.agent, self.session, self.hostname = agent, session, hostname


class DiscoverRemoteSystems(Action):
    _shown = ("subnet",)

    def __init__(self, session: int, agent: str, subnet: IPv4Network) -> None:
        self.subnet, self.agent, self.session = subnet, agent, session


class _OnAddress(Action):
    _shown = ("ip_address",)

    def __init__(self, session: int, agent: str, ip_address: IPv4Address) -> None:
        self.ip_address, self.agent, self.session = ip_address, agent, session


class DiscoverNetworkServices(_OnAddress):
    pass


class ExploitRemoteService(_OnAddress):
    _parameters = "ip_address agent session exploit_action_selector priority"


class PrivilegeEscalate(_OnHost):
    _parameters = "agent session hostname escalate_action_selector"


class Impact(_OnHost):
    pass
