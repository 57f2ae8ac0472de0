"""Many scripts against one built-in defender, each in worlds of its own in one simulator."""

import threading
from collections.abc import Sequence
from concurrent.futures import Executor
from functools import partial

import numpy as np
from numpy.typing import NDArray

from cage_audit.attackers.space import Point, Space
from cage_audit.core.arm import Arm
from cage_audit.core.game import Cell
from cage_audit.games.simulator import Simulator
from cage_audit.play.attack import IDLE, play_step
from cage_audit.play.loop import Loop, chunks
from cage_audit.play.seated import Seated

_FEWEST_WORLDS = 32  # that are worth a thread

Job = tuple[Cell, Sequence[int], Sequence[int]]  # with the places of some points, and some seeds


class Lockstep:
    """Each episode is as it would be alone, so no score depends on the workers."""

    def __init__(
        self, arm: Arm, space: Space, objective: str, pool: Executor, workers: int
    ) -> None:
        built_in = arm.built_in
        assert built_in
        self._arm, self._space, self._objective = arm, space, objective
        self._pool, self._workers, self._own = pool, workers, threading.local()
        self._build = partial(built_in.build, arm, built_in.weights(arm))
        self._loop, self._reads = Loop(arm, self._build()), built_in.reads_in(arm)
        self._cells = arm.rules.cells(arm.settings._replace(adversary=IDLE))

    def __call__(self, points: Sequence[Point], seeds: range) -> list[float]:
        share = max(-(-len(points) * len(seeds) // self._workers), _FEWEST_WORLDS)
        jobs = [
            (cell, places, some)
            for cell in self._cells
            for worlds in [min(self._loop.size(cell), share)]
            for some in chunks(seeds, worlds)
            for places in chunks(range(len(points)), worlds // len(some))
        ]

        def play(job: Job) -> NDArray[np.float64]:
            cell, places, some = job
            return self._play(cell, [points[place] for place in places], some)

        totals = np.zeros((len(points), len(seeds)))
        for (_, places, some), scores in zip(jobs, self._pool.map(play, jobs), strict=True):
            totals[np.ix_(places, [seed - seeds.start for seed in some])] += scores
        return totals.mean(axis=1).tolist()

    def _play(self, cell: Cell, points: list[Point], seeds: Sequence[int]) -> NDArray[np.float64]:
        """[point, seed]"""
        own, every = self._own, [*seeds] * len(points)
        if not hasattr(own, "policy"):
            own.policy, own.simulators = self._build(), {}  # one costs as much as its episodes
        if len(own.simulators.get(cell, ())) != len(every):
            own.simulators[cell] = self._arm.rules.simulator(every, self._loop.settings(cell))
        simulator: Simulator = own.simulators[cell]
        self._space.enlist(simulator, points, len(seeds))
        simulator.reset(every)
        defender, totals = Seated(own.policy, self._reads, simulator, every), np.zeros(len(every))
        while not simulator.done:
            totals += play_step(simulator, defender, self._objective)
        return totals.reshape(len(points), -1)
