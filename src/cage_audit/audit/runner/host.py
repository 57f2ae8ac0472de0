"""A loaded program, as its game's referee calls it. A game may have a subclass."""

from types import ModuleType
from typing import Any

from cage_audit.audit.runner import findings, loading
from cage_audit.audit.runner.answers import BadAnswerError
from cage_audit.audit.runner.generators import Generators
from cage_audit.audit.runner.inputs import Inputs
from cage_audit.audit.runner.policy_adapter import Policy, policy_in, seating_of
from cage_audit.audit.runner.turns import LOADING, SIMULATOR, Turns
from cage_audit.audit.runner.view import View


class Host:
    """The `on_` methods answer the referee, and `referee.call` asks it."""

    policy: Policy | None = None  # None for a program that turns its own loop
    cyborg: dict[str, Any] | None = None  # the versions of a checkout that plays
    view = View
    shapes = "act(agent, observation, info) nor act_batch(agent, observations, info)"

    def __init__(self, entry: str, layout: dict[str, Any], turns: Turns, inputs: Inputs) -> None:
        self._entry, self.layout, self.turns, self._inputs = entry, layout, turns, inputs
        self.seating = seating_of(layout, self.view)

    def prepare(self, referee: Any, checkout: str | None, has_engine: bool) -> None:
        """Make ready for the program's first import."""
        self.referee = referee

    def adopt(self, module: ModuleType) -> object:
        """Find what plays in a module just imported. Return what has its NAME and TEAM."""
        self.policy = policy_in(module, self.seating, self.turns)
        if not self.policy:
            raise BadAnswerError(LOADING, f"defines neither {self.shapes}")
        return module

    def needs_cyborg(self, error: BaseException, where: object) -> str | None:
        """What the program used that only the original has, if that is why it failed."""
        return None

    def load(self, seed: int) -> object:
        self.turns.step = 0
        self.turns.give(LOADING)
        described = self.adopt(loading.import_afresh(self._entry, seed))
        self._inputs.note_named(loading.own_modules().values())
        return described

    def on_renew(self, policy_seeds: list[int], is_serial: bool) -> None:
        """Load the program anew, so that it remembers nothing."""
        self.load(policy_seeds[0])
        if not is_serial:  # the challenge's evaluator would leave a program's own seed alone
            loading.seed_samplers(policy_seeds[0])
        if self.policy:
            self.policy.seed(policy_seeds)
        self.turns.give(SIMULATOR)

    def on_digests(self, names: list[str]) -> dict[str, str]:
        return {name: self._inputs.digest(name) for name in names}

    def on_announce(self, episodes: str) -> None:
        self.turns.announce(episodes)

    def on_mark_generators(self) -> None:
        self._generators = Generators()

    def on_wind_generators_back(self) -> None:
        self._generators.wind_back(sparing=self.simulators_generators())

    def simulators_generators(self) -> list[object]:
        return []

    def on_features(self) -> dict[str, Any] | None:
        return self.policy.features if self.policy else None

    def on_start(self, **shown: Any) -> None:
        assert self.policy
        self.policy.start(**shown)

    def on_decide(self, step: int, **seen: Any) -> Any:
        assert self.policy
        self.turns.step = step
        answers = self.policy.decide(step=step, **seen)
        self.turns.give(SIMULATOR)
        return answers

    def on_conduct(self) -> dict[str, Any]:
        """Of the episode that has just ended."""
        if self.policy:
            self.policy.end()
        self.turns.give(SIMULATOR)
        return {
            "reads": findings.reads.take(),
            "chances": findings.chances.take(),
            "doubts": findings.doubts.take(),
            "notes": list(loading.notes),
            "inputs": self._inputs.so_far(),
        }
