"""An arm in, its scores and its trace out."""

import secrets
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple

from cage_audit.core.arm import Arm
from cage_audit.core.code import this_commit
from cage_audit.core.errors import InputError
from cage_audit.core.game import Played
from cage_audit.core.registry import parts_of
from cage_audit.play.loop import Backend, play_with
from cage_audit.traces.cells import by_cell, by_unit
from cage_audit.traces.writer import write_trace

Progress = Callable[[int, float | None], None]  # given the seeds played so far, and any mean


class Scores(NamedTuple):
    """One for each seed, in order. Where a score has several cells, each is a sum over them."""

    official: list[float]
    executed: list[float]
    cells: dict[str, list[float]]  # the official scores in each


def draw_for(arm: Arm) -> int | None:
    """The arm's own draw or, if it is unseeded, a new one from entropy."""
    return secrets.randbits(32) if arm.is_unseeded else arm.draw


def header_of(arm: Arm, original: dict[str, Any] | None = None) -> dict[str, Any]:
    """What a trace says of any arm. `original` describes the checkout, if one plays."""
    game, prices = arm.rules, arm.load_prices()
    layout = game.layout(arm.settings)
    return {
        "commit": this_commit(),
        "arm": arm.model_dump(mode="json"),
        "adversary": asdict(game.load_adversary(arm.adversary)),
        "scenario": game.scenario_changes(arm.settings),
        "backend": original or {"name": "numba"},
        "cyborg_revision": game.revisions[arm.revision],
        "repeats_cyborg": None if original else parts_of(arm.game).original().is_repeated(),
        "draw": arm.draw,
        "busy_check": arm.busy_check,
        "greedy": bool(arm.built_in and arm.built_in.behaviour(arm).greedy),
        "prices": prices and prices.for_header(),
        "weights": None,
        "verbs": list(game.verbs),
        "host_names": list(layout.hosts),
        "subnet_names": list(layout.subnets),
        **game.header_facts(arm.settings),
    }


def play_built_in(
    arm: Arm, batch_size: int | None = None, workers: int = 1, backend: Backend | None = None
) -> Played:
    built_in = arm.built_in
    assert built_in, "users' programs are played by the audit's runner"
    if backend and arm.has_weights:
        raise InputError(
            f"The cyborg backend cannot play {arm.defender}, which reads more than the flat "
            f"interface. Use `cage-audit verify --against` with --defender {arm.defender}."
        )
    weights = built_in.weights(arm)
    batches = play_with(arm, lambda: built_in.build(arm, weights), batch_size, workers, backend)
    return Played({"weights": weights and {"digest": weights.digest, **weights.about}}, batches)


def evaluate(
    arm: Arm,
    trace: Path | None = None,
    batch_size: int | None = None,
    workers: int = 1,
    on_progress: Progress | None = None,
    draw: int | None = None,
    cyborg: Backend | None = None,
    play: Callable[[Arm, int | None, int, Any], Played] = play_built_in,
) -> Scores:
    """Play an arm, write its trace if a path is given, and return its scores.

    `draw` is for a caller that has asked `draw_for` already. With `cyborg`, that checkout plays in
    place of our engine. `play` is another for a defender that is not built in.
    """
    if cyborg and arm.teammates:
        raise InputError("Team-mates play on our engine. Leave out the cyborg backend.")
    drawn = arm.model_copy(update={"draw": draw_for(arm) if draw is None else draw})
    facts, batches = play(drawn, batch_size, workers, cyborg)
    cells: list[str] = []
    official: list[float] = []
    executed: list[float] = []
    total, parts = 0.0, len(arm.cells)
    header = (
        trace and header_of(arm, cyborg.about() if cyborg else None) | {"draw": drawn.draw} | facts
    )
    with write_trace(trace, header) if trace and header else nullcontext() as append:
        for batch in batches:
            if append:
                append(batch)
            cells += (episode.cell for episode in batch.episodes)
            official += (episode.total for episode in batch.episodes)
            executed += arm.rules.executed_scores(batch.steps).tolist()
            total += sum(episode.total for episode in batch.episodes)
            if on_progress:  # cells are played in turn, so their sum has no mean until the end
                on_progress(len(official) // parts, total / len(official) if parts == 1 else None)
    return Scores(by_unit(cells, official), by_unit(cells, executed), by_cell(cells, official))
