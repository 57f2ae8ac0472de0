"""Any number of cards in order. Those that played another game are shown apart."""

from collections.abc import Sequence
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from cage_audit.report.card import Card
from cage_audit.report.card_text import game_of, listed, reads_of, seeds_of
from cage_audit.report.compare import Comparison, on_shared_steps, proviso, spent, unlike
from cage_audit.report.formats import write_table
from cage_audit.report.table import Number, Table, number
from cage_audit.report.terminal import as_text
from cage_audit.stats.intervals import Estimate


def verdict(lead: Estimate) -> str:
    return "too few episodes" if np.isnan(lead.low) else ("a tie", "ahead", "behind")[lead.sign]


class Ranking:
    """Each keeps its own score. Leads are over the first that compares with another: `first`."""

    def __init__(self, cards: Sequence[Card], margin: float = 5) -> None:
        self.cards, self._margin, places = list(cards), margin, range(len(cards))
        means = [card.score.mean for card in cards]
        pairs = (pair for pair in combinations(places, 2) if not unlike(*(cards[p] for p in pair)))
        self.first = next(pairs, [0])[0]
        alike = [p for p in places if p == self.first or not unlike(cards[self.first], cards[p])]
        ranked = [place for place in alike if cards[place].episodes > 1]
        above = {place: sum(self._beats(other, place) for other in ranked) for place in alike}
        self.order = sorted(alike, key=lambda p: (above[p], cards[p].episodes, -means[p]))
        self.ranks = [1 + above[place] if place in ranked else None for place in places]

    def _beats(self, one: int, other: int) -> bool:
        """On the seeds and steps that both played. On fewer seeds, only a clear lead counts."""
        first, second = on_shared_steps(self.cards[one], self.cards[other])
        if (first.first_seed, first.episodes) == (second.first_seed, second.episodes):
            return first.score.mean > second.score.mean
        lead = self.between(one, other).official.estimate
        return bool((lead.value if first.episodes >= second.episodes else lead.sign) > 0)

    def between(self, one: int, other: int) -> Comparison:
        return Comparison(self.cards[one], self.cards[other], self._margin)

    def frame(self) -> pd.DataFrame:
        """A row for each result, in the order given. A difference is the first's score less its."""
        rows = [self._entry(place) for place in range(len(self.cards))]
        for place, row in enumerate(rows):
            row |= {f"reported_{kind}": mean for kind, mean in row.pop("spend").items()}
            row["incomparable"] = []
            if place != self.first:
                found = self.between(self.first, place)
                ends = ("difference", "difference_low", "difference_high")
                row |= dict(zip(ends, found.official.estimate, strict=True))
                row |= {"paired_seeds": len(found.paired_seeds), "incomparable": found.obstacles}
        return pd.DataFrame(rows)

    def __repr__(self) -> str:
        return "\n\n".join(as_text(table, with_note=True) for table in self.tables())

    def _entry(self, place: int) -> dict[str, Any]:
        card = self.cards[place]
        return {
            "name": card.artifact.name,
            "rank": self.ranks[place],
            **card.score.model_dump(include={"mean", "low", "high"}),
            "executed_mean": card.executed_score.mean,
            "worst_mean": card.worst and card.worst.mean,
            "worst_executed_mean": card.worst_executed and card.worst_executed.mean,
            "episodes": card.episodes,
            "steps_scored": card.steps_scored,
            "privileged_reads": card.read_kinds,
            "possible_reads": card.possible_kinds,
            "spend": card.spend,
        }

    def as_json(self) -> dict[str, Any]:
        places = range(len(self.cards))
        pairs = {pair: self.between(*pair).as_json() for pair in combinations(places, 2)}
        ranked = (found for pair, found in pairs.items() if {*pair} <= {*self.order})
        return {
            "paired_seeds": min((found["paired_seeds"] for found in ranked), default=0),
            **(pairs[0, 1] if len(pairs) == 1 else {}),
            "entries": [*map(self._entry, places)],
            "pairs": [{"first": a, "second": b, **found} for (a, b), found in pairs.items()],
        }

    def seeds_told(self) -> str:
        whose: dict[str, list[str]] = {}
        for card in (self.cards[place] for place in self.order):
            whose.setdefault(seeds_of(card), []).append(card.artifact.name)
        usual, *others = sorted(whose, key=lambda seeds: -len(whose[seeds]))
        exceptions = "".join(f", but for {listed(whose[seeds])}: {seeds}" for seeds in others)
        return f"The seeds of each score are {usual}{exceptions}."

    def table(self) -> Table:
        first = self.cards[self.first]
        kinds = sorted({kind for place in self.order for kind in self.cards[place].spend})
        has_worst = any(self.cards[place].worst for place in self.order)
        table = Table(
            f"The ranking in {game_of(first)}, against {first.adversary.name}",
            f"{self.seeds_told()} Brackets hold 95% intervals. A lead is over "
            f"{first.artifact.name}, paired on the seeds and steps that the two "
            "share, and is a tie if its interval holds zero."
            + " The worst found is an audit's against its panel, or the leaderboard's after a "
            "short search." * has_worst,
            (
                *("Rank", "Defender", "Score", "Executed effects"),
                *("Worst found",) * has_worst,
                *("Lead", "Pairs", "Verdict"),
                *("Privileged reads", *(f"Reported {kind}" for kind in kinds)),
            ),
        )
        for place in self.order:
            card, found = self.cards[place], self.between(place, self.first)
            lead, pairs = found.official.estimate, Number(str(len(found.paired_seeds)))
            cells = number(lead, 1, True), pairs, verdict(lead)
            table.add(
                Number(str(self.ranks[place] or "")),
                card.artifact.name,
                number(card.score.estimate, 1, True),
                number(card.executed_score.estimate, 1),
                *[number(card.worst.estimate, 0) if card.worst else ""] * has_worst,
                *(("",) * 3 if place == self.first else cells),
                reads_of(card),
                *(spent(card, kind) for kind in kinds),
            )
        return table

    def write(self, folder: Path) -> None:
        write_table(self.table(), "", folder, "ranking")

    def tables(self) -> list[Table]:
        """As `cage-audit compare` prints them."""
        if len(self.cards) == 2:
            return [self.between(0, 1).table()]
        name, whose = self.cards[self.first].artifact.name, dict[str, list[str]]()
        limits = Table(f"Can they be compared with {name}?", "", ("Item", "Value"))
        apart = Table(f"Not ranked: unlike {name}", "", ("Defender", "Score", "Not comparable in"))
        for place, card in enumerate(self.cards):
            if place not in self.order:
                why = "; ".join(unlike(card, self.cards[self.first]))
                apart.add(card.artifact.name, number(card.score.estimate, 1, True), why)
            elif place != self.first:
                for obstacle in self.between(self.first, place).obstacles:
                    whose.setdefault(obstacle, []).append(card.artifact.name)
        for obstacle, names in whose.items():
            limits.add("Not comparable", f"{listed(names)}, in {obstacle}")
        if not whose and len(self.order) > 1:
            limits.add("Comparable", "yes" + proviso([self.cards[place] for place in self.order]))
        return [table for table in (self.table(), limits, apart) if table.rows]
