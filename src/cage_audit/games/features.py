"""How agents see and act. Training and evaluation both go through this, so they agree."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from cage_audit.core.errors import InputError
from cage_audit.core.settings_files import unknown
from cage_audit.games.graph import Plan, Wiring, wiring_of

if TYPE_CHECKING:
    from cage_audit.games.game import Game
    from cage_audit.games.simulator import Simulator

GRAPH = "graph"  # an option in every game


class Features:
    """The simulator's own numbering. A game's subclass may reorder it, or add a memory.

    Call `start` after each reset, and `update` after each step.
    """

    wiring: Wiring | None = None  # with the option `graph`

    def __init__(self, simulator: "Simulator") -> None:
        self._simulator, self.layout = simulator, simulator.layout
        self.limits = self.layout.action_counts  # by agent: the indices that it may send

    def start(self) -> None:
        pass

    def update(self) -> None:
        pass

    def observe(self) -> NDArray[np.int8]:
        """A new array [world, agent, feature], padded with zeros."""
        return self._simulator.observations()

    def masks(self) -> NDArray[np.int8]:
        """A new array [world, agent, index]. They hold for a whole episode."""
        return self._simulator.action_masks()

    def free(self) -> NDArray[np.bool_]:
        """[world, agent]: its next action will be taken up. It could count this for itself."""
        return self._simulator.free()

    def plan(self) -> Plan:
        return Plan(dict.fromkeys(self.layout.hosts, self.layout.subnets[0]))

    def indices_of(self, actions: NDArray) -> NDArray[np.int64]:
        """The reverse of `translate`."""
        return actions.astype(np.int64)

    def translate(self, indices: NDArray[np.int64]) -> NDArray:
        """The actions that indices [world, agent] stand for, until the next call."""
        return self._simulator.translate(indices)


def features_from(make: Callable[..., Features], options: Mapping[str, bool]) -> Features:
    """`make` is a simulator's `features`, or a sight's."""
    features = make(**{name: is_on for name, is_on in options.items() if name != GRAPH})
    if options.get(GRAPH):
        features.wiring = wiring_of(features.layout, features.plan())
    return features


def checked_features(game: "Game", given: Mapping[str, Any] | None) -> dict[str, bool] | None:
    """Those of a policy's `FEATURES` that are on. None if it has none."""
    if given is None:
        return None
    for name, is_on in given.items():
        if name not in (known := [*game.feature_options, GRAPH]):
            raise unknown(f"{game.title} feature", name, known)
        if is_on not in (True, False):
            raise InputError(f"The feature {name} must be True or False, not {is_on}.")
    return {name: True for name in sorted(given) if given[name]}
