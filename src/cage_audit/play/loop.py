"""The one episode loop, for every game and every defender, under either protocol."""

import threading
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager
from itertools import groupby
from typing import Any, NamedTuple, Protocol, TypeVar

import numpy as np

from cage_audit.core.arm import Arm
from cage_audit.core.game import Batch, Cell, GameSettings
from cage_audit.games.policy import Decision, Policy
from cage_audit.games.simulator import Simulator
from cage_audit.play.match import Match
from cage_audit.play.team import Teammates

_MOST_STEPS = 32_000  # in a batch, whose memory grows with them

Job = TypeVar("Job")
Result = TypeVar("Result")
NewSimulator = Callable[[Sequence[int], GameSettings], Simulator]


class Backend(Protocol):
    """A user's checkout of the original, which plays in place of our engine."""

    def about(self) -> dict[str, Any]:
        """For a trace's header."""

    def simulator(self, seed: int, settings: GameSettings) -> AbstractContextManager[Simulator]: ...


class Round(NamedTuple):
    """Episodes that are played in lockstep."""

    cell: Cell
    seeds: Sequence[int]
    policy_seeds: Sequence[int]
    simulator: Simulator | None = None  # None is a new one, built from the seeds


class Loop:
    """An arm, with the policy that plays it."""

    def __init__(self, arm: Arm, policy: Policy, new_simulator: NewSimulator | None = None) -> None:
        self.arm, self.policy, self._game = arm, policy, arm.rules
        self._prices, self._new_simulator = arm.load_prices(), new_simulator or arm.rules.simulator
        self._reads: Collection[str] = arm.built_in.reads_in(arm) if arm.built_in else ()
        self.mates = Teammates(arm) if arm.teammates else None
        self._team = [policy, self.mates.policy] if self.mates else [policy]

    def settings(self, cell: Cell) -> GameSettings:
        changes: Any = {"adversary": cell.adversary, "steps": cell.steps}
        return self.arm.settings._replace(**changes, mended=self.policy.mends)

    def size(self, cell: Cell) -> int:
        return min(
            *(each.episodes_at_once for each in self._team), max(_MOST_STEPS // cell.steps, 1)
        )

    def rounds(self, size: int | None = None) -> Iterator[Round]:
        """Cell after cell. As published, each must be played before the next is asked for."""
        arm = self.arm
        if arm.is_serial:
            seed, resets = arm.first_seed, self.policy.evaluator_resets
            for cell, simulator, later in self._game.evaluator(
                lambda cell: self.simulator(Round(cell, [seed], [])),
                arm.cells,
                arm.episodes,
                resets,
            ):
                yield Round(cell, [seed], [arm.policy_seed(seed) + later], simulator)
        else:
            for cell in arm.cells:
                for seeds in chunks(arm.seeds, size or self.size(cell)):
                    yield Round(cell, seeds, [*map(arm.policy_seed, seeds)])

    def simulator(self, of: Round) -> Simulator:
        return of.simulator or self._new_simulator(of.seeds, self.settings(of.cell))

    def match(self, simulator: Simulator, policy_seeds: Sequence[int]) -> Match:
        overtime = all(each.plays_overtime for each in self._team)
        steps = simulator.steps if overtime else simulator.length
        if self.mates:
            self.mates.start(simulator, policy_seeds)
        scored = steps - (self.arm.is_serial and self.policy.drops_last_reward)
        return Match(self.arm, self._prices, simulator, steps, scored, self.mates)

    def play(self, of: Round) -> tuple[Batch, Match]:
        simulator, policy = self.simulator(of), self.policy
        simulator.reset()
        match = self.match(simulator, of.policy_seeds)
        sight = simulator.sight(self._reads, of.policy_seeds)
        policy.start(sight)
        for _ in range(match.steps):
            if match.is_overdrawn:
                decision = Decision.of(simulator.sleeps())
            else:
                decision = policy.decide(sight)
                match.pay(policy.spend)
            match.step(decision)
        return match.finish(of.seeds, of.policy_seeds, of.cell.name), match


def play_with(
    arm: Arm,
    build: Callable[[], Policy],
    batch_size: int | None = None,
    workers: int = 1,
    backend: Backend | None = None,
) -> Iterator[Batch]:
    """The arm's episodes, in order. Each thread builds a policy of its own."""
    own = threading.local()
    own.loop = loop = Loop(arm, build())

    def play(of: Round) -> Batch:
        if not hasattr(own, "loop"):
            own.loop = Loop(arm, build())
        if not backend:
            return own.loop.play(of)[0]
        with backend.simulator(of.seeds[0], loop.settings(of.cell)) as simulator:
            return own.loop.play(of._replace(simulator=simulator))[0]

    if arm.is_serial:
        return joined(map(play, loop.rounds()), min(map(loop.size, arm.cells)))
    return in_order(play, loop.rounds(1 if backend else batch_size), workers)


def chunks(items: Sequence[int], size: int) -> Iterator[Sequence[int]]:
    return (items[start : start + size] for start in range(0, len(items), size))


def in_order(do: Callable[[Job], Result], jobs: Iterable[Job], workers: int) -> Iterator[Result]:
    """On threads. Only a few results are in memory at once."""
    if workers == 1:
        yield from map(do, jobs)
        return
    running: deque[Future[Result]] = deque()
    with ThreadPoolExecutor(workers) as pool:
        for job in jobs:
            running.append(pool.submit(do, job))
            if len(running) > workers:
                yield running.popleft().result()
        yield from (future.result() for future in running)


def joined(batches: Iterable[Batch], most: int) -> Iterator[Batch]:
    """Up to `most` neighbours of one cell become one, since a trace takes large batches faster."""
    for _, same in groupby(enumerate(batches), lambda at: (at[1].episodes[0].cell, at[0] // most)):
        parts = [batch for _, batch in same]
        columns = map(np.concatenate, zip(*(batch.steps for batch in parts), strict=True))
        yield Batch([e for batch in parts for e in batch.episodes], parts[0].steps._make(columns))
