"""The trials that an audit and the standing comparison put a defender through."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import Any

from cage_audit.core.arm import Arm
from cage_audit.core.errors import InputError
from cage_audit.core.fields import adversary_file

# A draw is added to the seed. Close ones, like the paper's, would give two seeds the same samples.
DRAW_SPACING = 1_000_000
_FEWEST_ON_THE_PANEL = 10


class Kind(StrEnum):
    STOCK = "stock"
    DRAW = "draw"  # other samples for the defender
    AGAINST = "against"  # another attacker
    PANEL = "panel"  # one of the strongest attackers that we have found
    UNDER = "under"  # another scenario
    CAP = "cap"
    BLIND = "blind"
    OFFICIAL = "official"  # the challenge's own evaluator
    REPEAT = "repeat"  # the first episode once more


@dataclass(frozen=True)
class Trial:
    kind: Kind
    value: str = ""  # such as the cap, or the attacker's name
    changes: Mapping[str, Any] = field(default_factory=dict, compare=False)  # to the stock arm

    def __str__(self) -> str:
        """Its name, in files and in results."""
        return f"{self.kind}-{self.value}" if self.value else self.kind.value

    def arm(self, stock: Arm) -> Arm:
        return Arm.model_validate({**dict(stock), **self.changes})


STOCK = Trial(Kind.STOCK)
BLIND = Trial(Kind.BLIND, changes={"blind": True})
OFFICIAL = Trial(Kind.OFFICIAL, changes={"protocol": "as-published", "draw": 0})
REPEAT = Trial(Kind.REPEAT, changes={"episodes": 1})


def trials(
    adversaries: Iterable[str], caps: Iterable[float], prices: Path | None, draws: int = 1
) -> list[Trial]:
    redraws = range(DRAW_SPACING, draws * DRAW_SPACING, DRAW_SPACING)
    others = (each for each in adversaries if each.lower() != "stock")
    return [
        STOCK,
        *(Trial(Kind.DRAW, str(draw), {"draw": draw}) for draw in redraws),
        *named(Kind.AGAINST, "adversary", others),
        *(
            Trial(Kind.CAP, f"{cap:.12g}", {"cap": cap, "prices": prices})
            for cap in sorted({*caps})
        ),
        BLIND,
    ]


def panel(stock: Arm) -> list[Trial]:
    """They do so much more harm than stock that the first third of its seeds is enough."""
    episodes = min(stock.episodes, max(stock.episodes // 3, _FEWEST_ON_THE_PANEL))
    return [
        Trial(Kind.PANEL, name, {"adversary": name, "episodes": episodes})
        for name in stock.rules.panel(stock.settings)
    ]


def named(kind: Kind, setting: str, names_or_files: Iterable[str]) -> list[Trial]:
    """A trial for each adversary or scenario."""
    found: list[Trial] = []
    for each in dict.fromkeys(names_or_files):
        trial = Trial(
            kind, Path(each).stem if adversary_file(each) else each.lower(), {setting: each}
        )
        if trial in found:
            plural = "adversaries" if setting == "adversary" else f"{setting}s"
            raise InputError(f"Two {plural} are called {trial.value}. Rename one.")
        found.append(trial)
    return found
