"""Building the built-in defender that an arm names, in any game."""

from pkgutil import resolve_name
from typing import Any

from cage_audit.core.arm import Arm
from cage_audit.weights.checkpoint import Checkpoint
from cage_audit.weights.finding import load_weights


def weights_of(arm: Arm) -> Checkpoint | None:
    shipped = arm.built_in and arm.built_in.shipped
    return load_weights(arm.defender, arm.weights or shipped) if arm.has_weights else None


def build_defender(arm: Arm, weights: Checkpoint | None) -> Any:
    assert arm.built_in, "users' programs are played by the audit's runner"
    return resolve_name(arm.built_in.code).for_arm(arm, weights)
