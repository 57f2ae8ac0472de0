"""CAGE 4 in words."""

from collections.abc import Sequence
from itertools import groupby

from cage_audit import parallel_env
from cage_audit.games.cage4.engine.actions import DURATION, VERB_NAMES, Verb
from cage_audit.games.cage4.engine.layout import AGENT_NAMES, SUBNET_NAMES
from cage_audit.games.cage4.text import describe_alerts, describe_status
from cage_audit.llm.play.episode import Episode, Move, View
from cage_audit.llm.play.record import Setup

_HOST = {"host": "The full name of one of your hosts."}
_LINK = {"source": "The subnet that the traffic comes from.", "zone": "One of your own subnets."}
_BRIEFING = """\
You are one of five agents who defend a simulated network. Lose as few points as you can.
Your hosts:
{hosts}
The subnets: {subnets}.
Attackers start in the contractor's network, which nobody defends. They spread by exploits and \
by phishing, take root, and then degrade or stop services.
The team loses points when a user's work fails, when a firewall stops a user, and when an \
attacker strikes at an operational service. Losses in an operational zone count ten times during \
its mission, A or B. Each restore costs 1.
A zone's policy names the subnets that it is meant to have no traffic with in this phase.
You are told of suspicious processes and connections on your hosts. Some are false alarms, and \
some attacks show nothing. You are not asked again until your action has ended.
Answer with one tool call. Without tools, end with a line such as: remove {example}
The actions are sleep, monitor, analyse HOST, remove HOST, restore HOST, deploy_decoy HOST, \
block_traffic_zone SOURCE ZONE and allow_traffic_zone SOURCE ZONE."""


def _move(verb: Verb, description: str, arguments: dict[str, str]) -> tuple[str, Move]:
    return verb.name.lower(), Move(f"{description} Steps taken: {DURATION[verb]}.", arguments)


class Cage4Episode(Episode):
    MOVES = dict(
        [
            _move(Verb.SLEEP, "Do nothing.", {}),
            _move(Verb.MONITOR, "Do nothing more than the monitoring of every step.", {}),
            _move(Verb.ANALYSE, "Look at a host's files. You are not shown the result.", _HOST),
            _move(Verb.REMOVE, "Kill suspicious processes. It does not work against root.", _HOST),
            _move(Verb.RESTORE, "Reimage a host, which evicts attackers. Costs 1.", _HOST),
            _move(Verb.DEPLOY_DECOY, "Start a false service, which reveals attacks.", _HOST),
            _move(Verb.BLOCK_TRAFFIC_ZONE, "Block traffic from a subnet.", _LINK),
            _move(Verb.ALLOW_TRAFFIC_ZONE, "Lift a block.", _LINK),
        ]
    )

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self._env = parallel_env(setup.seed, setup.adversary, setup.steps)
        self._observations, infos = self._env.reset()
        self.length = setup.steps - 1  # CybORG signals the end one step early
        self.labels = [
            {a: label for a, label in enumerate(self._env.action_labels(name)) if mask[a]}
            for name, mask in ((name, infos[name]["action_mask"]) for name in AGENT_NAMES)
        ]

    def briefing(self, agent: int) -> str:
        labels = self.labels[agent].values()
        hosts = [label.split()[1] for label in labels if label.startswith("Restore")]
        kinds = (list(alike) for _, alike in groupby(hosts, lambda host: host.rpartition("_")[0]))
        ranges = (" to ".join(dict.fromkeys([alike[0], alike[-1]])) for alike in kinds)
        subnets = ", ".join(SUBNET_NAMES)
        return _BRIEFING.format(hosts="\n".join(ranges), subnets=subnets, example=hosts[0])

    def view(self, agent: int) -> View:
        observation = self._observations[AGENT_NAMES[agent]]
        alerts = [] if self.setup.blind else describe_alerts(agent, observation)
        return View(alerts, describe_status(agent, observation))

    def duration(self, agent: int, action: int) -> int:
        return int(DURATION[VERB_NAMES.index(self.labels[agent][action].split()[0])])

    def step(self, actions: Sequence[int]) -> float:
        by_name = dict(zip(AGENT_NAMES, actions, strict=True))
        self._observations, rewards, *_ = self._env.step(by_name)
        return rewards[AGENT_NAMES[0]]
