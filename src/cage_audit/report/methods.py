"""The table for a paper: methods over their training seeds, beside single defenders."""

from collections.abc import Sequence
from itertools import combinations
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cage_audit.core.files import write_atomically
from cage_audit.report.card import Card
from cage_audit.report.card_text import listed, protocol_of, reads_of
from cage_audit.report.formats import as_latex_float, write_table
from cage_audit.report.ranking import verdict
from cage_audit.report.table import Number, Table, number
from cage_audit.report.terminal import as_text
from cage_audit.stats import methods as stats
from cage_audit.stats.intervals import Estimate


class Method(NamedTuple):
    name: str
    cards: Sequence[Card]  # one for each training seed
    is_group: bool = True  # or else it is one given defender, however that was made

    def scores(self, kind: str = "score") -> NDArray[np.float64]:
        """[run, episode]"""
        return np.array([np.mean(getattr(card, kind).by_draw, axis=0) for card in self.cards])

    @property
    def lacks_seeds(self) -> bool:
        return self.is_group and len(self.cards) == 1

    def estimates(self) -> dict[str, Estimate]:
        return {
            "mean": stats.mean(self.scores()),
            "iqm": stats.interquartile_mean(self.scores()),
            "executed_mean": stats.mean(self.scores("executed_score")),
        }


class Pair(NamedTuple):
    first: str
    second: str
    lead: Estimate
    chance: Estimate  # that a run of the first beats a run of the second
    verdict: str

    @classmethod
    def of(cls, one: Method, other: Method) -> "Pair":
        lead = stats.lead(one.scores(), other.scores())
        if one.lacks_seeds or other.lacks_seeds:
            return cls(one.name, other.name, Estimate(lead.value), Estimate(np.nan), "not known")
        chance = stats.chance_to_beat(one.scores(), other.scores())
        return cls(one.name, other.name, lead, chance, verdict(lead))


def _flat(estimates: dict[str, Estimate]) -> dict[str, float | None]:
    return {
        name + end: None if np.isnan(value) else float(value)
        for name, estimate in estimates.items()
        for end, value in zip(("", "_low", "_high"), estimate, strict=True)
    }


class MethodTable:
    """The groups come first. All were played alike, on the same seeds."""

    def __init__(self, methods: Sequence[Method]) -> None:
        self.methods = methods
        self.pairs = [Pair.of(*pair) for pair in combinations(methods, 2) if pair[0].is_group]

    @property
    def protocol(self) -> str:
        """The sentences to print with the table."""
        lone = [method.name for method in self.methods if method.lacks_seeds]
        singles = [method.name for method in self.methods if not method.is_group]
        sentences = [
            protocol_of([card for method in self.methods for card in method.cards]),
            "The mean and the interquartile mean (IQM) are over training seeds. Brackets hold 95% "
            "intervals, which count both the training seeds and the episodes.",
            singles and f"For a given defender ({listed(singles)}), they count the episodes alone.",
            lone
            and f"With one training seed of {listed(lone)}, an interval counts the episodes alone: "
            "nothing can be concluded about another run, or about which method is better.",
        ]
        return " ".join(map(str, filter(None, sentences)))

    def tables(self) -> list[Table]:
        scores = Table(
            "Scores over training seeds",
            self.protocol,
            ("Method", "Training seeds", "Mean", "IQM", "Privileged reads"),
        )
        for method in self.methods:
            found, seeds = method.estimates(), str(len(method.cards)) * method.is_group
            iqm = number(found["iqm"], 1, True) if len(method.cards) > 1 else Number("")
            mean = number(found["mean"], 1, True)
            scores.add(method.name, Number(seeds), mean, iqm, reads_of(*method.cards))
        pairs = Table(
            "One method against another",
            "A lead is a difference of means, and is a tie if its 95% interval holds zero. The "
            "chance is that a training run of the method scores more than a run of the other.",
            ("Method", "Against", "Lead", "Verdict", "Chance to beat it"),
        )
        for first, second, lead, chance, said in self.pairs:
            pairs.add(first, second, number(lead, 1, True), said, number(chance, 2, True))
        if not self.pairs:
            pairs.add(self.methods[0].name, "no other was given", "", "", "")
        return [scores, pairs]

    def as_json(self) -> dict[str, Any]:
        methods = [
            {"name": each.name, "training_seeds": len(each.cards) if each.is_group else None}
            | _flat(each.estimates())
            | {"runs": [card.score.mean for card in each.cards]}
            for each in self.methods
        ]
        pairs = [
            pair._asdict() | _flat({"lead": pair.lead, "chance": pair.chance})
            for pair in self.pairs
        ]
        return {"protocol": self.protocol, "methods": methods, "pairs": pairs}

    def frame(self) -> pd.DataFrame:
        """A row for each method."""
        return pd.DataFrame(self.as_json()["methods"])

    def __repr__(self) -> str:
        return "\n\n".join(as_text(table, with_note=True) for table in self.tables())

    def write(self, folder: Path) -> None:
        from cage_audit.report.methods_figure import plot_methods  # tables need no Matplotlib
        from cage_audit.report.style import save_figure

        for name, table in zip(("methods", "pairs"), self.tables(), strict=True):
            write_table(table, "", folder, name, latex=as_latex_float)
        for suffix in ("png", "pdf"):
            save_figure(plot_methods(self), folder / f"methods.{suffix}")
        write_atomically(folder / "protocol.txt", self.protocol + "\n")
