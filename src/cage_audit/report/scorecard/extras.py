"""What a game may add to its cards and audits. The defaults serve any game."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from cage_audit.core.game import Episode
from cage_audit.report.scorecard.lineup import Lineup
from cage_audit.report.table import Table
from cage_audit.traces.reader import Trace


class Loss(NamedTuple):
    zone: str
    phase: str
    cause: str
    points: float  # over all episodes
    is_fixed: bool = False  # no defender can affect it


def _whole_losses(trace: Trace) -> Iterator[Loss]:
    for episode in trace.episodes:
        yield Loss("The network", episode.cell or "The episode", "Any cause", -episode.total)


class Extras(NamedTuple):
    adversaries: tuple[str, ...] = ()  # those that an audit plays besides stock
    evaluator: str = "is seeded once"  # what the challenge's does, as the end of a sentence
    scale: str = "Higher is better"  # how to read a score
    has_busy_flag: bool = False
    tables: Mapping[str, Callable[[Lineup], Table]] = {}
    losses: Callable[[Trace], Iterable[Loss]] = _whole_losses  # they add up to minus its scores
    phase: str = "Part"  # its word for the parts of a score
    # The fewer steps on which other defenders of an arm's length are scored.
    shorter_scorings: Callable[[dict[str, Any], Episode], range] = lambda *_: range(0)
