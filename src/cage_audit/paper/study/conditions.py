"""What an arm is, in the paper's terms. Tables find arms by these and never by name."""

from pathlib import Path
from typing import NamedTuple

from cage_audit.core.arm import Arm
from cage_audit.core.fields import adversary_file
from cage_audit.defenders.cage4.catalogue import TRAINING_ARMS
from cage_audit.defenders.patches import behaviour_with
from cage_audit.paper.study.config import Study
from cage_audit.paper.study.rows import Run

_CHECK_OFF = {"keep-check-off", "hmarl-check-off"}


class Condition(NamedTuple):
    defender: str = "keep"
    adversary: str = "stock"
    protocol: str = "per-episode"
    first_seed: int = 0  # counted from the study's
    draw: int | None = None  # None is the tied draw
    check: bool = True
    greedy: bool = False
    rule: str | None = None
    gap: int = 0
    budget: int | None = None
    delivery: str = "fired"
    recipe: str | None = None  # F, N, S, R or continuation
    run: int | None = None  # the run's seed
    update: int | None = None
    variant: str = ""  # whatever else sets the arm apart from the paper's

    def but(self, **changes: object) -> "Condition":
        return self._replace(**changes)  # type: ignore[arg-type]

    @property
    def is_serial(self) -> bool:
        return self.protocol == "as-published"

    @property
    def episodes_read(self) -> int:
        """How many its run had learned from."""
        recipe = behaviour_with(TRAINING_ARMS[str(self.recipe)], self.defender, "train")
        return recipe.episodes_read * (self.update or 0)

    @property
    def unsupervised(self) -> "Condition":
        return self.but(rule=None, gap=0, budget=None, delivery="fired")

    @property
    def released(self) -> "Condition":
        """The released weights against the same adversary, on the tied draw."""
        return Condition(self.defender, self.adversary)

    @property
    def adversary_name(self) -> str:
        return Path(self.adversary).stem if adversary_file(self.adversary) else self.adversary


def _game_variant(arm: Arm) -> list[str]:
    changes = arm.changes()
    keys = (key for key in ("game", "revision", "scenario", "steps") if key in changes)
    return [f"{key} {changes[key]}" for key in keys]


def _run_variant(run: Run, scored_against: str) -> list[str]:
    settings = run.settings
    usual = scored_against if run.recipe == "continuation" else "stock"
    words = [
        patch for patch in settings.patches if patch not in TRAINING_ARMS.get(run.recipe or "", ())
    ]
    if settings.adversary != usual:
        words.append(f"trained against {Path(settings.adversary).stem}")
    named = {"defender", "seed", "adversary", "patches"}
    others = {key: value for key, value in settings.changes().items() if key not in named}
    return words + [f"{key} {getattr(value, 'name', value)}" for key, value in others.items()]


def condition_of(study: Study, name: str) -> Condition:
    row = study.rows[name]
    arm, run = row.arm, study.run_named[row.run] if row.run else None
    variant = sorted(set(arm.patches) - {*_CHECK_OFF, "greedy", "seed-sampler"})
    variant += _game_variant(arm)
    if arm.weights:
        variant.append(f"weights {arm.weights.name}")
    if arm.is_unseeded:
        variant.append("unseeded")
    if arm.sampler != study.sampler and "sampler" in arm.rules.options:
        variant.append(f"sampler {arm.sampler}")
    if arm.episodes != study.episodes:
        variant.append(f"{arm.episodes} episodes")
    if arm.cap is not None:
        variant.append(f"cap {arm.cap:.12g}" + (f" at {arm.prices.name}" if arm.prices else ""))
    if arm.blind:
        variant.append("blind")
    if run:
        variant += _run_variant(run, arm.adversary)
    settings = {key: value for key, value in arm if key in Condition._fields}
    settings["first_seed"] -= study.first_seed
    return Condition(
        **settings,
        check=_CHECK_OFF.isdisjoint(arm.patches),
        greedy="greedy" in arm.patches,
        recipe=run.recipe if run else None,
        run=run.settings.seed if run else None,
        update=row.update,
        variant=", ".join(variant),
    )


def conditions_of(study: Study) -> dict[str, Condition]:
    return {name: condition_of(study, name) for name in study.rows}
