"""The arms of the CAGE 2 study. A trial's name is its group, its condition and its defender."""

from typing import Any

from cage_audit.core.arm import Arm
from cage_audit.games.cage2.scenario import FAULTS
from cage_audit.games.cage2.spec import REVISIONS
from cage_audit.paper.study.config import Study

TABLES: tuple[str, ...] = ("published", "changes", "intervals", "gaps", "faults", "blind", "switch")
FIGURES: tuple[str, ...] = ("figure-gaps", "figure-faults")
TRAINS = False

LEADERBOARD_SEED, README_SEED = 153, 0
# The leaderboard's rows that we can play: each one's team, and how it was played.
ROWS: dict[str, tuple[str, dict[str, Any]]] = {
    "cardiff": ("CardiffUni", {"patches": ("challenge-wrapper",)}),
    "restore-in-turn": ("CCS Heuristic", {}),
    "random": ("CCS Random", {}),
    "sleep": ("CCS Sleeper", {}),
}
WATCHING = ("cardiff", "warden", "react-restore", "react-remove")  # the others never look
DEFENDERS = (*WATCHING, "restore-in-turn", "random", "sleep")
SWITCHES = ("b-line-then-meander", "meander-then-b-line")


def paired_seeds(study: Study) -> int:
    """Arms that share their seeds need fewer than the leaderboard's."""
    return max(study.cage2_seeds // 4, 2)


def arms(study: Study) -> dict[str, Arm]:
    if not study.cage2_seeds:
        return {}
    published = {"protocol": "as-published", "episodes": study.cage2_seeds}
    trials: dict[str, dict[str, Any]] = {
        "published/readme/cardiff": published | {"first_seed": README_SEED}
    }
    for revision in REVISIONS:
        for name, (_, settings) in ROWS.items():
            as_scored = {"first_seed": LEADERBOARD_SEED, "revision": revision}
            trials[f"published/{revision}/{name}"] = published | as_scored | settings
    for name in DEFENDERS:
        trials |= {f"scores/{revision}/{name}": {"revision": revision} for revision in REVISIONS}
        trials |= {f"faults/{fault}/{name}": {"scenario": f"no-{fault}"} for fault in FAULTS}
    for name in (*WATCHING, "sleep"):
        trials |= {f"switch/{switch}/{name}": {"adversary": switch} for switch in SWITCHES}
    trials |= {f"blind/leaderboard/{name}": {"blind": True} for name in WATCHING}
    trials["wrapper/challenge/cardiff"] = ROWS["cardiff"][1]
    usual = {"game": "cage2", "revision": "leaderboard", "episodes": paired_seeds(study)}
    return {
        trial: Arm.model_validate(usual | {"defender": trial.rpartition("/")[2]} | settings)
        for trial, settings in trials.items()
    }
