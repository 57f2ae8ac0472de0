"""An arm: everything that decides a set of episodes. It is also its trace's header."""

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from cage_audit.fields import AdversaryName, PatchNames, Seed
from cage_audit.patches import Behaviour, behaviour_with

LEARNED_DEFENDERS = ("keep", "hmarl")


class Arm(BaseModel):
    """Episode e is a new simulator with seed e. Its sampler's seed is e, plus `draw` if any."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    defender: Literal["keep", "hmarl", "sleep", "monitor", "analyse", "random"]
    weights: Path | None = None  # None is the release
    patches: PatchNames = ()
    adversary: AdversaryName = "stock"
    protocol: Literal["per-episode"] = "per-episode"
    sampler: Literal["mkl", "torch"] = "mkl"
    draw: Seed | None = None  # None is the tied draw
    first_seed: Seed = 0
    episodes: Annotated[int, Field(ge=1)] = 100
    rule: Literal["O1"] | None = None  # the supervisor
    gap: Annotated[int, Field(ge=0, lt=2**31)] = 0
    delivery: Literal["fired", "held"] = "fired"

    @property
    def behaviour(self) -> Behaviour:
        return behaviour_with(self.patches, self.defender, "evaluate")

    @property
    def seeds(self) -> range:
        return range(self.first_seed, self.first_seed + self.episodes)

    def policy_seed(self, seed: int) -> int:
        return seed + (self.draw or 0)

    def options(self) -> list[str]:
        """The options of `cage-audit evaluate` that play this arm."""
        options = []
        for field, value in self.model_dump(exclude_defaults=True).items():
            if field == "patches":
                options += [word for patch in value for word in ("--patch", patch)]
            else:
                options += [f"--{field.replace('_', '-')}", str(value)]
        return options

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        behaviour_with(self.patches, self.defender, "evaluate")
        if self.weights is not None and self.defender not in LEARNED_DEFENDERS:
            raise ValueError(f"The defender {self.defender} has no weights. Leave them out.")
        if self.rule is None and (self.gap or self.delivery != "fired"):
            raise ValueError("A gap or a delivery needs a supervisor's rule, such as O1.")
        return self
