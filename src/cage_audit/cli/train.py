"""`cage-audit train` and `cage-audit patches`."""

import textwrap
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from cage_audit.cli.options import GameOption, NetworkOption, RevisionOption, ScenarioOption
from cage_audit.cli.progress import progress_bar


def _of_ppo(words: str, *names: str) -> Any:
    return Option(*names, help=words, rich_help_panel="PPO's recipe. By default, the game's own.")


def train(
    defender: Annotated[str, Option(help="ppo, keep or hmarl; in CAGE 2, ppo or warden.")],
    seed: Annotated[int, Option(help="The run's seed.")],
    updates: Annotated[int, Option(min=1, help="Stop after this many updates in all.")],
    out: Annotated[Path, Option(help="The run's folder. Run again, it resumes.")],
    game: GameOption = "cage4",
    revision: RevisionOption = "latest",
    scenario: ScenarioOption = "default",
    network: NetworkOption = None,
    arm: Annotated[
        str | None, Option(help="The patches of one of KEEP's arms: F, N, S, R or continuation.")
    ] = None,
    patch: Annotated[list[str] | None, Option(help="See `cage-audit patches`. Repeatable.")] = None,
    adversary: Annotated[
        list[str] | None,
        Option(help="The adversary to train against, stock by default. Repeatable for ppo."),
    ] = None,
    budget: Annotated[
        str, Option(help="smoke or small; for H-MARL also steady and full.")
    ] = "small",
    weights: Annotated[Path | None, Option(help="Where warm-start begins.")] = None,
    steps: Annotated[int | None, Option(help="The length of an episode.")] = None,
    device: Annotated[str, Option(help="Where ppo and warden learn: cpu or cuda.")] = "cpu",
    learning_rate_scale: Annotated[float, Option(help="Multiplies the learning rates.")] = 1.0,
    checkpoint_every: Annotated[int, Option(min=1, help="Keep the actors this often.")] = 100,
    threads: Annotated[
        int, Option(min=1, help="For ppo, warden and keep. The result is the same on any count.")
    ] = 1,
    reward: Annotated[Path | None, _of_ppo("A .py file whose reward(step) it learns from.")] = None,
    games: Annotated[int | None, _of_ppo("Episodes against each adversary in an update.")] = None,
    learning_rate: Annotated[float | None, _of_ppo("Adam's, at the start.")] = None,
    entropy_weight: Annotated[float | None, _of_ppo("The bonus for varied actions.")] = None,
    horizon: Annotated[
        int | None, _of_ppo("Those two fall over this many updates, then start again.")
    ] = None,
    discount: Annotated[float | None, _of_ppo("For each step of the game.")] = None,
    gae_lambda: Annotated[float | None, _of_ppo("For each decision.")] = None,
    epochs: Annotated[int | None, _of_ppo("Passes over an update's decisions.")] = None,
    minibatch: Annotated[int | None, _of_ppo("Decisions in a gradient step.")] = None,
    clip: Annotated[float | None, _of_ppo("How far a probability's ratio counts.")] = None,
    value_weight: Annotated[float | None, _of_ppo("Of the critic's loss.")] = None,
    max_gradient: Annotated[float | None, _of_ppo("A longer gradient is cut to this.")] = None,
    own_rewards: Annotated[
        bool | None,
        _of_ppo("Each agent learns from its share, or the team's.", "--own-rewards/--team-reward"),
    ] = None,
) -> None:
    """Train a defender. ppo is our general trainer; keep and hmarl follow their releases."""
    given = locals().copy()
    from cage_audit.train.recipe import Recipe
    from cage_audit.train.settings import TrainSettings, patches_of

    first, *more = adversary or ["stock"]
    tuning = [(name, given[name]) for name in vars(Recipe()) if given[name] is not None]
    settings = TrainSettings.model_validate(
        {
            "game": game,
            "revision": revision,
            "scenario": scenario,
            "network": network,
            "defender": defender,
            "seed": seed,
            "adversary": first,
            "more_adversaries": more,
            "games": games,
            "tuning": tuning,
            "reward": reward,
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
