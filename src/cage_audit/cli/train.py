"""`cage-audit train` and `cage-audit patches`."""

import textwrap
from pathlib import Path
from typing import Annotated

from typer import Option

from cage_audit.cli.progress import progress_bar


def train(
    defender: Annotated[str, Option(help="ppo, keep or hmarl; in CAGE 2, ppo or warden.")],
    seed: Annotated[int, Option(help="The run's seed.")],
    updates: Annotated[int, Option(min=1, help="Stop after this many updates in all.")],
    out: Annotated[Path, Option(help="The run's folder. Run again, it resumes.")],
    game: Annotated[str, Option(help="cage4 or cage2.")] = "cage4",
    revision: Annotated[str, Option(help="CAGE 2's: latest or leaderboard.")] = "latest",
    scenario: Annotated[str, Option(help="default, repaired or a .yaml file.")] = "default",
    network: Annotated[
        str | None, Option(help="For CAGE 2: a scenario file of CybORG's, or Scenario1b.")
    ] = None,
    arm: Annotated[
        str | None, Option(help="The patches of one of KEEP's arms: F, N, S, R or continuation.")
    ] = None,
    patch: Annotated[list[str] | None, Option(help="See `cage-audit patches`. Repeatable.")] = None,
    adversary: Annotated[str, Option(help="The adversary to train against.")] = "stock",
    budget: Annotated[
        str, Option(help="smoke or small; for H-MARL also steady and full.")
    ] = "small",
    weights: Annotated[Path | None, Option(help="Where warm-start begins.")] = None,
    steps: Annotated[int | None, Option(help="The length of an episode.")] = None,
    device: Annotated[str, Option(help="Where ppo and warden learn: cpu or cuda.")] = "cpu",
    learning_rate_scale: Annotated[float, Option(help="Multiplies the learning rates.")] = 1.0,
    checkpoint_every: Annotated[int, Option(min=1, help="Keep the actors this often.")] = 100,
    threads: Annotated[
        int, Option(min=1, help="Train this many of KEEP's agents at once. The result is the same.")
    ] = 1,
) -> None:
    """Train a defender. ppo is our general trainer; keep and hmarl follow their releases."""
    from cage_audit.train.settings import TrainSettings, patches_of

    settings = TrainSettings.model_validate(
        {
            "game": game,
            "revision": revision,
            "scenario": scenario,
            "network": network,
            "defender": defender,
            "seed": seed,
            "adversary": adversary,
            "patches": (*patches_of(arm, defender, game), *(patch or ())),
            "steps": steps,
            "device": device,
            "learning_rate_scale": learning_rate_scale,
            "budget": budget,
            "weights": weights,
        }
    )
    from cage_audit.train import run
    from cage_audit.train.folder import LogRow, RunFolder

    with progress_bar(f"train {defender}", updates) as show:

        def on_progress(done: int, log: list[LogRow]) -> None:
            show(done, f"score {log[-1]['score']:.0f}" if log else "")

        done = run.train(settings, updates, out, checkpoint_every, on_progress, threads)
    folder = RunFolder(out)
    if done > updates:
        print(f"{out} is already at update {done}. Nothing was changed.")
    else:
        print(f"Actors: {folder.actors}\nLog:    {folder.log}\nCurve:  {folder.curve}")


def patches() -> None:
    """List the named repairs and ablations that --patch applies."""
    from cage_audit.defenders.patches import all_patches

    for name, patch in all_patches().items():
        print(f"{name}  ({' and '.join(patch.defenders)}; {' and '.join(patch.stages)})")
        for label, text in [
            ("Released", patch.released),
            ("Change", patch.change),
            ("Moves scores?", patch.moves_scores),
        ]:
            print(
                textwrap.fill(text, 96, initial_indent=f"  {label:14}", subsequent_indent=" " * 16)
            )
        print()
