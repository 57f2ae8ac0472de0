"""Red as a learner: what it sees, how it numbers its moves, and a network that plays them."""

from abc import ABC, abstractmethod
from dataclasses import InitVar, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from cage_audit.core.errors import InputError
from cage_audit.core.game import Layout
from cage_audit.games.policy import Decision, Orders, Policy

if TYPE_CHECKING:
    from cage_audit.core.attacker import AttackerFile
    from cage_audit.games.simulator import Simulator

LEARNED = "attacker"  # what a checkpoint of red's calls its player


class RedFeatures(ABC):
    """Only what the original's red is told. Arrays are new ones, and begin [world, red agent]."""

    layout: Layout

    @abstractmethod
    def observe(self) -> tuple[NDArray[np.int8], NDArray[np.bool_]]:
        """The features, and the mask of the indices that are open."""

    @abstractmethod
    def free(self) -> NDArray[np.bool_]:
        """Whether each agent's next order will be taken up."""

    @abstractmethod
    def translate(self, indices: NDArray[np.int64]) -> NDArray[np.int64]:
        """The orders that indices stand for. One that is not open is Sleep."""


@dataclass
class LearnedAttacker:
    """A checkpoint of the general PPO's plain network, trained as red."""

    path: InitVar[Path]
    game: InitVar[str]
    digest: str = ""  # all that a trace keeps of it

    def __post_init__(self, path: Path, game: str) -> None:
        from cage_audit.weights.checkpoint import read_checkpoint

        if not path.is_file():
            raise InputError(f"The weights {path} do not exist. Keep them beside their YAML file.")
        self._path, self._weights = path, read_checkpoint(path, LEARNED)
        if (own := self._weights.about["game"]) != game:
            raise InputError(f"{path} holds an attacker for {own}. Give --game {own}.")
        self.digest = self._weights.digest

    def policy(self, simulator: "Simulator") -> Policy:
        features = simulator.red_features(**self._weights.about["features"])
        layers = [self._weights.under(f"network.{name}") for name in ("first", "second", "actions")]
        sizes = layers[0]["weight"].shape[1], len(layers[-1]["bias"])
        if sizes != (features.layout.highs.shape[1], features.layout.action_counts[0]):
            raise InputError(f"{self._path} was trained on another network. Search on this one.")
        return _Network(features, layers)


def policy_of(red: "AttackerFile | LearnedAttacker", simulator: "Simulator") -> Policy:
    return red.policy(simulator) if isinstance(red, LearnedAttacker) else Orders(red.start())


def chances(states: NDArray[np.uint64], agents: int) -> NDArray[np.float64]:
    """[world, agent]: SplitMix64 of each generator's state, which costs the game no draw."""
    mixed = states[:, None] + np.arange(1, agents + 1, dtype=np.uint64) * 0x9E3779B97F4A7C15
    mixed = (mixed ^ mixed >> 30) * 0xBF58476D1CE4E5B9
    mixed = (mixed ^ mixed >> 27) * 0x94D049BB133111EB
    return ((mixed ^ mixed >> 31) >> 11) / 2**53


class _Network(Policy):
    """It adds in double precision, so that a choice does not hang on the size of a batch."""

    def __init__(self, features: RedFeatures, layers: list[dict[str, Any]]) -> None:
        self._features = features
        self._layers = [(each["weight"].T.astype(float), each["bias"]) for each in layers]

    def decide(self, sight: Any) -> Decision:
        features = self._features
        (observations, masks), free = features.observe(), features.free()
        logits = observations[free]
        for weights, bias in self._layers:
            logits = np.maximum(logits, 0) @ weights + bias
        logits[~masks[free]] = -np.inf
        totals = np.exp(logits - logits.max(1, keepdims=True)).cumsum(1)
        indices = np.tile(features.layout.sleep, (len(free), 1))
        indices[free] = (totals > sight.chance[free][:, None] * totals[:, -1:]).argmax(1)
        return Decision.of(features.translate(indices))
