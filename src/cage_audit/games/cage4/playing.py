"""Playing CAGE 4's episodes: see `core.game.Playing`."""

import threading
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cage_audit.compat.original.cage4.checkout import Checkout
from cage_audit.compat.original.cage4.mirror import Mirror
from cage_audit.core.arm import Arm
from cage_audit.core.errors import InputError
from cage_audit.core.game import Batch, Played
from cage_audit.core.prices import Prices
from cage_audit.defenders.cage4.base import Defender
from cage_audit.games.cage4.engine.simulator import Simulator
from cage_audit.games.cage4.engine.step import reset_worlds, step_worlds
from cage_audit.games.cage4.game import load_adversary
from cage_audit.games.cage4.match import Match
from cage_audit.games.cage4.scenario import EPISODE_STEPS, Scenario
from cage_audit.jit.samplers import Method, discard_words, seeded_samplers
from cage_audit.play.built_in import build_defender, weights_of
from cage_audit.play.lockstep import in_batches

RECORDED = Path(__file__).with_name("recorded")
# The digest of CybORG's own settings. A few recordings cannot meet every rate and penalty.
_CYBORGS_SCENARIO = "7c06079ad6ad4ff2"


def samplers_for(arm: Arm, seeds: list[int]) -> NDArray[np.void]:
    method = Method.GREEDY if arm.behaviour.greedy else Method[arm.sampler.upper()]
    return seeded_samplers(method, [arm.policy_seed(seed) for seed in seeds])


def simulator_for(arm: Arm, seeds: list[int]) -> Simulator:
    return Simulator(seeds, arm.adversary, arm.steps, arm.scenario)


def play_episodes(
    arm: Arm,
    defender: Defender,
    simulator: Simulator,
    samplers: NDArray[np.void],
    seeds: list[int],
    prices: Prices | None = None,
) -> Batch:
    """Reset the simulator that `seeds` built, and play one episode in each of its worlds."""
    simulator.reset()
    steps = simulator.steps - 1 + defender.plays_last_step
    scored = steps - (arm.is_serial and defender.evaluator_drops_last_reward)
    match = Match(arm, prices, simulator, steps, scored)
    defender.begin(simulator)
    for _ in range(steps):
        match.step(defender.act(simulator, samplers))
    return match.finish(seeds)


def play(
    arm: Arm, batch_size: int | None = None, workers: int = 1, original: Checkout | None = None
) -> Played:
    if original and arm.has_weights:
        raise InputError(
            f"The cyborg backend cannot play {arm.defender}, which reads more than the flat "
            f"interface. Use `cage-audit verify --against` with --defender {arm.defender}."
        )
    weights = weights_of(arm)
    batches = play_with(arm, lambda: build_defender(arm, weights), batch_size, workers, original)
    return Played({"weights": weights and {"digest": weights.digest, **weights.about}}, batches)


def play_with(
    arm: Arm,
    build: Callable[[], Defender],
    batch_size: int | None = None,
    workers: int = 1,
    original: Checkout | None = None,
) -> Iterator[Batch]:
    """The arm's episodes under its protocol. Each thread builds a defender of its own."""
    own, prices = threading.local(), arm.load_prices()
    own.defender = build()
    if arm.is_serial:
        return _as_published(arm, own.defender, prices)

    def play_batch(seeds: list[int]) -> Batch:
        if not hasattr(own, "defender"):
            own.defender = build()
        with original.running() if original else nullcontext() as ask:
            simulator = (
                Mirror(ask, seeds[0], load_adversary(arm.adversary), arm.steps, arm.scenario)
                if ask
                else simulator_for(arm, seeds)
            )
            samplers = samplers_for(arm, seeds)
            return play_episodes(arm, own.defender, simulator, samplers, seeds, prices)

    # A batch's memory grows with its length, so longer episodes go in smaller batches.
    fits = own.defender.episodes_at_once * EPISODE_STEPS // max(arm.steps or 0, EPISODE_STEPS)
    size = 1 if original else batch_size or max(fits, 1)
    return in_batches(play_batch, arm.seeds, size, workers)


def _as_published(arm: Arm, defender: Defender, prices: Prices | None) -> Iterator[Batch]:
    """Each episode takes up both random streams where the last one left them."""
    seeds = list(arm.seeds)
    simulator, samplers = simulator_for(arm, seeds), samplers_for(arm, seeds)
    discard_words(samplers, defender.words_to_build)
    for _ in range(arm.episodes):
        yield play_episodes(arm, defender, simulator, samplers, seeds, prices)


def repeats_original() -> bool:
    if Scenario().digest != _CYBORGS_SCENARIO:
        return False
    kernels: Any = reset_worlds, step_worlds
    return _replays_recordings(*(kernel.dispatcher for kernel in kernels))


@lru_cache(maxsize=1)
def _replays_recordings(*_machine_code: object) -> bool:
    from cage_audit.compat.original.cage4.recordings import read_recording
    from cage_audit.compat.original.cage4.replay import first_difference  # it imports this module

    recordings = [read_recording(path) for path in sorted(RECORDED.glob("*.json.gz"))]
    return bool(recordings) and not any(map(first_difference, recordings))
