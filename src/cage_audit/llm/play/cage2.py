"""CAGE 2 in words."""

from collections.abc import Sequence

import numpy as np

from cage_audit import cage2_env
from cage_audit.games.cage2.spec import ACTION_LABELS, FIRST_DECOY, FIRST_RESTORE, HOST_NAMES, HOSTS
from cage_audit.games.cage2.text import describe_observation
from cage_audit.llm.play.episode import Episode, Move, View
from cage_audit.llm.play.record import Setup

_HOST = {"host": "A host's name, such as User1."}
_SERVICES = [a.split()[0].removeprefix("Decoy") for a in ACTION_LABELS[FIRST_DECOY:FIRST_RESTORE]]
_BRIEFING = f"""\
You defend a simulated network, one action a step. Lose as few points as you can.
Hosts: {", ".join(HOST_NAMES)}.
An attacker holds User0 for good. It scans a host, exploits it and then takes root. It moves \
from the User hosts through the Enterprise servers towards Op_Server0.
Each step that it has root costs 1 on an Enterprise server or Op_Server0, and 0.1 on another \
host but User0. Each step that it keeps Op_Server0's service down costs 10.
You are told of scans and exploits, most of the time, and how far each host is known to be \
compromised.
Answer with one tool call. Without tools, end with a line such as: analyse User1
The actions are sleep, monitor, analyse HOST, remove HOST, restore HOST and decoy SERVICE HOST."""


class Cage2Episode(Episode):
    MOVES = {
        "sleep": Move("Do nothing."),
        "monitor": Move("Do nothing more than the monitoring that runs at every step."),
        "analyse": Move("Look for malware on a host, which shows whether it is rooted.", _HOST),
        "remove": Move("Kill suspicious processes. It does not work against root.", _HOST),
        "restore": Move("Reimage a host, which evicts the attacker and decoys. Costs 1.", _HOST),
        "decoy": Move(
            "Start a false service, on which exploits fail. Its port must be free.",
            {"service": f"One of {', '.join(_SERVICES[::HOSTS])}.", **_HOST},
        ),
    }

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self._env = cage2_env(setup.adversary, setup.steps, setup.revision)
        self._observation, _ = self._env.reset(seed=setup.seed)
        self.length, self.labels = setup.steps, [dict(enumerate(ACTION_LABELS))]

    def briefing(self, agent: int) -> str:
        return _BRIEFING

    def view(self, agent: int) -> View:
        shown = np.zeros_like(self._observation) if self.setup.blind else self._observation
        return View(describe_observation(shown).splitlines(), [])

    def step(self, actions: Sequence[int]) -> float:
        self._observation, reward, *_ = self._env.step(actions[0])
        return reward
