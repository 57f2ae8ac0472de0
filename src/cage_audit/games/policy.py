"""The one way in which a player meets a game: built in or a user's, for blue or for red."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Generic, NamedTuple, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

if TYPE_CHECKING:
    from cage_audit.games.simulator import Simulator

NO_CHOICE = -1

# What a built-in defender may ask to read, beyond its observations.
BUSY_FLAG, TRUE_STATE = "busy flag", "true state"
RAW_ALERTS = "raw alerts"  # the connections and process ids from which the wrapper's bits are made
INVENTORY = "inventory"  # its hosts as they were at the start, and its own decoys
GENERATOR = "generator"  # the simulator's, which Python's `random` shares with it


class Decision(NamedTuple):
    """One step's decisions, each array [episode, agent]."""

    actions: NDArray
    messages: NDArray[np.uint8]
    choices: NDArray[np.int16]  # in the policy's own numbering, or NO_CHOICE
    log_probabilities: NDArray[np.float32]

    @classmethod
    def of(cls, actions: NDArray) -> "Decision":
        """With no messages."""
        shape = actions.shape
        no_choices = np.full(shape, NO_CHOICE, np.int16)
        return cls(actions, np.zeros(shape, np.uint8), no_choices, np.zeros(shape, np.float32))


class Sight:
    """All that a defender can reach of some episodes. A game's own adds what `reads` ask for."""

    def __init__(self, simulator: "Simulator", seeds: Sequence[int]) -> None:
        self.seeds = seeds  # for any draws of the defender's own
        self.layout, self.length = simulator.layout, simulator.length
        self.observations, self.action_masks = simulator.observations, simulator.action_masks
        self.translate, self.sleeps = simulator.translate, simulator.sleeps
        self.features = simulator.features
        self.steps_played = lambda: simulator.steps_played or 0
        self._count = len(simulator)

    def __len__(self) -> int:
        return self._count


Shown = TypeVar("Shown")


class Policy(ABC, Generic[Shown]):
    """Plays a batch of episodes in lockstep. An episode's play never depends on the others."""

    episodes_at_once = 512
    talks = False  # its agents send each other messages
    spend: Mapping[str, float] = {}  # what it says that its last decision cost

    # Habits of a published defender's own wrapper and evaluator.
    plays_overtime = False  # it misses the signal of the end
    drops_last_reward = False  # as published
    evaluator_resets = 1  # between episodes, as published
    mends: tuple[str, ...] = ()

    def start(self, sight: Shown) -> None:
        """Forget everything: new episodes have begun."""

    @abstractmethod
    def decide(self, sight: Shown) -> Decision:
        """Observe the last step, and choose. The next call may overwrite the answer."""


class Orders(Policy[Shown]):
    """An attacker that is a function, from what red knows to its orders [episode, agent]."""

    def __init__(self, act: Callable[[Shown], ArrayLike]) -> None:
        self._act = act

    def decide(self, sight: Shown) -> Decision:
        return Decision.of(np.asarray(self._act(sight)))
