"""What may stand between a defender and the simulator. The defender is told of none of it."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from cage_audit.core.prices import Prices
from cage_audit.games.recorder import Origin
from cage_audit.games.simulator import Simulator
from cage_audit.jit import kernel

_ROUNDING = 1e-9  # of a cap: ten prices of 0.1 fit a cap of 1


class Filter:
    """Watches one episode in each of a simulator's worlds."""

    def __init__(self, simulator: Simulator) -> None:
        self._simulator = simulator

    def review(self, actions: NDArray, origins: NDArray[np.int8]) -> None:
        """Replace any of the actions [episode, agent], and mark who chose them."""

    def after_step(self) -> None:
        """The step has been played and recorded, and the defender has not yet seen it."""

    def tallies(self, episode: int) -> dict[str, int]:
        return {}


class Blindfold(Filter):
    def after_step(self) -> None:
        self._simulator.blind()


class Cap(Filter):
    """Sends Sleep for what the team cannot pay for. Only an action that starts has a price."""

    def __init__(self, simulator: Simulator, cap: float, prices: Prices) -> None:
        super().__init__(simulator)
        self._prices, self._by_verb, self._sleeps = prices, prices.by_verb(), simulator.sleeps()
        self._left = np.full(len(simulator), cap * (1 + _ROUNDING))

    def review(self, actions: NDArray, origins: NDArray[np.int8]) -> None:
        verbs, free = self._simulator.verbs_started(actions), self._simulator.free()
        _pay(verbs, free, self._by_verb, self._sleeps, self._left, actions, origins)

    def pay_reported(self, amounts: Mapping[str, float]) -> None:
        """What a defender spent on deciding is already gone, so it cannot be refused."""
        self._left -= self._prices.of_reported(amounts)

    @property
    def is_overdrawn(self) -> bool:
        return bool(self._left.min() < 0)


@kernel
def _pay(
    verbs: NDArray,
    free: NDArray,
    prices: NDArray,
    sleeps: NDArray,
    left: NDArray,
    actions: NDArray,
    origins: NDArray,
) -> None:
    for episode in range(len(actions)):
        for agent in range(actions.shape[1]):
            price = prices[verbs[episode, agent]]
            if free[episode, agent] and price > left[episode]:
                actions[episode, agent] = sleeps[episode, agent]
                origins[episode, agent] = Origin.CAP.value
            else:
                left[episode] -= price
