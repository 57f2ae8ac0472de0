"""One episode in terms that fit any game, for the viewer. A game makes it from a trace.

Steps count from 0, as the trace's rows do, and an array says how things stand after each.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

NO_HOST = -1
CLEAN, USER, ROOT = range(3)  # the most that red holds on a host
OVER_THE_CAP = "refused: over the cap"


class Zone(NamedTuple):
    name: str
    hosts: Mapping[int, str]  # each one's number, and the label of its tile
    note: str = ""


class Mark(NamedTuple):
    """Something that blue can have seen on a host."""

    glyph: str
    meaning: str
    weight: int = 2  # 1 to 3: how dark it is drawn
    lasts: bool = False  # it is what blue remembers, and not news in each step that it holds


class Action(NamedTuple):
    step: int
    agent: str
    verb: str  # with its target, unless that is a host
    host: int = NO_HOST
    note: str = ""
    is_dropped: bool = False
    delay: int = 0  # the steps until it takes effect


class Loss(NamedTuple):
    step: int
    cause: str
    host: int
    points: float


@dataclass(frozen=True, kw_only=True)
class Story:
    host_names: Sequence[str]
    access: NDArray  # [step, host]: CLEAN, USER or ROOT
    losses: Sequence[Loss]  # they add up to minus the score
    actions: Sequence[Action] = ()
    # Flags [step, host], before any blinding. A tile shows the first mark that holds.
    seen: Mapping[Mark, NDArray] = field(default_factory=dict)
    decoys: Mapping[str, NDArray] = field(default_factory=dict)  # by kind, counts [step, host]
    zones: Sequence[Zone] = ()  # with none, all hosts are drawn together
    blocks: NDArray | None = None  # [step, zone, the zone whose traffic it blocks]
    foothold: int = USER  # what red holds on the hosts where it starts
    blue: Sequence[str] = ("Blue",)  # the agents' names
    red: Sequence[str] = ("Red",)
    phases: Mapping[int, str] = field(default_factory=dict)  # by first step


def losses_in(points: NDArray, cause: str, hosts: NDArray | int = NO_HOST) -> Iterator[Loss]:
    """The losses in `points` [step, host], or in `points` [step], which fell on `hosts` [step]."""
    hosts = np.broadcast_to(hosts, len(points))
    for step, *host in np.argwhere(points).tolist():
        yield Loss(step, cause, host[0] if host else int(hosts[step]), float(points[step, *host]))
