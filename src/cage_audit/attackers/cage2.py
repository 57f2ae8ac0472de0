"""CAGE 2's scripts weigh each move on each host."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from cage_audit.attackers import space
from cage_audit.attackers.space import Point, rounded
from cage_audit.core.game import GameSettings
from cage_audit.games.cage2.adversary_files import FILES, MOVES, VERBS, Weighted, as_adversary
from cage_audit.games.cage2.scenario import as_scenario
from cage_audit.games.cage2.spec import Access, Outcome, RedVerb
from cage_audit.games.cage2.weighted_red import WeightedRed

_LEAST, _MOST = -8, 16  # the logarithm of a weight. Below the least, it is 0.
_NONE = math.exp(_LEAST - 1)
_AGAIN = -4  # that of repeating a move, at the origin


class Space(space.Space):
    """A point has the wait, `again`, a term for each move, one for each host, and each pair's own.

    The shared terms let one step of the search favour a move everywhere, or a host as a whole.
    """

    rate, rivals = 12_000, ("b-line", "meander")
    notes = ("Stock adds a score against each of CybORG's three attackers. The others are of one.",)

    def __init__(self, settings: GameSettings) -> None:
        super().__init__(settings)
        scenario = as_scenario(settings.scenario, settings.network)
        self._hosts = scenario.network.host_names
        facts = scenario.rules("sleep", settings.revision)["hosts"][: len(self._hosts)]
        # [host, move]. It leaves out those that can never work.
        self._slots = np.hstack(
            [np.ones((len(facts), len(VERBS)), bool), facts["yields"] > Access.NONE]
        )
        self._slots[:, VERBS.index("impact")] = facts["service_pid"] > 0
        self._slots[:, VERBS.index("sweep")] = False  # the move's own term serves
        self._parts = np.cumsum([1, len(VERBS), len(MOVES), len(facts)])
        self.size = int(self._parts[-1] + self._slots.sum())

    def document(self, point: Point) -> dict[str, Any]:
        (wait,), again, by_move, by_host, own = np.split(point, self._parts)
        table = by_host[:, None] + by_move
        table[self._slots] += own
        return {
            "wait": max(round(wait), 0),
            "moves": _weights(MOVES[:1], by_move[:1]),
            "hosts": {
                host: _weights(np.compress(slots, MOVES).tolist(), row[slots])
                for host, row, slots in zip(self._hosts, table, self._slots, strict=True)
            },
            "again": _weights(VERBS, again + _AGAIN),
        }

    def known(self) -> list[Point]:
        scripts: Any = map(as_adversary, FILES.panel)
        return [self._point_of(each) for each in scripts if not each.strangers(self._hosts)]

    def enlist(self, simulator: Any, points: Sequence[Point], seeds: int) -> None:
        scripts = [Weighted(**self.document(point)) for point in points]
        simulator.attacker = WeightedRed(scripts, seeds, self._hosts, simulator.rules)

    def moves(self, steps: Any) -> dict[str, tuple[int, int]]:
        worked = steps.red_outcome == Outcome.WORKED
        return {
            name: ((ran := steps.red_verb == RedVerb[name.upper()]).sum(), (ran & worked).sum())
            for name in VERBS
        }

    def habits(self, steps: Any) -> list[str]:
        wait = (steps.red_verb == RedVerb.SLEEP).cumprod(axis=1).sum(axis=1).min()
        told = [f"It sleeps through the first {wait} of its steps."] * bool(wait)
        if len(targets := steps.red_target[steps.red_verb == RedVerb.EXPLOIT]):
            told.append(f"It exploits {self._hosts[np.bincount(targets).argmax()]} most often.")
        return told

    def _point_of(self, script: Weighted) -> Point:
        table = np.log(np.maximum(script.table(self._hosts), _NONE))
        again = np.log([max(script.again.get(verb, 0), _NONE) for verb in VERBS])
        shared = np.zeros(len(MOVES) + len(self._hosts))
        shared[0] = table[:, 0].max()
        return np.concatenate([[script.wait], again - _AGAIN, shared, table[self._slots]])


def _weights(names: Sequence[str], logarithms: Point) -> dict[str, float]:
    pairs = zip(names, logarithms.tolist(), strict=True)
    return {name: rounded(math.exp(min(each, _MOST))) for name, each in pairs if each > _LEAST}
