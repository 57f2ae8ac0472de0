"""Playing CAGE 2's episodes: see `core.game.Playing`."""

import hashlib
import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cage_audit.compat.original.cage2.recordings import first_difference, read_recording
from cage_audit.core.arm import Arm
from cage_audit.core.errors import InputError
from cage_audit.core.game import Batch, Played
from cage_audit.core.prices import Prices
from cage_audit.defenders.cage2.base import Defender
from cage_audit.games.cage2.engine.simulator import Simulator
from cage_audit.games.cage2.engine.step import reset_worlds, step_worlds
from cage_audit.games.cage2.game import Cell, cells_of
from cage_audit.games.cage2.match import Match
from cage_audit.games.cage2.recorder import batch_of
from cage_audit.games.cage2.scenario import RULES, Scenario, as_scenario
from cage_audit.games.cage2.spec import REVISIONS
from cage_audit.play.built_in import build_defender, weights_of
from cage_audit.play.lockstep import in_batches

RECORDED = Path(__file__).with_name("recorded")
_STEPS_A_BATCH = 25_000
_ORIGINAL_DEFAULTS = "17c0991c7121ac9a"  # begins their digest

PlayEpisodes = Callable[[Match, Defender, Sequence[int]], NDArray[np.void]]


def play(arm: Arm, batch_size: int | None = None, workers: int = 1, original: Any = None) -> Played:
    if original:
        raise InputError(
            "Only CAGE 4 has the cyborg backend. To play CAGE 2's original beside our engine, use "
            "`cage-audit verify --game cage2 --against DIR`."
        )
    weights = weights_of(arm)
    batches = play_with(arm, lambda: build_defender(arm, weights), batch_size, workers)
    return Played({"weights": weights and {"digest": weights.digest, **weights.about}}, batches)


def _play_episodes(match: Match, defender: Defender, seeds: Sequence[int]) -> NDArray[np.void]:
    steps = match.rows.shape[1]
    defender.begin(seeds, steps)
    for _ in range(steps):
        match.step(defender.act(match.observations, match.alerts))
    return match.rows


def play_with(
    arm: Arm,
    build: Callable[[], Defender],
    batch_size: int | None = None,
    workers: int = 1,
    play_episodes: PlayEpisodes = _play_episodes,
) -> Iterator[Batch]:
    """The arm's episodes, cell after cell. Each thread builds a defender of its own."""
    own, prices = threading.local(), arm.load_prices()
    own.defender = build()
    scenario = as_scenario(arm.scenario)
    if arm.behaviour.own_wrapper:
        scenario = replace(scenario, fixed=(*scenario.fixed, *own.defender.wrapper_fixes))
    if arm.is_serial:
        yield from _as_published(arm, own.defender, scenario, prices, play_episodes)
        return

    def play_batch(cell: Cell, seeds: list[int]) -> Batch:
        if not hasattr(own, "defender"):
            own.defender = build()
        simulator = Simulator(seeds, cell.adversary, cell.steps, arm.revision, scenario)
        policy_seeds = [arm.policy_seed(seed) for seed in seeds]
        rows = play_episodes(Match(arm, prices, simulator), own.defender, policy_seeds)
        return batch_of(rows, cell.name, seeds, policy_seeds)

    for cell in cells_of(arm):
        size = batch_size or _STEPS_A_BATCH // cell.steps
        yield from in_batches(partial(play_batch, cell), arm.seeds, size, workers)


def _as_published(
    arm: Arm,
    defender: Defender,
    scenario: Scenario,
    prices: Prices | None,
    play_episodes: PlayEpisodes,
) -> Iterator[Batch]:
    """The challenge's evaluator after one `random.seed`: one stream runs through every cell."""
    stream, policy_seed = None, arm.policy_seed(arm.first_seed)

    def play_episode(simulator: Simulator, seed: int) -> NDArray[np.void]:
        _draw_networks(simulator, defender.evaluator_resets - 1)
        return play_episodes(Match(arm, prices, simulator), defender, [seed])

    for cell in cells_of(arm):
        simulator = Simulator(arm.seeds, cell.adversary, cell.steps, arm.revision, scenario)
        if stream is not None:
            simulator.worlds["stream"] = stream
        stream = simulator.worlds["stream"]
        defender.share(stream)
        _draw_networks(simulator, 2)  # to build CybORG, and to wrap it
        size = _STEPS_A_BATCH // cell.steps
        for start in range(0, arm.episodes, size):
            seeds = range(policy_seed, policy_seed + min(size, arm.episodes - start))
            rows = np.concatenate([play_episode(simulator, seed) for seed in seeds])
            yield batch_of(rows, cell.name, [arm.first_seed] * len(seeds), seeds)
            policy_seed = seeds.stop
        _draw_networks(simulator, defender.evaluator_resets)  # it resets after the last, too


def _draw_networks(simulator: Simulator, count: int) -> None:
    for _ in range(count):
        simulator.reset()


def repeats_original() -> bool:
    kernels: Any = reset_worlds, step_worlds
    return _has_original_defaults() and _replays_recordings(*(k.dispatcher for k in kernels))


def _has_original_defaults() -> bool:
    """The recordings do not meet every one, such as the cost of a host that red cannot take."""
    records = (Scenario().rules("b-line", revision) for revision in REVISIONS)
    values = [[rules[name].tolist() for name in RULES.names or ()] for rules in records]
    return hashlib.sha256(repr(values).encode()).hexdigest().startswith(_ORIGINAL_DEFAULTS)


@lru_cache(maxsize=1)
def _replays_recordings(*_machine_code: object) -> bool:
    recordings = [read_recording(path) for path in sorted(RECORDED.glob("*.json.gz"))]
    episodes = [(episode, each.revision) for each in recordings for episode in each.episodes]
    return bool(episodes) and not any(first_difference(*episode) for episode in episodes)
