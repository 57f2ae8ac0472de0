"""What is known of a built-in defender before its code is loaded."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cage_audit.defenders.patches import Behaviour, behaviour_with
from cage_audit.games.policy import BUSY_FLAG, GENERATOR, Policy
from cage_audit.weights.checkpoint import Checkpoint
from cage_audit.weights.finding import load_weights
from cage_audit.weights.releases import Release

if TYPE_CHECKING:
    from cage_audit.core.arm import Arm
    from cage_audit.train.ppo import Learner
    from cage_audit.train.settings import TrainSettings


@dataclass(frozen=True)
class BuiltIn:
    title: str
    build: Callable[["Arm", Any], Policy]  # given any weights
    reads: tuple[str, ...] = ()  # beyond its observations. Its sight holds these and no more.
    has_weights: bool = False
    has_evaluator: bool = False  # it was published with one, which `as-published` repeats
    is_scripted: bool = False  # by the paper, so it takes `delivery`
    release: Release | None = None  # its authors' weights
    shipped: Path | None = None  # its weights, if they come with the package
    learner: Callable[[], "type[Learner]"] | None = None
    recipes: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # for `train --arm`
    budgets: tuple[str, ...] = ()  # for `train --budget`
    check: Callable[["Arm"], None] = lambda arm: None  # it refuses a game that it cannot play

    def behaviour(self, arm: "Arm") -> Behaviour:
        return behaviour_with(arm.patches, arm.defender, "evaluate")

    def training_behaviour(self, settings: "TrainSettings") -> Behaviour:
        return behaviour_with(settings.patches, settings.defender, "train")

    def reads_with(self, behaviour: Behaviour) -> set[str]:
        return {*self.reads} - (set() if behaviour.busy_check else {BUSY_FLAG})

    def reads_in(self, arm: "Arm") -> set[str]:
        reads = self.reads_with(self.behaviour(arm))
        if self.is_scripted and arm.delivery != "fired":
            reads.add(BUSY_FLAG)
        return reads if arm.is_serial else reads - {GENERATOR}

    def checks_if_busy(self, arm: "Arm") -> bool:
        return BUSY_FLAG in self.reads_with(self.behaviour(arm))

    def is_unseeded(self, arm: "Arm") -> bool:
        behaviour = self.behaviour(arm)
        is_fixed = behaviour.seeded_sampler or behaviour.greedy or arm.draw is not None
        samples = self.has_weights and "sampler" in arm.rules.options
        return arm.is_serial and samples and not is_fixed

    def weights(self, arm: "Arm") -> Checkpoint | None:
        return load_weights(arm.defender, arm.weights or self.shipped) if self.has_weights else None

    def policy(self, arm: "Arm") -> Policy:
        return self.build(arm, self.weights(arm))
