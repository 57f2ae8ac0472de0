"""Many simulations of CAGE 2 in lockstep."""

from collections.abc import Collection, Sequence

import numpy as np
from numpy.typing import NDArray

from cage_audit.core.errors import InputError
from cage_audit.games import policy, simulator
from cage_audit.games.cage2.adversary_files import Adversary, Weighted, as_adversary
from cage_audit.games.cage2.engine.orders import RedPolicy, RedView, give_orders, red_view
from cage_audit.games.cage2.engine.state import WORLD
from cage_audit.games.cage2.engine.step import reset_worlds, step_worlds
from cage_audit.games.cage2.features import Features
from cage_audit.games.cage2.red_features import RedFeatures
from cage_audit.games.cage2.scenario import ScenarioLike, as_scenario, check_whole
from cage_audit.games.cage2.spec import MAX_STEPS, Access
from cage_audit.games.cage2.truth import describe_world, state_labels, state_of
from cage_audit.games.cage2.weighted_red import WeightedRed
from cage_audit.games.policy import GENERATOR, RAW_ALERTS, Orders
from cage_audit.games.red import policy_of
from cage_audit.games.simulator import Seeds, check_indices
from cage_audit.jit.mersenne import seeded
from cage_audit.jit.threads import share


class Simulator(simulator.Simulator):
    """Building draws nothing. Each `reset` draws addresses from where the stream has got to."""

    state_high = Access.ROOT.value
    games_a_thread = 256

    def __init__(
        self,
        seeds: Seeds,
        adversary: str | RedPolicy = "b-line",
        steps: int | None = 100,
        revision: str = "latest",
        scenario: ScenarioLike = None,
    ) -> None:
        check_whole("steps", steps, 1, MAX_STEPS)
        super().__init__(seeds, int(steps or 0))
        red = adversary if callable(adversary) else as_adversary(adversary)
        script = str(adversary) if isinstance(red, Adversary) else "sleep"
        self.scenario = as_scenario(scenario)
        self.network = self.scenario.network
        self.rules = np.array([self.scenario.rules(script, revision)])  # for all the worlds
        self.worlds = np.zeros(len(seeds), WORLD)
        self.layout = self.network.outline.layout
        self.state_labels = state_labels(self.layout.hosts)
        self._observations = np.zeros((len(seeds), *self.layout.highs.shape), np.int8)
        self._rewards = np.zeros(len(seeds))
        if isinstance(red, Weighted):
            self.attacker = WeightedRed([red], len(seeds), self.layout.hosts, self.rules)
        elif not isinstance(red, Adversary):
            self.attacker = Orders(red) if callable(red) else policy_of(red, self)
        self.seed(seeds)

    def _seed(self, seeds: Seeds) -> None:
        """As `random.seed` in each world."""
        streams = self.worlds["stream"]
        for index, seed in enumerate(seeds):
            streams[index] = seeded(seed)

    def _reset(self) -> None:
        share(self.threads, lambda worlds: reset_worlds(worlds, self.rules), self.worlds)
        self._observations.fill(0)
        self._rewards.fill(0)

    def _step(self, actions: NDArray[np.int64], messages: object) -> None:
        play = step_worlds if self.threads == 1 else self._step_in_threads
        if not play(self.worlds, self.rules, actions, self._observations, self._rewards):
            check_indices(actions, self.layout.agents, self.layout.action_counts)
            raise InputError(
                f"Meander has taken every host that it can find on {self.network.name}, and "
                "CybORG's crashes here. Give it a way to Op_Server0, or choose another adversary."
            )

    def _step_in_threads(
        self, worlds: NDArray, rules: NDArray, actions: NDArray, *outputs: NDArray
    ) -> bool:
        def play(part: NDArray, *rest: NDArray) -> bool:
            return step_worlds(part, rules, *rest)

        if actions.min() < 0 or actions.max() >= self.layout.action_counts[0]:
            return False  # before any thread has begun
        return all(share(self.threads, play, worlds, actions, *outputs))

    def _observe(self) -> NDArray[np.int8]:
        return self._observations.copy()

    def observed_alone(self) -> NDArray[np.float32]:
        """The first world's, in one copy: a single environment's step is mostly such overhead."""
        return self._observations[0, 0].astype(np.float32)

    def rewards(self) -> NDArray[np.float64]:
        return self._rewards

    def verbs_started(self, actions: NDArray[np.int64]) -> NDArray[np.int8]:
        return self.network.outline.verb_of[actions]

    def translate(self, indices: NDArray[np.int64]) -> NDArray[np.int64]:
        """The step checks them itself."""
        return indices

    def features(self, **options: bool) -> Features:
        return Features(self, **options)

    def sight(self, reads: Collection[str], seeds: Sequence[int]) -> "Sight":
        return Sight(self, reads, seeds)

    def red_view(self) -> RedView:
        return red_view(self.worlds, self.rules)

    def red_features(self, **options: bool) -> RedFeatures:
        return RedFeatures(self, **options)

    def order(self, orders: NDArray) -> None:
        give_orders(self.worlds, self.rules, orders)

    def state(self) -> NDArray[np.int8]:
        return state_of(self.worlds, len(self.layout.hosts))

    def describe(self, world: int) -> str:
        return describe_world(self.worlds[world], self.layout.hosts)


class Sight(policy.Sight):
    def __init__(self, simulator: Simulator, reads: Collection[str], seeds: Sequence[int]) -> None:
        super().__init__(simulator, seeds)
        alerts, quiet = simulator.worlds["alert"], simulator.worlds["alert"].copy()
        self.network = simulator.network
        # [episode] of `state.ALERT`, as CybORG's raw observation lists them. They are red's alone,
        # so with the users awake a defender may read no more of them than a reported shell.
        self.alerts = lambda: alerts if RAW_ALERTS in reads and not simulator.is_blind else quiet
        self.streams = simulator.worlds["stream"] if GENERATOR in reads else None
