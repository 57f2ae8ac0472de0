"""What the classes ask of whoever plays: our engine in this process, or an audit's referee."""

from collections.abc import Mapping, Sequence
from ipaddress import IPv4Address, IPv4Network
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from cage_audit.compat.cage4.actions import Action
from cage_audit.compat.cage4.settings import Tactics


class Network(NamedTuple):
    """What holds for a whole episode, in CybORG's order."""

    subnets: dict[str, IPv4Network]
    hosts: dict[str, IPv4Address]
    homes: tuple[str, ...]  # where each blue agent has its first session


class Outcome(NamedTuple):
    penalty: float  # without the actions' costs
    refused: Sequence[int] = ()  # the blue agents that were made to sleep
    waits: Sequence[int] | None = None  # blue's, if actions may not take as long as they say


class Source(Protocol):
    def read(self, question: str, *arguments: Any) -> Any:
        """What the method of that name answers on a `Reader`."""


class Link(Source, Protocol):
    is_refereed: bool  # the generator, red and the users are then not the program's to touch

    def begin(self, scenario: dict[str, Any], generator: Any, is_first: bool) -> None:
        """Draw a network. A generator, if given, is where the stream now stands."""

    def retune(self, tactics: Tactics, rates: dict[str, float]) -> None: ...

    def step(self, blue: Sequence[Action], red: Mapping[str, Action]) -> Outcome: ...

    def report(self, reward: float) -> None:
        """What the program is given for the step. Only a refereed link is told."""

    def flat(self) -> NDArray[np.int64]:
        """Flat observations [agent, place], padded, and with no messages."""

    def take_stream(self, generator: np.random.Generator) -> None: ...

    def give_stream(self, generator: np.random.Generator) -> None: ...

    def split_stream(self, generator: np.random.Generator) -> None:
        """From now until the next reset, red and the users choose from the stream so far."""

    def let_users_choose(self, generator: np.random.Generator) -> None:
        """Make the draws of the users' next choices, which come before red's."""

    def frozen(self) -> Source:
        """The episode as it stands, for a program that reads its state after the next reset."""
