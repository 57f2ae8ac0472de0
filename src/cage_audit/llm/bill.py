"""What some calls used and cost, by model and by tool."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from cage_audit.llm.terms import Terms
from cage_audit.llm.tokens import Tokens
from cage_audit.llm.transcript import AGENT

TOOL = "tool"


class Item(NamedTuple):
    kind: str  # who paid for a model, or TOOL for the agent's tools
    name: str
    source: str  # of the price


@dataclass(slots=True)
class Charge:
    calls: int = 0
    tokens: Tokens = field(default_factory=Tokens)
    dollars: float | None = 0.0  # None without a price

    def add(self, other: "Charge") -> None:
        self.calls += other.calls
        self.tokens = self.tokens.plus(other.tokens)
        self.dollars = _sum([self.dollars, other.dollars])


@dataclass(slots=True)
class Shown:
    """The calls to one model that a log shows, under the name that Inspect's totals use."""

    tokens: Tokens = field(default_factory=Tokens)
    logged: float = 0.0  # what Inspect says that they cost
    hour_writes: float = 0  # NaN if that is not known
    longest: int = 0  # prompt
    terms: frozenset[Terms] = frozenset()
    times: frozenset[datetime] = frozenset()  # to the half hour, at which a list price can change

    def add(self, other: "Shown") -> None:
        self.tokens = self.tokens.plus(other.tokens)
        self.logged += other.logged
        self.hour_writes += other.hour_writes
        self.longest = max(self.longest, other.longest)
        self.terms |= other.terms
        self.times |= other.times


def _sum(amounts: list[float | None]) -> float | None:
    return None if None in amounts else sum(filter(None, amounts), 0.0)


class Bill:
    def __init__(self, *parts: "Bill") -> None:
        self.charges: defaultdict[Item, Charge] = defaultdict(Charge)
        self.shown: defaultdict[str, Shown] = defaultdict(Shown)
        self.metered = 0.0  # the agent's cost as Inspect counted it, against its own limit
        self.oddities: Counter[str] = Counter()  # keys of notes.ODDITIES
        for part in parts:
            self.add(part)

    def add(self, other: "Bill") -> None:
        for item, charge in other.charges.items():
            self.charges[item].add(charge)
        for model, shown in other.shown.items():
            self.shown[model].add(shown)
        self.metered += other.metered
        self.oddities += other.oddities

    def total(self, *kinds: str) -> Charge:
        total = Charge()
        for item, charge in self.charges.items():
            if item.kind in kinds:
                total.add(charge)
        return total

    @property
    def dollars(self) -> float | None:
        """The agent's."""
        is_whole = not (self.oddities["unmetered"] or self.oddities["lost"])
        return self.total(AGENT, TOOL).dollars if is_whole else None

    def amounts(self) -> tuple[float | None, float | None, int, int]:
        """What a cap can count: the agent's dollars for tokens and for tools, tokens and calls."""
        model, tools = self.total(AGENT), self.total(TOOL)
        return model.dollars, tools.dollars, model.tokens.total, tools.calls
