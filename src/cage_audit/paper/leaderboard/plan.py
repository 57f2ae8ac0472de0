"""The leaderboard's arms. A trial's name is its game, its condition and its defender."""

from typing import TYPE_CHECKING, Any

from cage_audit.core.arm import Arm
from cage_audit.games.cage2.spec import REVISIONS
from cage_audit.games.cage4.engine.adversaries import ADVERSARIES
from cage_audit.paper.study.standing import FIRST_SEED

if TYPE_CHECKING:
    from cage_audit.paper.study.config import Study

TABLES = ("cage4", "adversaries", "cage2")
FIGURES = ()
TRAINS = False

CAGE4 = ("warden", "analyst", "hmarl", "keep", "rt", "ceiling", "sleep")
RIVALS = ("warden", "hmarl", "keep")
OTHER_ADVERSARIES = ("wrecker", "discovery", *(a for a in ADVERSARIES if a.startswith("trident")))
CAGE2 = ("warden", "cardiff", "react-restore", "sleep")


def arms(study: "Study") -> dict[str, Arm]:
    if not study.leaderboard_seeds:
        return {}
    few = {"episodes": max(study.leaderboard_seeds // 10, 2)}
    trials: dict[str, dict[str, Any]] = {}
    for name in CAGE4:
        held = {"delivery": "held"} if name == "rt" else {}
        trials[f"cage4/stock/{name}"] = held
        trials[f"cage4/repaired/{name}"] = held | {"scenario": "repaired"}
    for name in RIVALS:
        trials |= {f"cage4/{red}/{name}": few | {"adversary": red} for red in OTHER_ADVERSARIES}
    for name in CAGE2:
        trials |= {f"cage2/{revision}/{name}": {"revision": revision} for revision in REVISIONS}
        trials[f"cage2/all-fixed/{name}"] = {"scenario": "all-fixed"}
    usual: dict[str, Any] = {"first_seed": FIRST_SEED, "episodes": study.leaderboard_seeds}
    return {
        trial: Arm(game=trial.split("/")[0], defender=trial.split("/")[2], **usual | settings)
        for trial, settings in trials.items()
    }
