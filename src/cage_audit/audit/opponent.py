"""The defender in a search: what plays scripts against it, built in or a user's."""

import queue
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from cage_audit.attackers.files import write_adversary
from cage_audit.attackers.lockstep import Lockstep
from cage_audit.attackers.search import Play
from cage_audit.attackers.space import Point, Space
from cage_audit.audit import programs
from cage_audit.audit.process import Launch, NeedsCyborgError, Runner, SubmissionError
from cage_audit.audit.source import LOG
from cage_audit.core.arm import Arm
from cage_audit.core.errors import InputError


class Opponent(NamedTuple):
    play: Play
    identity: Any  # what tells one version of the defender from another


def against(arm: Arm, adversary: str | Path, seeds: range, **changes: Any) -> Arm:
    own = {"adversary": str(adversary), "first_seed": seeds.start, "episodes": len(seeds)}
    return Arm.model_validate(dict(arm) | own | changes)


@contextmanager
def opponent_of(
    arm: Arm, space: Space, objective: str, folder: Path, workers: int
) -> Iterator[Opponent]:
    with ExitStack() as stack:
        if arm.built_in:
            pool, weights = (
                stack.enter_context(ThreadPoolExecutor(workers)),
                arm.built_in.weights(arm),
            )
            yield Opponent(
                Lockstep(arm, space, objective, pool, workers), weights and weights.digest
            )
            return
        launch = Launch(stack.enter_context(programs.source_of(arm)), folder / LOG, arm)
        runners = [stack.enter_context(closing(Runner(launch))) for _ in range(workers)]
        pool, idle = stack.enter_context(ThreadPoolExecutor(workers)), queue.SimpleQueue[int]()

        def mean(point: Point, seeds: range) -> float:
            number = idle.get()
            try:
                file = write_adversary(folder / f"candidate-{number}.yaml", space.document(point))
                played = runners[number].play(against(arm, file, seeds))
                steps = [batch.steps for batches in played for batch in batches]
            finally:
                idle.put(number)
            if objective == "executed":
                return sum(arm.rules.executed_scores(each).sum() for each in steps) / len(seeds)
            return sum((each.reward * each.scored).sum(dtype=float) for each in steps) / len(seeds)

        def play(points: Sequence[Point], seeds: range) -> list[float]:
            return [*map(float, pool.map(mean, points, [seeds] * len(points)))]

        try:
            for number, runner in enumerate(runners):
                about = runner.load()
                idle.put(number)
            yield Opponent(play, programs.facts_of(about, launch)["submission"])
        except SubmissionError as error:
            raise InputError(f"{error}\nIts output is in {launch.log}.") from None
        except NeedsCyborgError as error:
            raise InputError(f"{error}\nA search needs the speed of our own engine.") from None
