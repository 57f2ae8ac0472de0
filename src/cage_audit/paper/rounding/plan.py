"""Arm F again on the paper's seeds: as it is, and with its starting weights' last bits flipped."""

from cage_audit.core.arm import Arm
from cage_audit.paper.pairs.plan import Paired
from cage_audit.paper.study.config import Study

TABLES: tuple[str, ...] = ("verdict", "runs")
FIGURES: tuple[str, ...] = ()
TRAINS = True

KEPT = "kept"  # the study's own run


def trials(study: Study) -> dict[tuple[int, int, str], str]:
    """The name of each arm, by update, seed and kind of run."""
    paired, names = Paired.of(study), {}
    for (seed, kind, update), (name, _) in paired.repeat_scorings.items():
        names[update, seed, KEPT] = paired.scorings[seed, "F", update][0]
        names[update, seed, kind] = name
    return names


def arms(study: Study) -> dict[str, Arm]:
    named = Paired.of(study).arm_named
    return {name: named[name] for name in trials(study).values()}
