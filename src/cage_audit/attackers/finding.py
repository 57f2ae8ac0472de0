"""What a search found, as values, as JSON and in words."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from cage_audit.core.errors import InputError
from cage_audit.core.versions import check_version
from cage_audit.report.table import number
from cage_audit.stats.intervals import Estimate, t_interval

FORMAT_VERSION = 1
_TITLES = {"worst": "the worst found", "repaired": "the same, faults repaired"}


class Scores(NamedTuple):
    official: Estimate
    executed: Estimate
    by_seed: dict[str, list[float]]  # for each of the two

    @classmethod
    def of(cls, official: list[float], executed: list[float]) -> "Scores":
        by_seed = {"official": official, "executed": executed}
        return cls(t_interval(official), t_interval(executed), by_seed)


@dataclass(frozen=True)
class Finding:
    defender: str
    objective: str
    budget: int  # in seeds played
    seeds: tuple[int, int]  # the first and last of the fresh ones
    adversary: Path
    kind: str  # scripted or learned
    episode: Path  # a page of the viewer
    account: Sequence[str] = field(repr=False)
    # Against `stock`, other named attackers and the `worst`, and the worst again when `repaired`.
    scores: dict[str, Scores] = field(repr=False)
    notes: Sequence[str] = ()  # on reading the scores

    @property
    def stock(self) -> float:
        """The defender's mean, by the objective."""
        return float(getattr(self.scores["stock"], self.objective).value)

    @property
    def worst(self) -> float:
        return float(getattr(self.scores["worst"], self.objective).value)

    def as_json(self) -> dict[str, Any]:
        def told(estimate: Estimate, by_seed: list[float]) -> dict[str, Any]:
            interval = None if np.isnan(estimate.low) else [estimate.low, estimate.high]
            return {"mean": estimate.value, "interval": interval, "by_seed": by_seed}

        paths = {"adversary": str(self.adversary), "episode": str(self.episode)}
        scores = {
            name: {key: told(getattr(each, key), values) for key, values in each.by_seed.items()}
            for name, each in self.scores.items()
        }
        head = {"version": FORMAT_VERSION, "stock": self.stock, "worst": self.worst}
        return head | vars(self) | paths | {"scores": scores}

    def lines(self) -> Iterator[str]:
        first, last = self.seeds
        yield f"{self.defender} on fresh seeds, {first} to {last}, with 95% intervals:"
        yield f"  {'Against':28}{'Official':30}Executed effects"
        for name, (official, executed, _) in self.scores.items():
            one, other = (str(number(each, 1, interval=True)) for each in (official, executed))
            yield f"  {_TITLES.get(name, name):28}{one:30}{other}"
        yield from self.notes
        yield (
            f"\nThis {self.kind} attacker is the worst that we found by the {self.objective} "
            f"score, with a budget of {self.budget:,} seeds. A longer search may find a worse one."
        )
        yield from self.account
        if "repaired" in self.scores and (lost := self.scores["worst"].official.value) < 0:
            gone = 1 - self.scores["repaired"].official.value / lost
            change = f"{gone:.0%} of the official loss goes"
            change = change if gone >= 0 else f"the official loss grows by {-gone:.0%}"
            yield f"With the simulator's faults repaired, {change}."
        yield f"\nAdversary: {self.adversary}\nEpisode:   {self.episode.resolve().as_uri()}"


def read_finding(file: Path) -> dict[str, Any]:
    """What `Finding.as_json` gave."""
    try:
        found: dict[str, Any] = json.loads(file.read_bytes())
        check_version(found["version"], FORMAT_VERSION, file, "finding")
    except (json.JSONDecodeError, UnicodeDecodeError, KeyError, TypeError):
        raise InputError(f"{file} is cut off, or is no search's result. Search again.") from None
    return found
