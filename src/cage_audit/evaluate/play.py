"""Playing an arm under its protocol: an arm in, its scores and its trace out."""

import secrets
import threading
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, nullcontext
from dataclasses import asdict
from pathlib import Path

from cage_audit.arm import LEARNED_DEFENDERS, Arm
from cage_audit.backend.checkout import Checkout
from cage_audit.backend.mirror import Mirror
from cage_audit.defenders.samplers import discard_words
from cage_audit.engine.adversaries import Adversary
from cage_audit.engine.simulator import Simulator
from cage_audit.errors import InputError
from cage_audit.evaluate.episodes import build_defender, play_episodes, samplers_for, weights_of
from cage_audit.fields import load_adversary
from cage_audit.traces.schema import Batch
from cage_audit.traces.writer import write_trace
from cage_audit.weights.checkpoint import Checkpoint

# The published evaluators seed torch and then build their networks, whose first weights come from
# the sampler's stream. These counts were measured on the released programs.
WORDS_TO_BUILD = {"keep": 5_699_245, "hmarl": 5_556_877}


def draw_for(arm: Arm) -> int | None:
    """The arm's own draw or, if it is unseeded, a new one from entropy."""
    return secrets.randbits(32) if arm.is_unseeded else arm.draw


def evaluate(
    arm: Arm,
    trace: Path | None = None,
    batch_size: int | None = None,
    workers: int = 1,
    on_progress: Callable[[int, float], None] = lambda done, mean: None,
    draw: int | None = None,
    cyborg: Checkout | None = None,
) -> list[int]:
    """Play an arm, write its trace if a path is given, and return its scores in the order played.

    `draw` is for a caller that has asked `draw_for` already. With `cyborg`, that checkout plays in
    place of our engine.
    """
    if cyborg and arm.defender in LEARNED_DEFENDERS:
        raise InputError(
            f"The cyborg backend cannot play {arm.defender}, which reads more than the flat "
            f"interface. Use `cage-audit verify --against` with --defender {arm.defender}."
        )
    weights, adversary = weights_of(arm), load_adversary(arm.adversary)
    drawn = arm.model_copy(update={"draw": draw_for(arm) if draw is None else draw})
    header = {
        "arm": arm.model_dump(mode="json"),
        "adversary": asdict(adversary),
        "backend": cyborg.about() if cyborg else {"name": "numba"},
        "draw": drawn.draw,
        "busy_check": arm.behaviour.busy_check and weights is not None,
        "greedy": arm.behaviour.greedy,
        "weights": weights and {"digest": weights.digest, **weights.about},
    }
    if arm.protocol == "as-published":
        batches = _as_published(drawn, weights, adversary)
    else:
        batches = _per_episode(
            drawn, weights, adversary, 1 if cyborg else batch_size, workers, cyborg
        )
    scores: list[int] = []
    total = 0
    with ExitStack() as stack:
        append = stack.enter_context(write_trace(trace, header)) if trace else None
        for batch in batches:
            if append:
                append(batch)
            for episode in batch.episodes:
                scores.append(episode.total)
                total += episode.total
            on_progress(len(scores), total / len(scores))
    return scores


def _as_published(arm: Arm, weights: Checkpoint | None, adversary: Adversary) -> Iterator[Batch]:
    """Each episode takes up both random streams where the last one left them."""
    defender, seeds = build_defender(arm, weights), list(arm.seeds)
    simulator, samplers = Simulator(seeds, adversary), samplers_for(arm, seeds)
    discard_words(samplers, WORDS_TO_BUILD[arm.defender])
    for _ in range(arm.episodes):
        yield play_episodes(arm, defender, simulator, samplers, seeds)


def _per_episode(
    arm: Arm,
    weights: Checkpoint | None,
    adversary: Adversary,
    batch_size: int | None,
    workers: int,
    cyborg: Checkout | None,
) -> Iterator[Batch]:
    """In seed order. Only a few batches are in memory at once."""
    own = threading.local()
    own.defender = build_defender(arm, weights)

    def play(seeds: list[int]) -> Batch:
        if not hasattr(own, "defender"):
            own.defender = build_defender(arm, weights)
        with cyborg.running() if cyborg else nullcontext() as ask:
            simulator = Mirror(ask, seeds[0], adversary) if ask else Simulator(seeds, adversary)
            return play_episodes(arm, own.defender, simulator, samplers_for(arm, seeds), seeds)

    size = batch_size or own.defender.episodes_at_once
    batches = (list(arm.seeds[start : start + size]) for start in range(0, arm.episodes, size))
    if workers == 1:
        yield from map(play, batches)
        return
    running: deque[Future[Batch]] = deque()
    with ThreadPoolExecutor(workers) as pool:
        for seeds in batches:
            running.append(pool.submit(play, seeds))
            if len(running) > workers:
                yield running.popleft().result()
        yield from (future.result() for future in running)
