"""A study: the workflow's config and its table of arms."""

import csv
from functools import cached_property
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, PositiveInt

from cage_audit.analysis.roles import ROLES
from cage_audit.arm import LEARNED_DEFENDERS, Arm
from cage_audit.weights.finding import WeightsUnavailableError, load_weights


class Study(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    version: Literal[1]
    output: Path
    arms: Path
    episodes: PositiveInt
    sampler: Literal["mkl", "torch"]

    @cached_property
    def arm_named(self) -> dict[str, Arm]:
        shared = {"episodes": self.episodes, "sampler": self.sampler}
        with self.arms.open(newline="", encoding="utf-8-sig") as file:
            rows = [
                {key: cell for key, cell in row.items() if cell} for row in csv.DictReader(file)
            ]
        return {
            row.pop("name"): Arm.model_validate(
                shared
                | {k: v.split() if k == "patches" else v for k, v in row.items() if k != "name"}
            )
            for row in rows
        }

    @cached_property
    def audit(self) -> tuple[list[str], list[str]]:
        """The arms of `make audit`, and a note for each release that cannot be had."""
        defenders, notes = [], []
        for defender in LEARNED_DEFENDERS:
            try:
                load_weights(defender)
                defenders.append(defender)
            except WeightsUnavailableError as error:
                notes.append(str(error))
                stand_in = self.arm_named.get(f"{defender}-retrained-{ROLES[0]}")
                if stand_in and stand_in.weights and stand_in.weights.exists():
                    defenders.append(f"{defender}-retrained")
        names = [f"{who}-{role}" for who in (*defenders, "random", "sleep") for role in ROLES]
        return [name for name in names if name in self.arm_named], notes
