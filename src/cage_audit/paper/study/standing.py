"""The standing comparison: a sheet of defenders in every trial, on the leaderboard's seeds."""

from pathlib import Path

from cage_audit.core.arm import Arm
from cage_audit.core.errors import InputError
from cage_audit.core.files import project_file
from cage_audit.core.prices import load_prices
from cage_audit.core.settings_files import at
from cage_audit.paper.study.config import Study
from cage_audit.paper.study.rows import located, read_arms
from cage_audit.play.trials import Kind, named, trials
from cage_audit.report.leaderboard import FRESH_SEEDS

_SET_BY_TRIALS = {"game", "scenario", "adversary", "protocol", "cap", "prices", "blind"}


class Standing:
    def __init__(self, study: Study) -> None:
        prices = located(study.prices)
        self.prices = load_prices(prices)
        is_default = prices.resolve() == project_file("config/prices.yaml").resolve()
        self.trials = trials(
            study.standing_adversaries, self.prices.caps, None if is_default else prices
        )
        self.trials += named(Kind.UNDER, "scenario", study.standing_scenarios)
        self.defenders = _read_defenders(study) if study.standing_seeds else {}
        with at("The standing comparison"):
            self.arms = {
                f"{name}/{trial}": Arm.model_validate(arm.changes() | {**trial.changes})
                for name, arm in self.defenders.items()
                for trial in self.trials
            }
        self.playable = {
            name: arm for name, arm in self.arms.items() if not study.goes_without(arm.release)
        }

    @staticmethod
    def summary_file(trial: str) -> Path:
        """Within a study's folder. `trial` is DEFENDER/NAME."""
        return Path(f"standing/summaries/{trial}.csv.gz")


def _read_defenders(study: Study) -> dict[str, Arm]:
    path = located(study.standing)
    shared = {
        "episodes": study.standing_seeds,
        "first_seed": FRESH_SEEDS.start,
        "sampler": study.sampler,
    }
    defenders = {name: row.arm for name, row in read_arms(path, shared, {}).items()}
    for name, arm in defenders.items():
        own = _SET_BY_TRIALS & arm.model_dump(exclude_defaults=True).keys()
        own |= {key for key in ("episodes", "first_seed") if getattr(arm, key) != shared[key]}
        if own:
            raise InputError(
                f"{path}: {name} sets {', '.join(sorted(own))}, which must be the same for every "
                "defender. Leave it empty."
            )
    if len({arm.steps for arm in defenders.values()}) > 1:
        raise InputError(f"{path}: steps must be the same for every defender.")
    if not any(arm.defender == "sleep" for arm in defenders.values()):
        raise InputError(f"{path} needs a row for sleep: gains are measured from its score.")
    return defenders
