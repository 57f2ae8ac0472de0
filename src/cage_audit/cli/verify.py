"""`cage-audit verify`."""

import gzip
import json
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option

from cage_audit.cli.progress import progress_bar
from cage_audit.core.errors import InputError

_LIVE = "With --against"

Differences = Iterator[tuple[int, object]]  # each seed, and where the engines first differ, if so


def _live(text: str, default: str | bool = False) -> Any:
    return Option(help=text, show_default=default, rich_help_panel=_LIVE)


def verify(
    files: Annotated[list[Path] | None, Argument(help="Episodes recorded from CybORG.")] = None,
    game: Annotated[
        str | None, Option(help="cage4 or cage2. Alone, it replays the recordings that we ship.")
    ] = None,
    weights: Annotated[Path | None, Option(help="A folder of released weights.")] = None,
    against: Annotated[
        Path | None, Option(help="A CybORG checkout to play beside our engine, in place of files.")
    ] = None,
    cyborg_python: Annotated[str | None, _live("The Python that runs the checkout.")] = None,
    revision: Annotated[str | None, _live("Of our engine.", "the checkout's")] = None,
    defender: Annotated[str | None, _live("A built-in one.", "random")] = None,
    adversary: Annotated[str | None, _live("As for evaluate.", "stock")] = None,
    scenario: Annotated[str | None, _live("As for evaluate. CAGE 4 only.", "default")] = None,
    episodes: Annotated[int | None, _live("How many seeds.", "1, or 9 in CAGE 2")] = None,
    first_seed: Annotated[int | None, _live("The first seed.", "0")] = None,
    steps: Annotated[int | None, _live("An episode's length.", "the game's")] = None,
) -> None:
    """Compare our engine with CybORG, and name the first step and field that differ."""
    from cage_audit.core.registry import game_named, part

    chosen = {
        "revision": revision,
        "defender": defender,
        "adversary": adversary,
        "scenario": scenario,
        "episodes": episodes,
        "first_seed": first_seed,
        "steps": steps,
    }
    given = {name: value for name, value in chosen.items() if value is not None}
    if game := game and game.lower():
        game_named(game)
    if game and not (files or against):
        files = sorted(part(game, "playing").RECORDED.glob("*.json.gz"))
    if bool(files) == bool(against):
        raise InputError("Give either recordings or --against with a CybORG checkout.")
    if against:
        play_both = _play_cage2 if game == "cage2" else _play_cage4
        settings = {"defender": "random", "weights": weights} | given
        count, differences = play_both(settings, against, cyborg_python)
        lines = (
            f"DIFFERS  {difference}" if difference else f"equal    episode {seed}"
            for seed, difference in differences
        )
        _report(lines, count, "episodes are the same on both engines")
    elif given or cyborg_python:
        raise InputError("A recording names its own defender, adversary and seed. Leave them out.")
    else:
        lines = (_replay(path, game, weights) for path in files or ())
        _report(lines, len(files or ()), "recordings replay exactly")


def _report(lines: Iterator[str], count: int, claim: str) -> None:
    report, equal = [], 0
    try:
        with progress_bar("verify", count) as show:
            for line in lines:
                report.append(line)
                equal += line.startswith("equal")
                show(len(report), f"{equal} equal")
    finally:  # an interrupted run still says what it found
        for line in report:
            print(line)
    print(f"{equal} of {count} {claim}.")
    if equal < count:
        raise Exit(1)


def _replay(path: Path, game: str | None, weights: Path | None) -> str:
    try:
        if (game or _game_of(path)) == "cage2":
            steps, difference = _replay_cage2(path)
        else:
            steps, difference = _replay_cage4(path, weights)
    except (ValueError, OSError) as error:
        return f"ERROR    {path}: {error}"
    return f"DIFFERS  {path}: {difference}" if difference else f"equal    {path}: {steps} steps"


def _game_of(path: Path) -> str:
    """CAGE 4's recordings name no game. Its reader also says what is wrong with any other file."""
    try:
        data = path.read_bytes()
        return json.loads(gzip.decompress(data) if path.suffix == ".gz" else data)["game"]
    except (ValueError, LookupError, TypeError, EOFError, OSError, RecursionError, zlib.error):
        return "cage4"


def _replay_cage4(path: Path, weights: Path | None) -> tuple[int, object]:
    from cage_audit.compat.original.cage4.recordings import read_recording
    from cage_audit.compat.original.cage4.replay import first_difference

    recording = read_recording(path)
    steps = sum(len(episode.choice) for episode in recording.episodes)
    return steps, first_difference(recording, weights)


def _replay_cage2(path: Path) -> tuple[int, object]:
    from cage_audit.compat.original.cage2.recordings import first_difference, read_recording

    recording = read_recording(path)
    differences = (first_difference(each, recording.revision) for each in recording.episodes)
    steps = sum(len(episode.actions) for episode in recording.episodes)
    return steps, next(filter(None, differences), None)


def _built_in_arm(settings: dict[str, Any]) -> Any:
    from cage_audit.core.arm import Arm

    arm = Arm.model_validate(settings)
    if not arm.built_in:
        raise InputError(f"verify plays only built-in defenders, and {arm.defender} is not one.")
    return arm


def _play_cage4(
    settings: dict[str, Any], folder: Path, python: str | None
) -> tuple[int, Differences]:
    from cage_audit.compat.original.cage4.checkout import Checkout
    from cage_audit.compat.original.cage4.compare import first_difference
    from cage_audit.play.built_in import build_defender, weights_of

    arm = _built_in_arm({"episodes": 1} | settings)
    checkout, defender = Checkout(folder, python), build_defender(arm, weights_of(arm))
    return arm.episodes, (
        (seed, first_difference(arm, defender, checkout, seed, arm.steps)) for seed in arm.seeds
    )


def _play_cage2(
    settings: dict[str, Any], folder: Path, python: str | None
) -> tuple[int, Differences]:
    from cage_audit.compat.original.cage2.checkout import Checkout, differences

    arm = _built_in_arm({"game": "cage2", "episodes": 9} | settings)
    checkout = Checkout(folder, python)
    if arm.scenario != "default":
        raise InputError("CAGE 2's original plays only its own scenario. Leave --scenario out.")
    if "revision" not in settings:
        arm = arm.model_copy(update={"revision": checkout.revision()})
    print(f"Our engine plays the revision {arm.revision}.")
    return arm.episodes, differences(arm, checkout)
