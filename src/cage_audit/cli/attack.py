"""`cage-audit attack`."""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from cage_audit.cli.options import (
    GameOption,
    NetworkOption,
    RevisionOption,
    ScenarioOption,
    StepsOption,
)
from cage_audit.cli.progress import progress_bar


def attack(
    defender: Annotated[
        str, Argument(help="A policy file, a submission, or a name such as warden or keep.")
    ],
    objective: Annotated[
        str, Option(help="official, or executed: only the harm that really happened.")
    ] = "official",
    minutes: Annotated[
        float | None,
        Option(help="Of one core, at most: 2 by default. Beyond 2, it also trains an attacker."),
    ] = None,
    budget: Annotated[
        int | None, Option(help="Seeds to play, in place of minutes. This repeats on any machine.")
    ] = None,
    out: Annotated[
        Path | None, Option(help="The .yaml file to write. Run again, the search resumes.")
    ] = None,
    episodes: Annotated[
        int | None, Option(help="The fresh seeds to report on: 200, or fewer on a small budget.")
    ] = None,
    seed: Annotated[int, Option(help="The search's own. Another gives another search.")] = 0,
    game: GameOption = "cage4",
    revision: RevisionOption = "latest",
    scenario: ScenarioOption = "default",
    network: NetworkOption = None,
    steps: StepsOption = None,
    weights: Annotated[
        Path | None, Option(help="A folder of released weights, a training run or a checkpoint.")
    ] = None,
    patch: Annotated[list[str] | None, Option(help="See `cage-audit patches`. Repeatable.")] = None,
    delivery: Annotated[str, Option(help="To a busy agent: fired or held.")] = "fired",
    workers: Annotated[
        int | None, Option(help="By default, one for each core, up to 8. No result depends on it.")
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print the result as JSON.")] = False,
) -> None:
    """Search for the attacker that hurts a defender most."""
    from cage_audit.core.arm import Arm

    settings = {"defender": defender, "game": game, "revision": revision, "scenario": scenario}
    others = {"weights": weights, "patches": patch or (), "delivery": delivery, "network": network}
    arm = Arm.model_validate(settings | others | ({} if steps is None else {"steps": steps}))
    from cage_audit.audit.attack import attack

    found = attack(arm, out, objective, minutes, budget, episodes, seed, workers, progress_bar)
    print(json.dumps(found.as_json()) if as_json else "\n".join(found.lines()))
