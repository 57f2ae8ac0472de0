"""The search over scripts: CMA-ES from a few starts, and then a play-off on other seeds.

Scores are noisy. CMA-ES averages over a generation and keeps no lucky winner, and its diagonal form
needs no linear algebra, whose last bits differ between machines.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from cmaes import SepCMA

from cage_audit.attackers.space import Point, Space

FIRST_SEED = 2_000_000  # no reported score uses a seed from here on
_SEEDS_A_SEARCH = 100_000
_GENERATIONS, _MOST_POINTS, _FEWEST_POINTS = 60, 32, 8
_EPISODES_A_RUN, _MOST_RUNS = 4000, 4
_STEP_SIZE = 2.0  # about a sevenfold change in a weight

Play = Callable[[Sequence[Point], range], list[float]]  # the defender's mean against each


class Plan(NamedTuple):
    """How a budget of episodes is shared out. A small one only chooses among the known scripts."""

    screening: int  # seeds for each known script
    runs: int
    generations: int  # in a run
    points: int  # in a generation
    seeds: int  # for each of those
    play_off: int  # seeds for each finalist

    @classmethod
    def of(cls, episodes: int, known: int) -> "Plan":
        runs = min(max(episodes // _EPISODES_A_RUN, 1), _MOST_RUNS)
        screening = min(episodes // (6 * known), 100)
        each = (episodes * 5 // 6 - screening * known) // runs
        points = min(max(each // _GENERATIONS, _FEWEST_POINTS), _MOST_POINTS)
        seeds = max(each // (points * _GENERATIONS), 1)
        if screening < 4:
            return cls(max(episodes // known, 1), 0, 0, 0, 0, 0)
        generations, play_off = each // (points * seeds), episodes // (6 * (runs + 1))
        return cls(screening, runs, generations, points, seeds, play_off)

    def episodes(self, known: int) -> int:
        evolving = self.runs * self.generations * self.points * self.seeds
        return self.screening * known + evolving + self.play_off * (self.runs + 1)


def search(space: Space, play: Play, episodes: int, seed: int = 0) -> Point:
    """The script that leaves the defender its lowest score."""
    known, first = space.known(), FIRST_SEED + seed * _SEEDS_A_SEARCH
    plan = Plan.of(episodes, len(known))

    def scores(points: Sequence[Point], seeds: int) -> list[float]:
        """All play the same seeds, which nothing has played before."""
        nonlocal first
        first += seeds
        return play(points, range(first - seeds, first))

    best, *others = (known[place] for place in np.argsort(scores(known, plan.screening)))
    finalists, blank = [best], np.zeros(space.size)
    for run, start in enumerate([best, blank, *others, blank, blank][: plan.runs]):
        dice = seed * _MOST_RUNS + run
        optimiser = SepCMA(start.copy(), _STEP_SIZE, seed=dice, population_size=plan.points)
        means = []
        for _ in range(plan.generations):
            points = [optimiser.ask() for _ in range(plan.points)]
            optimiser.tell(list(zip(points, scores(points, plan.seeds), strict=True)))
            means.append(optimiser.mean.copy())
        # Scores are noisy, so the mean wanders about the optimum. Its average lies nearer.
        finalists.append(np.mean(means[len(means) * 3 // 4 :], axis=0))
    return finalists[np.argmin(scores(finalists, plan.play_off))] if plan.runs else best
