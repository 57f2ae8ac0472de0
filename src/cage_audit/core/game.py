"""The values that pass between a game and the general code. `games/game.py` has the contract."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

USUAL_GAME = "cage4"
PADDING = "[Padding]"


class GameSettings(NamedTuple):
    """What a simulator is built from. Each game says what it takes for these."""

    adversary: Any = "stock"
    steps: int | None = None
    scenario: Any = None
    revision: str = "latest"
    network: Any = None
    mended: tuple[str, ...] = ()  # faults of the game's wrapper that the defender's own lacks


class Cell(NamedTuple):
    """An attacker and a length. A score adds a mean for each cell, and each plays every seed."""

    adversary: str
    steps: int
    name: str = ""


@dataclass(frozen=True, eq=False)
class Layout:
    """The names and sizes of one scenario. Arrays are padded to the largest agent's size."""

    agents: Sequence[str]
    hosts: Sequence[str]
    subnets: Sequence[str]
    actions: Sequence[Sequence[str]]  # each agent's labels. One of them is Sleep.
    observations: Sequence[Sequence[str]]
    highs: NDArray[np.int8]  # [agent, feature]: the most that each can be
    message_bits: int = 0
    dtype: str = "float32"  # of the observations that a policy file is handed

    @cached_property
    def action_counts(self) -> NDArray[np.int64]:
        return np.array([len(labels) for labels in self.actions])

    @cached_property
    def sleep(self) -> NDArray[np.int64]:
        return np.array([labels.index("Sleep") for labels in self.actions])

    def action_labels(self, agent: int, padded: bool = True) -> list[str]:
        missing = self.action_counts.max() - self.action_counts[agent]
        return [*self.actions[agent], *[f"{PADDING} Sleep"] * (missing * padded)]

    def observation_labels(self, agent: int, padded: bool = True) -> list[str]:
        missing = self.highs.shape[1] - len(self.observations[agent])
        return [*self.observations[agent], *[PADDING] * (missing * padded)]


class Episode(NamedTuple):
    """An episode's entry in a trace's footer."""

    seed: int
    policy_seed: int
    hosts: list[int]  # in simulator order
    compromised_at_reset: list[int]
    steps_run: int
    steps_scored: int
    total: float
    tallies: dict[str, int] = {}
    conduct: dict[str, Any] = {}
    cell: str = ""  # where a score adds the means of several cells, the one that it is in


class Batch(NamedTuple):
    """Whole episodes of one length."""

    episodes: list[Episode]
    steps: Any  # a named tuple of arrays [episode, step, ...], with `reward` and `scored`


class Played(NamedTuple):
    facts: dict[str, Any]  # for the trace's header, such as the weights' digest
    batches: Iterator[Batch]
