"""The pairs' runs and arms. Those that the study's sheets hold already are used as they are."""

from dataclasses import replace
from functools import cached_property
from typing import TypeVar

from cage_audit.core.arm import Arm
from cage_audit.core.errors import InputError
from cage_audit.paper.pairs.claim import PAPER_PAIRS
from cage_audit.paper.study.config import Study
from cage_audit.paper.study.rows import Run, Schedule, StudyArm
from cage_audit.train.settings import TrainSettings, patches_of

TABLES: tuple[str, ...] = ("verdict", "effects", "runs")
FIGURES: tuple[str, ...] = ("figure-pairs",)
TRAINS = True
REPEATS = {"same": (), "bit": ("last-bit",)}  # the patches of each, for paper/rounding

_Entry = TypeVar("_Entry")


class Paired(Study):
    """The study, with the pairs and the repeats of F after its own runs and arms.

    They are like its first run of arm N, and their seeds count on from that run's.
    """

    _sheets: Study  # the study itself, which reads its sheets once

    @classmethod
    def of(cls, study: Study) -> "Paired":
        paired = cls(**study.model_dump())
        paired._sheets = study
        return paired

    @cached_property
    def _runs(self) -> dict[tuple[int, str], tuple[str, Run]]:
        """By seed and arm, with their names."""
        own = self._sheets.run_named
        model = next((run for run in own.values() if run.recipe == "N"), None)
        if model is None or len(model.kept) < 2:  # the claim sets one checkpoint against the rest
            return {}
        runs, extra = {}, {*model.settings.patches} - {*patches_of("N", "keep")}
        for seed in range(model.settings.seed, model.settings.seed + self.pairs):
            for recipe in "FN":
                changes = {"seed": seed, "patches": (*patches_of(recipe, "keep"), *extra)}
                settings = TrainSettings.model_validate(model.settings.model_dump() | changes)
                run = replace(model, recipe=recipe, settings=settings)
                alike = (
                    (name, each)
                    for name, each in own.items()
                    if each.settings == settings and {*run.kept} <= {*each.kept}
                )
                runs[seed, recipe] = next(alike, (f"pair-{seed}-{recipe.lower()}", run))
        return runs

    @cached_property
    def _updates(self) -> range:
        return min((run.kept for _, run in self._runs.values()), key=len, default=range(0))

    @cached_property
    def _scored(self) -> Arm:
        return Arm.model_validate({"defender": "keep", **self.shared_by_arms})

    @cached_property
    def scorings(self) -> dict[tuple[int, str, int], tuple[str, StudyArm]]:
        """By seed, arm and update, with their names. Both arms are scored with the check on."""
        named = {row: name for name, row in self._sheets.rows.items()}
        scorings = {}
        for (seed, recipe), (run, _) in self._runs.items():
            for update in self._updates:
                row = StudyArm(self._scored, run, update)
                name = named.get(row, f"pair-{seed}-{recipe.lower()}-u{update}")
                scorings[seed, recipe, update] = name, row
        return scorings

    @cached_property
    def _repeats(self) -> dict[tuple[int, str], tuple[str, Run]]:
        """The first pairs' runs of F again, to their second checkpoint. By seed and kind."""
        runs = [run for (_, recipe), (_, run) in self._runs.items() if recipe == "F"]
        repeats = {}
        for run in runs[:PAPER_PAIRS] if len(runs) >= PAPER_PAIRS else ():
            seed, last = run.settings.seed, self._updates[1]
            for kind, added in REPEATS.items():
                changes = {"patches": (*run.settings.patches, *added)}
                settings = TrainSettings.model_validate(run.settings.model_dump() | changes)
                schedule = Schedule(updates=last, checkpoint_every=self._updates.step)
                repeats[seed, kind] = f"rounding-{seed}-{kind}", Run("F", settings, schedule)
        return repeats

    @cached_property
    def repeat_scorings(self) -> dict[tuple[int, str, int], tuple[str, StudyArm]]:
        """By seed, kind and update, with their names."""
        return {
            (*key, update): (f"{name}-u{update}", StudyArm(self._scored, name, update))
            for key, (name, run) in self._repeats.items()
            for update in run.kept
        }

    @cached_property
    def run_named(self) -> dict[str, Run]:
        added = dict([*self._runs.values(), *self._repeats.values()])
        return _joined(self._sheets.run_named, added)

    @cached_property
    def rows(self) -> dict[str, StudyArm]:
        added = dict([*self.scorings.values(), *self.repeat_scorings.values()])
        return _joined(self._sheets.rows, added)

    def arms_by_seed(self) -> dict[str, list[str]]:
        """Under the name of the target that makes them."""
        targets: dict[str, list[str]] = {}
        for prefix, scorings in ("pair", self.scorings), ("rounding", self.repeat_scorings):
            for (seed, _, _), (name, _) in scorings.items():
                targets.setdefault(f"{prefix}-{seed}", []).append(name)
        return targets


def _joined(own: dict[str, _Entry], added: dict[str, _Entry]) -> dict[str, _Entry]:
    for name in own.keys() & added.keys():
        if own[name] != added[name]:
            raise InputError(f"The pairs need the name {name}. Rename it in the study's sheets.")
    return own | added


def arms(study: Study) -> dict[str, Arm]:
    paired = Paired.of(study)
    return {name: paired.arm_named[name] for name, _ in paired.scorings.values()}
