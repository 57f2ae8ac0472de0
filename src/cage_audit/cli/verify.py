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
from cage_audit.core.game import USUAL_GAME
from cage_audit.core.registry import parts_of

_LIVE = "With --against"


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
    scenario: Annotated[str | None, _live("As for evaluate.", "default")] = None,
    network: Annotated[str | None, _live("As for evaluate.", "the game's")] = None,
    episodes: Annotated[int | None, _live("How many seeds.", "1, or 9 in CAGE 2")] = None,
    first_seed: Annotated[int | None, _live("The first seed.", "0")] = None,
    steps: Annotated[int | None, _live("An episode's length.", "the game's")] = None,
) -> None:
    """Compare our engine with CybORG, and name the first step and field that differ."""
    from cage_audit.core.arm import Arm

    chosen = {
        "revision": revision,
        "defender": defender,
        "adversary": adversary,
        "scenario": scenario,
        "network": network,
        "episodes": episodes,
        "first_seed": first_seed,
        "steps": steps,
    }
    given = {name: value for name, value in chosen.items() if value is not None}
    game = game and game.lower()
    original = parts_of(game or USUAL_GAME).original()
    if game and not (files or against):
        files = original.recordings()
    if bool(files) == bool(against):
        raise InputError("Give either recordings or --against with a CybORG checkout.")
    if against:
        usual = {"game": game or USUAL_GAME, "defender": "random", "weights": weights}
        arm = Arm.model_validate(usual | {"episodes": original.usual_episodes} | given)
        if not arm.built_in:
            raise InputError(f"verify plays only built-in defenders. {arm.defender} is not one.")
        lines = (
            f"DIFFERS  {difference}" if difference else f"equal    episode {seed}"
            for seed, difference in original.play_beside(arm, against, cyborg_python)
        )
        _report(lines, arm.episodes, "episodes are the same on both engines")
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
        steps, difference = parts_of(game or _game_of(path)).original().replay(path, weights)
    except (ValueError, OSError) as error:
        return f"ERROR    {path}: {error}"
    return f"DIFFERS  {path}: {difference}" if difference else f"equal    {path}: {steps} steps"


def _game_of(path: Path) -> str:
    """CAGE 4's recordings name no game. Its reader also says what is wrong with any other file."""
    try:
        data = path.read_bytes()
        return json.loads(gzip.decompress(data) if path.suffix == ".gz" else data)["game"]
    except (ValueError, LookupError, TypeError, EOFError, OSError, RecursionError, zlib.error):
        return USUAL_GAME
