"""A search for one defender's worst attacker, as a job of the workflow."""

from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from cage_audit.core.arm import Arm
from cage_audit.core.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

_ARMS_CONFIRMED = 5  # at most, on fresh seeds


class Search(NamedTuple):
    arm: Arm  # its episodes are the fresh seeds, on which the result is reported
    objective: str
    budget: int

    def options(self) -> list[str]:
        """The arguments of `cage-audit attack`."""
        words = self.arm.model_copy(update={"first_seed": 0, "episodes": 100}).options()
        words.remove("--defender")
        sizes = ["--budget", str(self.budget), "--episodes", str(self.arm.episodes)]
        return [*words, "--objective", self.objective, *sizes]

    @property
    def as_arm(self) -> Arm:
        """One that costs as much."""
        episodes = self.budget + _ARMS_CONFIRMED * self.arm.episodes
        return self.arm.model_copy(update={"episodes": episodes})

    def read(self, file: Path) -> "pd.DataFrame":
        """The scores against the attacker that it found, as in a summary."""
        import pandas as pd

        from cage_audit.attackers.finding import read_finding

        found, seeds = read_finding(file), self.arm.seeds
        asked = [self.arm.defender, self.objective, self.budget, [seeds[0], seeds[-1]]]
        if [found[key] for key in ("defender", "objective", "budget", "seeds")] != asked:
            raise InputError(f"{file} is of another search than this study's. Run it again.")
        worst = found["scores"]["worst"]
        scores = {"score": worst["official"], "executed_score": worst["executed"]}
        return pd.DataFrame({name: each["by_seed"] for name, each in scores.items()})
