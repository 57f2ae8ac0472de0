"""Runs inside the Python that runs CAGE 2's CybORG, and answers requests over `core.rpc`.

That Python has none of our dependencies: import only CybORG here.
"""

from __future__ import annotations

import random
import runpy
import sys
from pathlib import Path
from typing import Any

AGENTS = {"b-line": "B_lineAgent", "meander": "RedMeanderAgent", "sleep": "SleepAgent"}
PORTS = {
    **{"EternalBlue": 139, "BlueKeep": 3389, "HTTPRFI": 80, "HTTPSRFI": 443, "SSHBruteForce": 22},
    **{"SQLInjection": 3390, "HarakaRCE": 25, "FTPDirectoryTraversal": 21},
}
RED_VERBS = {
    **dict.fromkeys(PORTS, "Exploit"),
    "DiscoverRemoteSystems": "Sweep",
    "DiscoverNetworkServices": "Scan",
    "ExploitRemoteService": "Exploit",
    "PrivilegeEscalate": "Escalate",
}


class Driver:
    def __init__(self) -> None:
        self._built: dict[tuple[str, ...], Any] = {}

    def revision(self) -> str:
        from CybORG.Simulator.Session import RedAbstractSession

        return "latest" if hasattr(RedAbstractSession, "clearports") else "leaderboard"

    def play(
        self,
        scenario: str,
        adversary: str,
        users: str,
        seed: int,
        actions: list[int],
        orders: list[str] | None = None,
    ) -> dict[str, Any]:
        """One episode, in the terms of a recording. Red plays any `orders`."""
        game = scenario, adversary, users
        if game not in self._built:
            self._built[game] = _build(*game)
        cyborg, env = self._built[game]
        random.seed(seed)
        env.reset()
        steps = []
        red = cyborg.environment_controller.agent_interfaces["Red"].agent
        vars(red).pop("get_action", None)
        for step, action in enumerate(actions):
            if orders:
                ordered = _ordered(orders[step], cyborg.environment_controller.state)
                red.get_action = lambda *_, ordered=ordered: ordered
            observation, reward, _, _ = env.step(action)
            state = cyborg.environment_controller.state
            steps.append(
                {
                    "observation": "".join(map(str, observation)),
                    "reward": reward,
                    "red": _describe(cyborg.get_last_action("Red"), state),
                    "access": _access(state),
                    "stream": _stream(),
                }
            )
        return {field: [step[field] for step in steps] for field in steps[0]}


def _build(scenario: str, adversary: str, users: str) -> Any:
    from CybORG import Agents, CybORG
    from CybORG.Agents.Wrappers import ChallengeWrapper

    green = Agents.GreenAgent if users == "awake" else Agents.SleepAgent
    agents = {"Red": getattr(Agents, AGENTS[adversary]), "Green": green}
    cyborg = CybORG(scenario, "sim", agents=agents)
    return cyborg, ChallengeWrapper("Blue", cyborg)


def _ordered(order: str, state: Any) -> Any:
    """Such as `Impact Op_Server0`. CybORG itself checks that red knows what it names."""
    from CybORG.Shared import Actions

    move, _, host = order.partition(" ")
    kind, own = getattr(Actions, move), {"session": 0, "agent": "Red"}
    if move == "Sleep":
        return kind()
    if move in ("PrivilegeEscalate", "Impact"):
        return kind(**own, hostname=host)
    address = next(ip for ip, name in state.ip_addresses.items() if name == host)
    if move == "DiscoverRemoteSystems":
        return kind(**own, subnet=next(cidr for cidr in state.subnets if address in cidr))
    if move not in PORTS:
        return kind(**own, ip_address=address)
    seen = set(state.sessions["Red"][0].ports.get(address, ()))
    if PORTS[move] in seen and (move != "SQLInjection" or seen & {80, 443}):
        return Actions.ExploitRemoteService(**own, ip_address=address, priority=kind)
    return kind(**own, ip_address=address, target_session=0)


def _describe(action: Any, state: Any) -> str:
    action = getattr(action, "action", action)  # one that was not valid
    words = [RED_VERBS.get(type(action).__name__, type(action).__name__)]
    if hasattr(action, "subnet"):
        words.append(state.subnets[action.subnet].name)
    elif hasattr(action, "ip_address"):
        words.append(state.ip_addresses[action.ip_address])
    elif hasattr(action, "hostname"):
        words.append(action.hostname)
    return " ".join(words)


def _access(state: Any) -> str:
    levels = dict.fromkeys(state.hosts, 0)
    for session in state.sessions["Red"].values():
        level = 2 if session.username in ("root", "SYSTEM") else 1
        levels[session.host] = max(levels[session.host], level)
    return "".join(map(str, levels.values()))


def _stream() -> int:
    """The last word that was drawn, before tempering. It differs once any draw does."""
    *words, position = random.getstate()[1]
    return words[position - 1]


if __name__ == "__main__":
    sys.path[0] = sys.argv[1]
    rpc = runpy.run_path(str(Path(__file__).parents[3] / "core/rpc.py"))
    rpc["serve_driver"](Driver())
