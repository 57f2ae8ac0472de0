"""`cage-audit evaluate` and `cage-audit summarise`."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from cage_audit.cli.options import (
    GameOption,
    NetworkOption,
    RevisionOption,
    ScenarioOption,
    StepsOption,
)
from cage_audit.cli.progress import progress_bar
from cage_audit.core.errors import InputError

if TYPE_CHECKING:
    from cage_audit.api import Evaluation

Agents = Annotated[
    str | None, Option(help="The agents that it plays, such as 0,2. By default, all.")
]
Teammates = Annotated[str | None, Option(help="The built-in defender that plays the other agents.")]


def evaluate(
    defender: Annotated[
        str, Option(help="A policy file, a submission, or a name such as keep, hmarl or sleep.")
    ],
    game: GameOption = "cage4",
    revision: RevisionOption = "latest",
    scenario: ScenarioOption = "default",
    network: NetworkOption = None,
    steps: StepsOption = None,
    adversary: Annotated[
        str, Option(help="stock, wrecker, b-line, ..., or a .yaml file that defines one.")
    ] = "stock",
    agents: Agents = None,
    teammates: Teammates = None,
    protocol: Annotated[str, Option(help="per-episode or as-published.")] = "per-episode",
    episodes: Annotated[int, Option(help="How many episodes to play.")] = 100,
    first_seed: Annotated[int, Option(help="The first episode's seed.")] = 0,
    patch: Annotated[list[str] | None, Option(help="See `cage-audit patches`. Repeatable.")] = None,
    sampler: Annotated[str, Option(help="mkl (the paper's) or torch.")] = "mkl",
    weights: Annotated[
        Path | None, Option(help="A folder of released weights, a training run or a checkpoint.")
    ] = None,
    draw: Annotated[int | None, Option(help="Add this to each episode's sampling seed.")] = None,
    rule: Annotated[str | None, Option(help="A supervisor's rule: O1, O2 or O2f.")] = None,
    gap: Annotated[int, Option(help="The fewest steps between an agent's overrides.")] = 0,
    budget: Annotated[int | None, Option(help="The most overrides in one episode.")] = None,
    delivery: Annotated[str, Option(help="To a busy agent: fired, held or queued.")] = "fired",
    cap: Annotated[
        float | None, Option(help="The most that the team may spend an episode.")
    ] = None,
    prices: Annotated[Path | None, Option(help="A file of prices for the cap.")] = None,
    blind: Annotated[bool, Option("--blind", help="Blank every alert.")] = False,
    trace: Annotated[Path | None, Option(help="Write a Parquet trace here.")] = None,
    batch_size: Annotated[int | None, Option(min=1, max=1024, help="Episodes in lockstep.")] = None,
    workers: Annotated[
        int | None, Option(min=1, help="One a core by default, up to 8. No score depends on them.")
    ] = None,
    backend: Annotated[str, Option(help="numba (ours) or cyborg (the original).")] = "numba",
    cyborg: Annotated[Path | None, Option(help="For the cyborg backend: its checkout.")] = None,
    cyborg_python: Annotated[str | None, Option(help="The Python that runs the checkout.")] = None,
    as_json: Annotated[bool, Option("--json", help="Print the arm and its scores.")] = False,
) -> None:
    """Play a defender and report its score."""
    from cage_audit.core.arm import Arm

    arm = Arm.model_validate(
        {
            "defender": defender,
            "game": game,
            "revision": revision,
            "scenario": scenario,
            "network": network,
            **({} if steps is None else {"steps": steps}),
            "weights": weights,
            "patches": patch or (),
            "adversary": adversary,
            "agents": agents,
            "teammates": teammates,
            "protocol": protocol,
            "sampler": sampler,
            "draw": draw,
            "first_seed": first_seed,
            "episodes": episodes,
            "rule": rule,
            "gap": gap,
            "budget": budget,
            "delivery": delivery,
            "cap": cap,
            "prices": prices,
            "blind": blind,
        }
    )
    if backend not in ("numba", "cyborg"):
        raise InputError(f"Unknown backend {backend!r}. Choose numba or cyborg.")
    if (backend == "cyborg") != bool(cyborg) or (cyborg_python and not cyborg):
        raise InputError("--backend cyborg, --cyborg DIR and --cyborg-python EXE go together.")
    from cage_audit.api import play
    from cage_audit.core.registry import parts_of

    checkout = parts_of(arm.game).original().backend(cyborg, cyborg_python) if cyborg else None
    with progress_bar(f"{defender} against {adversary}", episodes) as show:
        result = play(
            arm,
            trace,
            batch_size,
            workers,
            lambda done, mean: show(done, "" if mean is None else f"mean {mean:.2f}"),
            checkout,
        )
    print(json.dumps(_as_json(result)) if as_json else "\n".join(_as_lines(result)))


def _cells(result: "Evaluation") -> list[dict[str, Any]]:
    from cage_audit.api import sd_of

    cells = []
    for cell, scores in result.cells.items():
        adversary, _, steps = cell.rpartition("/")
        if cell:
            spread = {"mean": sum(scores) / len(scores), "sd": sd_of(scores)}
            cells.append({"adversary": adversary, "steps": int(steps), **spread})
    return cells


def _as_json(result: "Evaluation") -> dict[str, Any]:
    return {
        "arm": result.arm.model_dump(mode="json"),
        "draw": result.draw,
        "mean": result.mean,
        "sd": result.sd,
        "interval": None if result.sd is None else [result.score.low, result.score.high],
        "cells": _cells(result),
        "scores": result.scores,
        "executed_mean": result.executed_mean,
        "executed_scores": result.executed_scores,
    }


def _as_lines(result: "Evaluation") -> Iterator[str]:
    def spread(sd: float | None) -> str:
        return "" if sd is None else f", sd {sd:.2f}"

    arm, cells = result.arm, _cells(result)
    seeds = f"seeds {arm.seeds[0]} to {arm.seeds[-1]}"
    if arm.is_serial:
        seeds = f"{arm.episodes} episodes from seed {arm.first_seed}"
    against = f"over {len(cells)} cells" if len(cells) > 1 else f"against {arm.adversary}"
    beside = f", beside {arm.teammates}," * bool(arm.teammates)
    yield f"{arm.defender}{beside} {against}, {seeds}: mean {result.mean:.2f}{spread(result.sd)}"
    for cell in cells if len(cells) > 1 else ():
        yield "  {adversary}, {steps} steps: mean {mean:.2f}".format(**cell) + spread(cell["sd"])
    if result.sd:  # equal scores have no interval
        yield f"95% interval of the mean: {result.score.low:.2f} to {result.score.high:.2f}"
    yield f"Executed effects alone: mean {result.executed_mean:.2f}"
    if arm.is_unseeded:
        yield f"The sampler was unseeded, as released. To repeat the run, add --draw {result.draw}."
    if result.trace:
        yield f"Trace: {result.trace}"


def summarise(
    trace: Annotated[Path, Argument(help="A trace from `evaluate --trace`.")],
    out: Annotated[Path, Option(help="The CSV file to write.")],
) -> None:
    """Reduce a trace to one row of counts for each episode."""
    from cage_audit.traces import summary
    from cage_audit.traces.reader import Trace

    summary.write_summary(summary.summarise(Trace(trace)), out)
