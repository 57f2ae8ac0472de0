"""The one interface that every defender offers, and the little that it is shown."""

from abc import ABC, abstractmethod
from functools import cache
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from cage_audit.games.cage4.engine.layout import BLUE_AGENTS
from cage_audit.games.cage4.engine.simulator import Simulator
from cage_audit.games.cage4.game import BUSY_FLAG, TRUE_STATE

NO_CHOICE = -1


class Decision(NamedTuple):
    """One step's decisions, each array [episode, agent]."""

    actions: NDArray[np.int16]  # as `engine/actions.py` encodes them
    messages: NDArray[np.uint8]
    choices: NDArray[np.int16]  # in the defender's own numbering, or NO_CHOICE
    log_probabilities: NDArray[np.float32]


# The fields of a world that the team's own observations hold. Some are only parts of a field.
_OBSERVED: dict[str, Any] = {
    **dict.fromkeys(("step", "steps", "phase", "exists", "blocked", "seen")),
    **dict.fromkeys(("connection_count", "connections", "alert_count", "alerts")),
    "blue": dict.fromkeys(("sent", "executed", "home", "decoy", "message")),
}


def _only(whole: np.dtype, fields: dict[str, Any]) -> np.dtype:
    """The same bytes, of which only `fields` have a name. Code that reads others cannot compile."""
    kinds, offsets = [], []
    for name, inner in fields.items():
        kind, offset = whole.fields[name][:2]  # type: ignore[index]
        kinds.append((_only(kind.base, inner), kind.shape) if inner else kind)
        offsets.append(offset)
    layout = {"names": list(fields), "formats": kinds, "offsets": offsets}
    return np.dtype(layout | {"itemsize": whole.itemsize}, align=True)  # type: ignore[call-overload]


@cache
def _observed(whole: np.dtype, inventory: tuple[str, ...]) -> np.dtype:
    return _only(whole, _OBSERVED | dict.fromkeys(inventory))


class Sight:
    """What a defender is shown. What CybORG hides is all zeros, unless `reads` asks for it."""

    def __init__(
        self, simulator: Simulator, reads: tuple[str, ...], inventory: tuple[str, ...]
    ) -> None:
        worlds = simulator.worlds
        self.worlds = worlds.view(_observed(worlds.dtype, inventory))
        self.observations, self.action_masks = simulator.observations, simulator.action_masks
        self.translate = simulator.translate
        self.durations = worlds["rules"]["duration"][0]  # by verb, as the scenario states them
        blue = worlds["blue"] if BUSY_FLAG in reads else np.zeros_like(worlds["blue"])
        self.waits, self.fates = blue["wait"], blue["fate"]  # [episode, agent]
        self.access = worlds["access"] if TRUE_STATE in reads else np.zeros_like(worlds["access"])

    def __len__(self) -> int:
        return len(self.worlds)


class Defender(ABC):
    """Plays a batch of episodes in lockstep. An episode's play never depends on the others."""

    reads: tuple[str, ...] = ()  # what it asks for beyond its observations
    inventory: tuple[str, ...] = ()  # fields of a world that stand for its records of its hosts
    episodes_at_once = 32
    plays_last_step = False  # CybORG signals the end one step early
    # Its published evaluator seeds torch and then builds its networks, from the sampler's stream.
    words_to_build = 0
    evaluator_drops_last_reward = False
    decision: Decision

    @classmethod
    def for_arm(cls, arm: Any, weights: Any) -> Self:
        return cls()

    def begin(self, simulator: Simulator) -> None:
        """Forget everything: `simulator` has just been reset."""
        shape = (len(simulator), BLUE_AGENTS)
        self.decision = Decision(
            np.zeros(shape, np.int16),
            np.zeros(shape, np.uint8),
            np.full(shape, NO_CHOICE, np.int16),
            np.zeros(shape, np.float32),
        )
        self._sight = Sight(simulator, self.reads, self.inventory)
        self.start(self._sight)

    def act(self, simulator: Simulator, samplers: NDArray[np.void]) -> Decision:
        """The next step of the episodes that `begin` began. It is valid until the next call."""
        return self.decide(self._sight, samplers)

    def start(self, sight: Sight) -> None:  # noqa: B027 - one with no memory has nothing to do
        """Set up for new episodes."""

    @abstractmethod
    def decide(self, sight: Sight, samplers: NDArray[np.void]) -> Decision:
        """Observe the last step, and fill in `self.decision`."""
