"""CAGE 2 as the general code sees it: see `core.game.Game`."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from cage_audit.core.errors import InputError
from cage_audit.core.fields import adversary_file
from cage_audit.core.game import BuiltIn
from cage_audit.games.cage2 import spec
from cage_audit.games.cage2.scenario import as_scenario, check_whole, scripts_of
from cage_audit.games.cage2.spec import ADVERSARIES, LENGTHS, MAX_STEPS, Verb

if TYPE_CHECKING:
    from cage_audit.core.arm import Arm

TITLE = "CAGE 2"
OPTIONS = ("patches",)
REVISIONS = spec.REVISIONS
PRICES = "config/cage2-prices.yaml"
# Sleep and Monitor do nothing, and are free.
PRICED_VERBS = {verb.name.lower(): verb for verb in Verb if verb > Verb.MONITOR}
NAMES = {
    "verbs": [verb.name.capitalize() for verb in Verb],
    "host_names": spec.HOST_NAMES,
    "subnet_names": spec.SUBNET_NAMES,
}

RAW_ALERTS = "raw alerts"  # the connections and process ids from which the 52 bits are made
_IN = "cage_audit.defenders.cage2."


def _baseline(title: str, code: str, *reads: str) -> BuiltIn:
    return BuiltIn(title, f"{_IN}baselines:{code}", reads, has_evaluator=True)


# The challenge's evaluator fits any defender, so each can be played as published.
DEFENDERS = {
    "cardiff": BuiltIn(
        "CardiffUni",
        _IN + "cardiff:Cardiff",
        has_weights=True,
        has_evaluator=True,
        release=_IN + "cardiff_release:RELEASE",
    ),
    "warden": BuiltIn(
        "Warden",
        _IN + "warden.defender:Warden",
        (RAW_ALERTS,),
        has_weights=True,
        has_evaluator=True,
        learner=_IN + "warden.training:WardenLearner",
        shipped=Path(__file__).parents[2] / "defenders/cage2/warden/weights.safetensors",
        budgets=("smoke", "small"),
    ),
    "ppo": BuiltIn(
        "PPO",
        _IN + "learned:Learned",
        has_weights=True,
        has_evaluator=True,
        learner=_IN + "learner:GeneralLearner",
        budgets=("smoke", "small"),
    ),
    "react-remove": _baseline("React with Remove", "ReactRemove", RAW_ALERTS),
    "react-restore": _baseline("React with Restore", "ReactRestore", RAW_ALERTS),
    "restore-in-turn": _baseline("Restore in turn", "RestoreInTurn"),
    "random": _baseline("Random", "Random"),
    "random-decoys": _baseline("Random decoys", "RandomDecoys"),
    "sleep": _baseline("Sleep", "Sleep"),
}


@dataclass(frozen=True)
class Adversary:
    attackers: tuple[str, ...]  # the score adds a mean against each


class Cell(NamedTuple):
    adversary: str
    steps: int

    @property
    def name(self) -> str:
        """As `Episode.cell` has it."""
        return f"{self.adversary}/{self.steps}"


def cells_of(arm: "Arm") -> list[Cell]:
    """The cells whose means its score adds, in the order of the challenge's evaluator."""
    attackers = load_adversary(arm.adversary).attackers
    lengths = [arm.steps] if arm.steps else LENGTHS
    return [Cell(attacker, steps) for steps in lengths for attacker in attackers]


def load_adversary(name_or_path: str) -> Adversary:
    if adversary_file(name_or_path):
        raise InputError(
            f"Only CAGE 4 reads an adversary from a file. Choose from: {', '.join(ADVERSARIES)}, "
            "and set its rates with --scenario."
        )
    if name_or_path.lower() == "stock":
        return Adversary(ADVERSARIES)
    scripts_of(name_or_path)
    return Adversary((name_or_path.lower(),))


def steps_of(_scenario: str) -> None:
    return None


def scenario_of(arm: "Arm") -> dict[str, Any]:
    return as_scenario(arm.scenario).changes()


def check(arm: "Arm") -> None:
    if arm.steps is not None:
        check_whole("steps", arm.steps, 1, MAX_STEPS)
