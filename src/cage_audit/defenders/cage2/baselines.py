"""The challenge's own baselines."""

import numpy as np
from numpy.typing import NDArray

from cage_audit.defenders.cage2.base import Actions, Defender
from cage_audit.games.cage2.engine.blue import RUNS_ON
from cage_audit.games.cage2.engine.simulator import Sight
from cage_audit.games.cage2.network import Network
from cage_audit.games.cage2.spec import BLUE_ACTIONS, NOBODY, Verb
from cage_audit.jit import kernel
from cage_audit.jit.mersenne import below


def _monitor(network: Network) -> int:
    """Sleep does the same, and every network has it."""
    name = "Monitor" if "Monitor" in network.outline.blue_actions else "Sleep"
    return network.outline.actions.index((name, NOBODY))


class RestoreInTurn(Defender):
    """The leaderboard's "Blue React Restore": react-restore, shown one stale observation.

    That is the first of an episode, in which every host has a process id.
    """

    evaluator_resets = 2  # one of CybORG, and one of its wrapper

    def start(self, sight: Sight) -> None:
        super().start(sight)
        network, spared = sight.network, sight.network.number_of("User0")
        actions = enumerate(network.outline.actions)
        restores = [n for n, (name, host) in actions if name == "Restore" and host != spared]
        self._turns = [_monitor(network), *restores]

    def act(self, sight: Sight) -> Actions:
        return np.array(self._turns[sight.steps_played() % len(self._turns)])


class Random(Defender):
    """As published, it calls Python's `random`, and so draws from the simulator's stream."""

    def choices_on(self, network: Network) -> list[int]:
        return list(range(len(network.outline.actions)))

    def start(self, sight: Sight) -> None:
        super().start(sight)
        self.choices = np.array(self.choices_on(sight.network))
        if sight.streams is None:
            generators = map(np.random.default_rng, sight.seeds)
            self._plan = np.stack([each.choice(self.choices, sight.length) for each in generators])

    def act(self, sight: Sight) -> Actions:
        if sight.streams is None:
            return self._plan[:, sight.steps_played()]
        actions = np.empty(len(sight), np.int64)
        _choose(sight.streams, self.choices, actions)
        return actions


@kernel
def _choose(streams: NDArray, choices: NDArray, actions: NDArray) -> None:
    for index in range(len(actions)):
        actions[index] = choices[below(streams[index], len(choices))]


class RandomDecoys(Random):
    """Decoys that fit the hosts on red's way in, and now and then a Remove or a Restore there."""

    def choices_on(self, network: Network) -> list[int]:
        hosts = network.hosts
        links = ({at, s.host} for at, host in enumerate(hosts) for s in host.shows if s.host != at)
        attacked = set().union(*links) - {network.home} or range(len(hosts))
        decoys, others = [], []
        for number, (name, host) in enumerate(network.outline.actions):
            verb, decoy = BLUE_ACTIONS[name]
            if host in attacked and verb == Verb.DECOY:
                fits = decoy == NOBODY or RUNS_ON[int(hosts[host].image.is_windows), decoy]
                decoys += [(host, number)] * 2 * bool(fits)
            elif host in attacked and verb != Verb.ANALYSE:
                others.append(number)
        return [*(number for _, number in sorted(decoys)), *others] or [_monitor(network)]


class React(Defender):
    """Monitors, and answers a reverse shell. It misses any that is reported while it answers."""

    answer: str

    def start(self, sight: Sight) -> None:
        super().start(sight)
        network = sight.network
        self._monitor, self._spared = _monitor(network), network.number_of("User0")
        self._first_answer = network.outline.actions.index((self.answer, 0))
        self._last = np.full(len(sight), NOBODY)

    def act(self, sight: Sight) -> Actions:
        alerts = sight.alerts()
        hosts = alerts["host"].astype(np.int64)
        answers = (self._last == self._monitor) & alerts["shows_shell"] & (hosts != self._spared)
        self._last = np.where(answers, self._first_answer + hosts, self._monitor)
        return self._last


class ReactRemove(React):
    answer = "Remove"


class ReactRestore(React):
    answer = "Restore"


BASELINES: dict[str, type[Defender]] = {
    "react-remove": ReactRemove,
    "react-restore": ReactRestore,
    "restore-in-turn": RestoreInTurn,
    "random": Random,
    "random-decoys": RandomDecoys,
}
