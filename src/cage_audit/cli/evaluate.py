"""`cage-audit evaluate` and `cage-audit summarise`."""

import json
import statistics
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from cage_audit.cli.progress import progress_bar


def evaluate(
    defender: Annotated[str, Option(help="keep, hmarl, sleep, monitor, analyse or random.")],
    adversary: Annotated[str, Option(help="stock, wrecker, convonly, q04 ... q48, ...")] = "stock",
    episodes: Annotated[int, Option(help="How many episodes to play.")] = 100,
    first_seed: Annotated[int, Option(help="The first episode's seed.")] = 0,
    patch: Annotated[list[str] | None, Option(help="See `cage-audit patches`. Repeatable.")] = None,
    sampler: Annotated[str, Option(help="mkl (the paper's) or torch.")] = "mkl",
    weights: Annotated[
        Path | None, Option(help="A folder of released weights, a training run or a checkpoint.")
    ] = None,
    draw: Annotated[int | None, Option(help="Add this to each episode's sampling seed.")] = None,
    rule: Annotated[str | None, Option(help="A supervisor's rule: O1.")] = None,
    gap: Annotated[int, Option(help="The fewest steps between an agent's overrides.")] = 0,
    delivery: Annotated[str, Option(help="Overrides are fired or held when busy.")] = "fired",
    trace: Annotated[Path | None, Option(help="Write a Parquet trace here.")] = None,
    batch_size: Annotated[int | None, Option(min=1, max=1024, help="Episodes in lockstep.")] = None,
    workers: Annotated[int, Option(min=1, help="Threads. Scores do not depend on them.")] = 1,
    as_json: Annotated[bool, Option("--json", help="Print the arm and its scores.")] = False,
) -> None:
    """Play a defender and report its score."""
    from cage_audit.arm import Arm

    arm = Arm.model_validate(
        {
            "defender": defender,
            "weights": weights,
            "patches": patch or (),
            "adversary": adversary,
            "sampler": sampler,
            "draw": draw,
            "first_seed": first_seed,
            "episodes": episodes,
            "rule": rule,
            "gap": gap,
            "delivery": delivery,
        }
    )
    from cage_audit.evaluate import play

    with progress_bar(f"{defender} against {adversary}", episodes) as show:

        def on_progress(scores: list[int]) -> None:
            show(len(scores), f"mean {statistics.fmean(scores):.2f}")

        scores = play.evaluate(arm, trace, batch_size, workers, on_progress)
    mean, sd = statistics.fmean(scores), statistics.stdev(scores) if episodes > 1 else None
    if as_json:
        result = {"arm": arm.model_dump(mode="json"), "mean": mean, "sd": sd, "scores": scores}
        print(json.dumps(result))
        return
    spread = "" if sd is None else f", sd {sd:.2f}"
    seeds = f"seeds {arm.seeds[0]} to {arm.seeds[-1]}"
    print(f"{defender} against {adversary}, {seeds}: mean {mean:.2f}{spread}")
    if trace:
        print(f"Trace: {trace}")


def summarise(
    trace: Annotated[Path, Argument(help="A trace from `evaluate --trace`.")],
    out: Annotated[Path, Option(help="The CSV file to write.")],
) -> None:
    """Reduce a trace to one row of counts for each episode."""
    from cage_audit.analysis import summary
    from cage_audit.traces.reader import Trace

    summary.write_summary(summary.summarise(Trace(trace)), out)
