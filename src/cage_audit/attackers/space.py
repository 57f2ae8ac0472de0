"""What a game gives the search: its scripted attackers, as the points of a space."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, TypeAlias

import numpy as np
from numpy.typing import NDArray

from cage_audit.core.game import GameSettings

Point: TypeAlias = NDArray[np.float64]  # mostly the logarithms of a script's weights


class Space(ABC):
    rate: ClassVar[int]  # the seeds that a minute buys against a quick defender
    rivals: ClassVar[Sequence[str]]  # the named attackers that a result is set beside
    outsiders: ClassVar[Sequence[dict[str, Any]]] = ()  # files that are no point, but may do worse
    notes: ClassVar[Sequence[str]] = ()  # on reading those scores
    features: ClassVar[Mapping[str, bool]] = {}  # those of a learned attacker
    size: int

    def __init__(self, settings: GameSettings) -> None:
        self.settings = settings

    @abstractmethod
    def document(self, point: Point) -> dict[str, Any]:
        """The keys of its adversary file."""

    @abstractmethod
    def known(self) -> list[Point]:
        """The scripts to begin from, such as the panel's."""

    @abstractmethod
    def enlist(self, simulator: Any, points: Sequence[Point], seeds: int) -> None:
        """Have each point's script play so many neighbouring worlds, from the next reset on."""

    @abstractmethod
    def moves(self, steps: Any) -> dict[str, tuple[int, int]]:
        """How often red ran each kind of move in a trace's steps, and how often that worked."""

    def habits(self, steps: Any) -> list[str]:
        """Sentences on what else a trace's steps show of red's play."""
        return []

    def prior(self, point: Point) -> NDArray[np.float64] | float:
        """The logits with which a learned attacker begins, to play much as the script does."""
        return 0.0


def rounded(weight: float) -> float:
    return float(f"{weight:.3g}")
