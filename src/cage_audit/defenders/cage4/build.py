"""Making the policy of each defender in `catalogue.py`."""

from typing import Any

from cage_audit.core.arm import Arm
from cage_audit.defenders.cage4.analyst import Analyst
from cage_audit.defenders.cage4.baselines import CONSTANT_CHOICES, Constant, Random
from cage_audit.defenders.cage4.ceiling import Ceiling
from cage_audit.defenders.cage4.dice import Dice
from cage_audit.defenders.cage4.hmarl.defender import Hmarl
from cage_audit.defenders.cage4.keep.defender import Keep
from cage_audit.defenders.cage4.learned import Learned
from cage_audit.defenders.cage4.scripted import Scripted
from cage_audit.defenders.cage4.warden.defender import BULWARKS_SETTINGS, Warden, read_settings
from cage_audit.games.policy import Policy


def build(arm: Arm, weights: Any) -> Policy:
    match arm.defender:
        case "keep":  # the words of both are measured on the released programs
            return Keep(weights, Dice.of(arm, words_to_build=5_699_245))
        case "hmarl":
            return Hmarl(weights, Dice.of(arm, words_to_build=5_556_877))
        case "warden":
            return Warden(read_settings())
        case "bulwark":
            return Warden(read_settings(BULWARKS_SETTINGS))
        case "analyst":
            return Analyst()
        case "ceiling":
            return Ceiling()
        case "ppo":
            return Learned(arm, weights)
        case "random":
            return Random(Dice.of(arm))
        case name:
            return Constant(name) if name in CONSTANT_CHOICES else Scripted(name)
