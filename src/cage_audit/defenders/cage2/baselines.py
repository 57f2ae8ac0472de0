"""The challenge's own baselines."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from cage_audit.defenders.cage2.base import Actions, Alerts, Defender
from cage_audit.games.cage2.engine.blue import FITS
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


class Routine(Defender):
    """Repeats a list of actions, whatever it sees."""

    actions: Sequence[int]

    def begin(self, seeds: Sequence[int], steps: int) -> None:
        plan = np.resize(np.array(self.actions, np.int64), steps)
        self._plan = iter(plan[:, None].repeat(len(seeds), axis=1))

    def act(self, observations: NDArray[np.int8], alerts: Alerts) -> Actions:
        return next(self._plan)


class Sleep(Routine):
    actions = (SLEEP,)


class RestoreInTurn(Routine):
    """The leaderboard's "Blue React Restore": react-restore, shown one stale observation.

    That is the first of an episode, in which every host has a process id.
    """

    evaluator_resets = 2  # one of CybORG, and one of its wrapper

    actions = (MONITOR, *(FIRST_RESTORE + host for host in range(HOSTS) if host != USER0))


class Random(Defender):
    choices = np.arange(ACTIONS)
    _shared: NDArray[np.void] | None = None

    def share(self, streams: NDArray[np.void]) -> None:
        self._shared = streams

    def begin(self, seeds: Sequence[int], steps: int) -> None:
        if self._shared is None:
            plans = [np.random.default_rng(seed).choice(self.choices, steps) for seed in seeds]
            self._plan = iter(np.stack(plans, axis=1))

    def act(self, observations: NDArray[np.int8], alerts: Alerts) -> Actions:
        if self._shared is None:
            return next(self._plan)
        actions = np.empty(len(observations), np.int64)
        _choose(self._shared, self.choices, actions)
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

    def begin(self, seeds: Sequence[int], steps: int) -> None:
        self._last = np.full(len(seeds), SLEEP)

    def act(self, observations: NDArray[np.int8], alerts: Alerts) -> Actions:
        hosts = alerts["host"].astype(np.int64)
        answers = (self._last == MONITOR) & alerts["shows_shell"] & (hosts != USER0)
        self._last = np.where(answers, self.first_answer + hosts, MONITOR)
        return self._last


class ReactRemove(React):
    first_answer = FIRST_REMOVE


class ReactRestore(React):
    first_answer = FIRST_RESTORE
