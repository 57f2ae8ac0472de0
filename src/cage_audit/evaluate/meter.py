"""The budget cap. It sits last before the simulator, and declines what the team cannot pay for."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from cage_audit.engine.actions import SLEEP, aims_at_host, target_of, verb_of
from cage_audit.engine.jit import kernel
from cage_audit.engine.layout import BLUE_AGENTS, defender_of
from cage_audit.engine.simulator import Simulator
from cage_audit.prices import Prices, load_prices

_ROUNDING = 1e-9  # of a cap: ten prices of 0.1 fit a cap of 1


class Meter:
    """Meters one episode in each of a simulator's worlds. With no cap, it passes everything."""

    def __init__(self, simulator: Simulator, cap: float | None, prices: Prices | None) -> None:
        self._worlds, self._has_cap = simulator.worlds, cap is not None
        self.declined = np.zeros((len(simulator), BLUE_AGENTS), bool)  # on the last step
        if cap is not None:
            self._prices = prices or load_prices()
            self._by_verb = self._prices.by_verb()
            self._left = np.full(len(simulator), cap * (1 + _ROUNDING))

    def review(self, actions: NDArray[np.int16]) -> NDArray[np.int16]:
        """The actions to send."""
        if not self._has_cap:
            return actions
        sent = actions.copy()
        _review(self._worlds, self._by_verb, self._left, sent, self.declined)
        return sent

    def pay_reported(self, amounts: Mapping[str, float]) -> None:
        """What a defender spent on deciding is already gone, so it cannot be declined."""
        if self._has_cap:
            self._left -= self._prices.of_reported(amounts)

    @property
    def is_overdrawn(self) -> bool:
        return self._has_cap and bool(self._left.min() < 0)


@kernel
def _review(
    worlds: NDArray, prices: NDArray, left: NDArray, sent: NDArray, declined: NDArray
) -> None:
    for episode in range(len(worlds)):
        world = worlds[episode]
        for agent in range(BLUE_AGENTS):
            verb, host = verb_of(sent[episode, agent]), target_of(sent[episode, agent])
            is_valid = not aims_at_host(verb) or (world.exists[host] and defender_of(host) == agent)
            # Only an action that starts is paid for.
            is_free = world.blue[agent].wait == 0
            price = prices[verb] if is_valid and is_free else 0.0
            declined[episode, agent] = is_free and price > left[episode]
            if declined[episode, agent]:
                sent[episode, agent] = SLEEP
            else:
                left[episode] -= price
