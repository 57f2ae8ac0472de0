"""CAGE 4's built-in defenders. Their code needs Numba or torch, so it is imported on use."""

from dataclasses import replace
from typing import TYPE_CHECKING

from cage_audit.defenders import general
from cage_audit.defenders.built_in import BuiltIn
from cage_audit.defenders.cage4.hmarl.release import RELEASE as HMARL
from cage_audit.defenders.cage4.keep.release import RELEASE as KEEP
from cage_audit.games.policy import BUSY_FLAG, INVENTORY, TRUE_STATE, Policy
from cage_audit.weights.checkpoint import Checkpoint

if TYPE_CHECKING:
    from cage_audit.core.arm import Arm
    from cage_audit.train.ppo import Learner


def _build(arm: "Arm", weights: Checkpoint | None) -> Policy:
    from cage_audit.defenders.cage4.build import build

    return build(arm, weights)


def _keep_learner() -> "type[Learner]":
    from cage_audit.defenders.cage4.keep.training.recipe import KeepLearner

    return KeepLearner


def _hmarl_learner() -> "type[Learner]":
    from cage_audit.defenders.cage4.hmarl.training import HmarlLearner

    return HmarlLearner


def _ppo_learner() -> "type[Learner]":
    from cage_audit.defenders.cage4.learner import ZoneLearner

    return ZoneLearner


def _scripted(title: str, *reads: str) -> BuiltIn:
    return BuiltIn(title, _build, reads, is_scripted=True)


# The paper's ways to train KEEP, as the patches that make them.
_REPAIRS = ("edge-head", "seed-shuffle", "seed-workers")
_F = (*_REPAIRS, "five-of-25", "fresh-networks")
TRAINING_ARMS = {
    "F": _F,
    "N": (*_F, "keep-check-off"),
    "S": (*_REPAIRS, "five-of-25"),
    "R": (*_REPAIRS, "fresh-networks", "read-all-25"),
    "continuation": ("distinct-envs", "edge-head", "five-of-25", "warm-start"),
}

DEFENDERS = {
    "keep": BuiltIn(
        "KEEP",
        _build,
        (BUSY_FLAG, INVENTORY),
        has_weights=True,
        has_evaluator=True,
        release=KEEP,
        learner=_keep_learner,
        recipes=TRAINING_ARMS,
    ),
    "hmarl": BuiltIn(
        "H-MARL",
        _build,
        (BUSY_FLAG, INVENTORY),
        has_weights=True,
        has_evaluator=True,
        release=HMARL,
        learner=_hmarl_learner,
        budgets=("smoke", "small", "steady", "full"),
    ),
    "warden": BuiltIn("Warden", _build),
    "bulwark": BuiltIn("Bulwark", _build),
    "analyst": BuiltIn("Analyst", _build),
    "ceiling": BuiltIn("Ceiling", _build, (BUSY_FLAG, TRUE_STATE)),
    "ppo": replace(general.DEFENDERS["ppo"], build=_build, learner=_ppo_learner),
    "rt": _scripted("RT", TRUE_STATE),
    "r2": _scripted("R2"),
    "r2d": _scripted("R2d"),
    "r4tn": _scripted("R4tn"),
    "sleep": BuiltIn("Sleep", _build),
    "monitor": BuiltIn("Monitor", _build),
    "analyse": BuiltIn("Analyse", _build),
    "random": BuiltIn("Random", _build),
}
