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


# The users' and red's are closed: nothing of theirs can be replaced.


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

    def __init__(
        self, session: int, agent: str, ip_address: IPv4Address, priority: type | None = None
    ) -> None:
        super().__init__(session, agent, ip_address)
        self.priority = priority

    def _choose(self, exploit: Any) -> None:
        """The exploit that the engine ran for it, or None if no port suited one."""
        ends = {"session": self.session, "agent": self.agent, "ip_address": self.ip_address}
        self.sub_action = exploit and exploit(**ends, target_session=self.session)


class ExploitAction(Action):
    _parameters = "agent session state ip_address target_session detection_rate"

    def __init__(
        self, session: int, agent: str, ip_address: IPv4Address, target_session: int
    ) -> None:
        self.agent, self.session = agent, session
        self.ip_address, self.target_session = ip_address, target_session


class SSHBruteForce(ExploitAction):
    def __init__(
        self, ip_address: IPv4Address, agent: str, session: int, target_session: int
    ) -> None:
        super().__init__(session, agent, ip_address, target_session)


def _exploit(name: str) -> Any:
    return Guarded(name, (ExploitAction,), {"__module__": __name__})


EternalBlue, BlueKeep, HarakaRCE = map(_exploit, ("EternalBlue", "BlueKeep", "HarakaRCE"))
HTTPRFI, HTTPSRFI, SQLInjection = map(_exploit, ("HTTPRFI", "HTTPSRFI", "SQLInjection"))
FTPDirectoryTraversal = _exploit("FTPDirectoryTraversal")


class PrivilegeEscalate(_OnHost):
    _parameters = "agent session hostname escalate_action_selector"


class Impact(_OnHost):
    pass
