"""CAGE 4 as the general code sees it: see `core.game.Game`."""

from typing import TYPE_CHECKING, Any

from cage_audit.core.errors import InputError
from cage_audit.core.game import BuiltIn
from cage_audit.games.cage4.adversary_files import RedProgram, as_adversary
from cage_audit.games.cage4.engine.actions import VERB_NAMES, Verb
from cage_audit.games.cage4.engine.adversaries import Adversary
from cage_audit.games.cage4.engine.layout import HOST_NAMES, SUBNET_NAMES
from cage_audit.games.cage4.scenario import EPISODE_STEPS, as_scenario

if TYPE_CHECKING:
    from cage_audit.core.arm import Arm

TITLE = "CAGE 4"
OPTIONS = ("patches", "sampler", "rule", "gap", "budget", "delivery")
REVISIONS = {"latest": "8c3c50ca54b176c2de199847944e8dcc035497e3"}
PRICES = "config/prices.yaml"
# Sleep and Monitor do nothing, and are free.
PRICED_VERBS = {verb.name.lower(): verb for verb in Verb if Verb.MONITOR < verb < Verb.INVALID}
NAMES = {"verbs": VERB_NAMES, "host_names": HOST_NAMES, "subnet_names": SUBNET_NAMES}

BUSY_FLAG, TRUE_STATE = "busy flag", "true state"
_IN = "cage_audit.defenders.cage4."


def _learned(title: str, code: str, learner: str, **training: Any) -> BuiltIn:
    release = f"{_IN}{code.partition('.')[0]}.release:RELEASE"
    training |= {"learner": _IN + learner, "release": release}
    return BuiltIn(title, _IN + code, (BUSY_FLAG,), True, True, **training)


def _scripted(title: str, *reads: str) -> BuiltIn:
    return BuiltIn(title, _IN + "scripted:Scripted", reads, is_scripted=True)


DEFENDERS = {
    "keep": _learned(
        "KEEP",
        "keep.defender:Keep",
        "keep.training.recipe:KeepLearner",
        recipes=_IN + "keep.arms:TRAINING_ARMS",
    ),
    "hmarl": _learned(
        "H-MARL",
        "hmarl.defender:Hmarl",
        "hmarl.training:HmarlLearner",
        budgets=("smoke", "small", "steady", "full"),
    ),
    "warden": BuiltIn("Warden", _IN + "warden.defender:Warden"),
    "analyst": BuiltIn("Analyst", _IN + "analyst:Analyst"),
    "ceiling": BuiltIn("Ceiling", _IN + "ceiling:Ceiling", (BUSY_FLAG, TRUE_STATE)),
    "ppo": BuiltIn(
        "PPO",
        _IN + "learned:Learned",
        has_weights=True,
        learner=_IN + "learner:GeneralLearner",
        budgets=("smoke", "small"),
    ),
    "rt": _scripted("RT", TRUE_STATE),
    "r2": _scripted("R2"),
    "r2d": _scripted("R2d"),
    "r4tn": _scripted("R4tn"),
    "sleep": BuiltIn("Sleep", _IN + "baselines:Constant"),
    "monitor": BuiltIn("Monitor", _IN + "baselines:Constant"),
    "analyse": BuiltIn("Analyse", _IN + "baselines:Constant"),
    "random": BuiltIn("Random", _IN + "baselines:Random"),
}


def load_adversary(name_or_path: str) -> Adversary | RedProgram:
    return as_adversary(name_or_path)


def steps_of(scenario: str) -> int:
    """The length of an arm that gives none."""
    return as_scenario(scenario).steps


def scenario_of(arm: "Arm") -> dict[str, Any]:
    return as_scenario(arm.scenario, EPISODE_STEPS).changes()


def cells_of(_arm: "Arm") -> list[str]:
    return [""]


def check(arm: "Arm") -> None:
    if arm.steps is None or arm.steps < 3:
        raise InputError("An episode of CAGE 4 needs at least 3 steps, one for each phase.")
    if arm.gap and arm.rule is None:
        raise InputError("A gap needs a supervisor's rule, such as O1.")
    if arm.budget is not None and arm.rule not in ("O2", "O2f"):
        raise InputError("Only the rules O2 and O2f have a budget. Choose one, or drop it.")
    if arm.delivery == "queued" and arm.rule != "O1":
        raise InputError("Only the rule O1 can be queued. Choose it, or fired or held.")
    is_scripted = arm.built_in and arm.built_in.is_scripted
    if arm.delivery == "held" and arm.rule is None and not is_scripted:
        raise InputError("Held delivery needs a scripted defender or a supervisor's rule.")
