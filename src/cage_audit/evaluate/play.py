"""The episode loop: an arm in, its episodes out."""

import threading
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

from cage_audit.arm import LEARNED_DEFENDERS, Arm
from cage_audit.defenders.base import Defender
from cage_audit.defenders.floors import Constant, Random
from cage_audit.defenders.hmarl.defender import Hmarl
from cage_audit.defenders.keep.defender import Keep
from cage_audit.defenders.samplers import Method, seeded_samplers
from cage_audit.engine.simulator import Simulator
from cage_audit.evaluate.recorder import Recorder
from cage_audit.evaluate.supervisor import Supervisor
from cage_audit.traces.schema import Batch
from cage_audit.traces.writer import write_trace
from cage_audit.weights.checkpoint import Checkpoint
from cage_audit.weights.finding import load_weights


def weights_of(arm: Arm) -> Checkpoint | None:
    return load_weights(arm.defender, arm.weights) if arm.defender in LEARNED_DEFENDERS else None


def build_defender(arm: Arm, weights: Checkpoint | None) -> Defender:
    if weights is not None:
        return {"keep": Keep, "hmarl": Hmarl}[arm.defender](weights, arm.behaviour.busy_check)
    return Random() if arm.defender == "random" else Constant(arm.defender)


def play_batch(arm: Arm, defender: Defender, seeds: list[int]) -> Batch:
    simulator = Simulator(seeds, arm.adversary)
    simulator.reset()
    policy_seeds = [arm.policy_seed(seed) for seed in seeds]
    method = Method.GREEDY if arm.behaviour.greedy else Method[arm.sampler.upper()]
    samplers = seeded_samplers(method, policy_seeds)
    steps = simulator.steps - 1 + defender.plays_last_step
    supervisor, recorder = Supervisor(arm, simulator), Recorder(simulator, steps)
    defender.begin(simulator)
    for _ in range(steps):
        decision = defender.act(simulator, samplers)
        simulator.step(supervisor.review(decision.actions), decision.messages)
        recorder.record(decision, supervisor.origins)
    return recorder.finish(seeds, policy_seeds)


def play(
    arm: Arm, weights: Checkpoint | None, batch_size: int | None = None, workers: int = 1
) -> Iterator[Batch]:
    """The arm's episodes in seed order. Only a few batches are in memory at once."""
    first = build_defender(arm, weights)
    size = batch_size or first.episodes_at_once
    batches = (list(arm.seeds[start : start + size]) for start in range(0, arm.episodes, size))
    if workers == 1:
        yield from (play_batch(arm, first, seeds) for seeds in batches)
        return

    own = threading.local()

    def work(seeds: list[int]) -> Batch:
        if not hasattr(own, "defender"):
            own.defender = build_defender(arm, weights)
        return play_batch(arm, own.defender, seeds)

    running: deque[Future[Batch]] = deque()
    with ThreadPoolExecutor(workers) as pool:
        for seeds in batches:
            running.append(pool.submit(work, seeds))
            if len(running) > workers:
                yield running.popleft().result()
        yield from (future.result() for future in running)


def evaluate(
    arm: Arm,
    trace: Path | None = None,
    batch_size: int | None = None,
    workers: int = 1,
    on_progress: Callable[[list[int]], None] = lambda scores: None,
) -> list[int]:
    """Play an arm, write its trace if a path is given, and return its scores in seed order."""
    weights = weights_of(arm)
    header = {
        "arm": arm.model_dump(mode="json"),
        "busy_check": arm.behaviour.busy_check and weights is not None,
        "greedy": arm.behaviour.greedy,
        "weights": weights and {"digest": weights.digest, **weights.about},
    }
    scores: list[int] = []
    with ExitStack() as stack:
        append = stack.enter_context(write_trace(trace, header)) if trace else None
        for batch in play(arm, weights, batch_size, workers):
            if append:
                append(batch)
            scores += [episode.total for episode in batch.episodes]
            on_progress(scores)
    return scores
