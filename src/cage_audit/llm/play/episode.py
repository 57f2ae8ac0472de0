"""An episode as a language model meets it: words in, and named actions out."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import ClassVar, NamedTuple

import numpy as np

from cage_audit.core.game import Batch
from cage_audit.games.policy import Decision, Policy, Sight
from cage_audit.llm.play.record import Setup
from cage_audit.play.loop import play_with
from cage_audit.traces.cells import DECIMALS

Actions = Sequence[Sequence[int]]  # [step][agent]


class Move(NamedTuple):
    """A tool. Its name and then its arguments spell one of the game's action labels."""

    description: str
    arguments: Mapping[str, str] = {}


class View(NamedTuple):
    events: list[str]  # of the last step, which an agent may need to remember
    status: list[str]  # of which only the newest matters


class _Replay(Policy[Sight]):
    def __init__(self, actions: Actions) -> None:
        self._indices = np.array(actions, np.int64)[:, None]

    def decide(self, sight: Sight) -> Decision:
        indices = self._indices[sight.steps_played()]
        decision = Decision.of(sight.translate(indices))
        decision.choices[:] = indices
        return decision


class Episode(ABC):
    """Agents are numbered from 0, and an action is an index into an agent's labels."""

    MOVES: ClassVar[Mapping[str, Move]]
    length: int  # the steps that are played
    labels: Sequence[Mapping[int, str]]  # by agent, of the actions that this network allows

    def __init__(self, setup: Setup) -> None:
        self.setup = setup

    @abstractmethod
    def briefing(self, agent: int) -> str: ...

    @abstractmethod
    def view(self, agent: int) -> View: ...

    @abstractmethod
    def step(self, actions: Sequence[int]) -> float: ...

    def recorded(self, actions: Actions) -> Batch:
        """These actions and then Sleep, played from the start by the episode loop."""
        return next(play_with(self.setup.arm(), lambda: _Replay(self.filled(actions))))

    def duration(self, agent: int, action: int) -> int:
        return 1

    def sleeps(self) -> list[int]:
        return [next(a for a, label in own.items() if label == "Sleep") for own in self.labels]

    def filled(self, actions: Actions) -> Actions:
        return [*actions, *[self.sleeps()] * (self.length - len(actions))]


def start(setup: Setup) -> Episode:
    from cage_audit.llm.play.cage2 import Cage2Episode  # both import this module
    from cage_audit.llm.play.cage4 import Cage4Episode

    kinds: dict[str, type[Episode]] = {"cage2": Cage2Episode, "cage4": Cage4Episode}
    return kinds[setup.game](setup)


def reward_of(setup: Setup, actions: Actions) -> float:
    """Of these actions, and then Sleep."""
    episode = start(setup)
    return round(sum(map(episode.step, episode.filled(actions))), DECIMALS)
