"""The challenge's own baselines."""

import numpy as np
from numpy.typing import NDArray

from cage_audit.defenders.cage2.base import Actions, Defender
from cage_audit.games.cage2.engine.blue import FITS
from cage_audit.games.cage2.engine.simulator import Sight
from cage_audit.games.cage2.spec import (
    ACTIONS,
    ENTERPRISE0,
    ENTERPRISE1,
    ENTERPRISE2,
    FIRST_DECOY,
    FIRST_REMOVE,
    FIRST_RESTORE,
    HOSTS,
    MONITOR,
    OP_SERVER,
    SLEEP,
    USER0,
    USER1,
    Decoy,
)
from cage_audit.jit import kernel
from cage_audit.jit.mersenne import below

_ATTACKED = (ENTERPRISE0, ENTERPRISE1, ENTERPRISE2, OP_SERVER, *range(USER1, HOSTS))
_FITTING = [(host, decoy) for host in _ATTACKED for decoy in Decoy if FITS[host, decoy]]


class RestoreInTurn(Defender):
    """The leaderboard's "Blue React Restore": react-restore, shown one stale observation.

    That is the first of an episode, in which every host has a process id.
    """

    evaluator_resets = 2  # one of CybORG, and one of its wrapper
    _TURNS = (MONITOR, *(FIRST_RESTORE + host for host in range(HOSTS) if host != USER0))

    def act(self, sight: Sight) -> Actions:
        return np.array(self._TURNS[sight.steps_played() % len(self._TURNS)])


class Random(Defender):
    """As published, it calls Python's `random`, and so draws from the simulator's stream."""

    choices = np.arange(ACTIONS)

    def start(self, sight: Sight) -> None:
        super().start(sight)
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

    choices = np.array(
        [
            *(FIRST_DECOY + HOSTS * decoy + host for host, decoy in _FITTING for _ in range(2)),
            *(first + host for first in (FIRST_REMOVE, FIRST_RESTORE) for host in _ATTACKED),
        ]
    )


class React(Defender):
    """Monitors, and answers a reverse shell. It misses any that is reported while it answers."""

    first_answer: int  # the Remove or the Restore of host 0

    def start(self, sight: Sight) -> None:
        super().start(sight)
        self._last = np.full(len(sight), SLEEP)

    def act(self, sight: Sight) -> Actions:
        alerts = sight.alerts()
        hosts = alerts["host"].astype(np.int64)
        answers = (self._last == MONITOR) & alerts["shows_shell"] & (hosts != USER0)
        self._last = np.where(answers, self.first_answer + hosts, MONITOR)
        return self._last


class ReactRemove(React):
    first_answer = FIRST_REMOVE


class ReactRestore(React):
    first_answer = FIRST_RESTORE


BASELINES: dict[str, type[Defender]] = {
    "react-remove": ReactRemove,
    "react-restore": ReactRestore,
    "restore-in-turn": RestoreInTurn,
    "random": Random,
    "random-decoys": RandomDecoys,
}
