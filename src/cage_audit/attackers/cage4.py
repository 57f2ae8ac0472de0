"""CAGE 4's scripts are CybORG's own finite-state agent, with other odds and priorities."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cage_audit.attackers import space
from cage_audit.attackers.space import Point, rounded
from cage_audit.games.cage4.adversary_files import FILES, as_adversary
from cage_audit.games.cage4.engine.actions import FIRST_RED_VERB, TARGETS
from cage_audit.games.cage4.engine.adversaries import MOVES, MOVES_AT, Adversary
from cage_audit.games.cage4.red_features import GROUPS

# A point has a weight for each of these, and then whether red prefers servers.
_SLOTS = [(foothold, move) for foothold, moves in MOVES_AT.items() for move in moves]
_WIDEST_GAP = 100  # between one priority and the next
_RARE = 0.004  # odds that round to none, and that a search can raise again


class Space(space.Space):
    rate, rivals = 6000, ("wrecker",)
    outsiders = ({"base": "stock"},)  # it draws evenly among hosts, which no priorities do
    features = {"grouped": True}
    size = len(_SLOTS) + 1

    def document(self, point: Point) -> dict[str, Any]:
        weights = dict(
            zip(_SLOTS, np.exp((point[:-1] - point[:-1].max()).clip(-500)).tolist(), strict=True)
        )
        rows = {at: {move: weights[at, move] for move in moves} for at, moves in MOVES_AT.items()}
        priorities = _drawn_together(np.array([sum(row.values()) for row in rows.values()]))
        return {
            "odds": {at: _odds(row) for at, row in rows.items()},
            "priorities": dict(zip(rows, map(rounded, priorities.tolist()), strict=True)),
            "prefers_servers": bool(point[-1] > 0),
        }

    def known(self) -> list[Point]:
        scripts: Any = map(as_adversary, (*FILES.panel, *self.rivals))
        return [_point_of(script) for script in scripts]

    def enlist(self, simulator: Any, points: Sequence[Point], seeds: int) -> None:
        documents: Any = map(self.document, points)
        scripts = (Adversary(**d | {"priorities": (*d["priorities"].values(),)}) for d in documents)
        simulator.worlds["tactics"] = np.repeat([each.tactics() for each in scripts], seeds)

    def moves(self, steps: Any) -> dict[str, tuple[int, int]]:
        verbs = steps.red // TARGETS - FIRST_RED_VERB
        names = (f"{move} scan" if move in ("aggressive", "stealth") else move for move in MOVES)
        return {
            name: ((ran := verbs == verb).sum(), (ran & steps.red_worked).sum())
            for verb, name in enumerate(names)
        }

    def prior(self, point: Point) -> NDArray[np.float64]:
        """Milder than the script, so that the learner still tries other moves."""
        logits = point[[_SLOTS.index((foothold, move)) for foothold, move, _ in GROUPS]]
        logits = (logits - logits.mean()) * min(1, 3 / (logits.std() + 1e-9))
        return np.append(logits, np.quantile(logits, 0.25))


def _drawn_together(weights: Point) -> Point:
    """From 1,000 down. A wider gap hardly changes play, and a later search cannot cross it."""
    order = np.argsort(-weights, kind="stable")
    ratios = np.maximum(weights[order][1:] / weights[order][:-1], 1 / _WIDEST_GAP)
    return np.cumprod([1000, *ratios])[np.argsort(order)]


def _odds(weights: dict[str, float]) -> dict[str, float]:
    """In hundredths, with what rounding leaves over going to the likeliest."""
    shares = {move: round(100 * each / sum(weights.values())) for move, each in weights.items()}
    shares[max(shares, key=shares.__getitem__)] += 100 - sum(shares.values())
    return {move: share / 100 for move, share in shares.items() if share}


def _point_of(script: Adversary) -> Point:
    priorities = dict(zip(MOVES_AT, script.priorities or (), strict=True))
    weights = [priorities[at] * script.odds[at].get(move, _RARE) for at, move in _SLOTS]
    return np.append(np.log(weights), 1 if script.prefers_servers else -1)
