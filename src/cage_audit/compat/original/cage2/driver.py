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
RED_VERBS = {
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
        self, scenario: str, adversary: str, users: str, seed: int, actions: list[int]
    ) -> dict[str, Any]:
        """One episode, in the terms of a recording."""
        game = scenario, adversary, users
        if game not in self._built:
            self._built[game] = _build(*game)
        cyborg, env = self._built[game]
        random.seed(seed)
        env.reset()
        steps = []
        for action in actions:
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
