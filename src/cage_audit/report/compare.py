"""Two cards side by side: whether they compare, how far apart, and what would settle it."""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import special

from cage_audit.report.card import Card, Score
from cage_audit.report.card_text import (
    conditions_of,
    game_of,
    listed,
    scenario_of,
    seeds_of,
    simulator_of,
    team_of,
)
from cage_audit.report.table import Number, Table, number
from cage_audit.stats.intervals import Estimate, t_interval, unpaired_difference

_Z_INTERVAL, _Z_POWER = special.ndtri([0.975, 0.8])

# What two cards may differ in. All else must be equal, so a new key keeps results apart.
_FREE: dict[str, Any] = {
    **dict.fromkeys(("version", "artifact", "first_seed", "episodes", "draws", "sampler"), True),
    **dict.fromkeys(("privileged_reads", "possible_reads", "repeatable", "carries_memory"), True),
    **dict.fromkeys(("score", "executed_score", "claimed_score", "cells", "spend"), True),
    **dict.fromkeys(("sampling_share", "notes", "worst", "worst_executed"), True),
    "scenario": {"name", "network"},
    "adversary": {"name"},
    "simulator": {"backend", "cage_audit", "commit", "repeats_cyborg"},
}


def _steps_of(card: Card) -> str:
    whole = f"in {len(card.cells)} episodes" if card.cells else f"of {card.steps}"
    return f"{card.steps_scored} {whole}"


_WORDS: dict[str, tuple[str, Callable[[Card], str]]] = {
    **dict.fromkeys(("game", "revision"), ("game", game_of)),
    "scenario": ("scenario", scenario_of),
    "adversary": ("adversary", lambda card: f"{card.adversary.name} ({card.adversary.sha256[:8]})"),
    "simulator": ("simulator", simulator_of),
    **dict.fromkeys(("agents", "teammates"), ("team-mates", lambda card: team_of(card) or "none")),
    **dict.fromkeys(("steps", "steps_scored"), ("steps scored", _steps_of)),
    **dict.fromkeys(
        ("supervisor", "cap", "prices", "blind"), ("supervisor, cap or blinding", conditions_of)
    ),
}
_HABITS: dict[str, Callable[[Card], str]] = {  # they are named, and still leave a verdict
    "privileged reads": lambda card: ", ".join(card.read_kinds) or "none",
    "action selection": lambda card: "greedy" if card.sampler == "greedy" else "its own",
}


def on_shared_steps(*cards: Card) -> list[Card]:
    return [card.cut_to(min(each.steps_scored for each in cards)) for card in cards]


def shared_seeds(first: Card, second: Card) -> range:
    """Empty unless there are two."""
    ours, theirs = first.seeds, second.seeds
    seeds = range(max(ours.start, theirs.start), min(ours.stop, theirs.stop))
    return seeds if len(seeds) > 1 else range(0)


def unlike(first: Card, second: Card) -> list[str]:
    """Why the two are not known to have played the same game. Empty if they are."""
    cards = on_shared_steps(first, second)
    one, other = (card.model_dump(exclude=_FREE) | card.settings for card in cards)
    keys = [key for key in one | other if key != "settings" and one.get(key) != other.get(key)]
    if False in (card.simulator.repeats_cyborg for card in cards):
        keys.append("simulator")
    elif "revision" in keys and one["simulator"]["modified_source"] is None:
        keys = [key for key in keys if key != "simulator"]  # it would say the same again
    found: dict[str, str] = {}
    for key in ["game"] if "game" in keys else keys:
        title, words = _WORDS.get(key, (key, None))
        sides = [*map(words, cards)] if words else [c.get(key, "the default") for c in (one, other)]
        both = f"{sides[0]}, but not the same {key}"
        found.setdefault(title, both if sides[0] == sides[1] else f"{sides[0]} against {sides[1]}")
    if choosers := [card.artifact.name for card in cards if "seed" in card.read_kinds]:
        found["seeds"] = f"{listed(choosers)} chose its own"
    return [f"{title}: {words}" for title, words in found.items()]


def habits_apart(first: Card, second: Card) -> list[str]:
    sides = {title: (words(first), words(second)) for title, words in _HABITS.items()}
    return [
        f"{title}: {one} against {other}" for title, (one, other) in sides.items() if one != other
    ]


class Difference(NamedTuple):
    estimate: Estimate  # the first minus the second
    sd: float  # of one episode's difference

    @property
    def is_tie(self) -> bool:
        return not self.estimate.sign

    def episodes_to_detect(self) -> int | None:
        """For 80% power, if the true gap is the one seen."""
        return self._episodes((_Z_INTERVAL + _Z_POWER), abs(self.estimate.value))

    def episodes_to_bound(self, margin: float) -> int | None:
        """For an interval of plus or minus `margin`."""
        return self._episodes(_Z_INTERVAL, margin)

    def _episodes(self, z: float, gap: float) -> int | None:
        return max(2, math.ceil((z * self.sd / gap) ** 2)) if gap and self.sd > 0 else None


class Comparison:
    """It rests on these two cards alone, whatever else they are shown with."""

    def __init__(self, first: Card, second: Card, margin: float = 5) -> None:
        self._cards, self._margin = (first, second), margin
        self.paired_seeds, self.obstacles = shared_seeds(first, second), unlike(first, second)
        self.is_same_game = not self.obstacles
        if first.game == second.game:
            self.obstacles += habits_apart(first, second)
        cards = on_shared_steps(first, second)
        if self.paired_seeds:
            cards = [card.on_seeds(self.paired_seeds) for card in cards]
        else:
            apart = f"seeds: {seeds_of(first)} and {seeds_of(second)} give no pairs of episodes"
            self.obstacles.append(apart)
        one, other = cards
        self._shared_steps = one.steps_scored if one.steps_scored == other.steps_scored else None
        self.official = self._difference(one.score, other.score)
        self.executed = self._difference(one.executed_score, other.executed_score)

    def _difference(self, *scores: Score) -> Difference:
        one, other = (np.mean(score.by_draw, axis=0) for score in scores)
        if self.paired_seeds:
            gaps = np.zeros_like(one) if self._play_alike(*scores) else one - other
            return Difference(t_interval(gaps), gaps.std(ddof=1))
        return Difference(unpaired_difference(one, other), math.hypot(_sd(one), _sd(other)))

    def _play_alike(self, *scores: Score) -> bool:
        """Whether each seed and draw that both played came out the same. Others are only luck."""
        ours, theirs = (
            {draw or 0: row for draw, row in zip(card.draws, score.by_draw, strict=True)}
            for card, score in zip(self._cards, scores, strict=True)
        )
        return {ours[draw] == theirs[draw] for draw in ours.keys() & theirs.keys()} == {True}

    def _verdict(self, difference: Difference) -> str:
        if not self.is_same_game:
            return "which says nothing of the better defender"
        if not difference.is_tie:
            return f"the {'first' if difference.estimate.value > 0 else 'second'} is ahead"
        if np.isnan(difference.estimate.low):
            return "too few episodes to tell"
        if difference.sd == 0:
            return "equal on every seed"
        counts = {
            "settle a gap of this size": difference.episodes_to_detect(),
            f"place it within {self._margin:g} points": difference.episodes_to_bound(self._margin),
        }
        played = len(self.paired_seeds) or min(card.episodes for card in self._cards)
        # The formulas are too hopeful for a handful of seeds.
        more = [f"{n:,} seeds each would {goal}" for goal, n in counts.items() if n and n > played]
        return "a tie" + f": {', and '.join(more)}" * bool(more)

    def table(self) -> Table:
        seeds, (first, second) = self.paired_seeds, self._cards
        table = Table(
            "The first minus the second",
            "Intervals are 95% t intervals. Settling means 80% power, with as many draws as now.",
            ("Item", "Value"),
        )
        for title, card in (("First", first), ("Second", second)):
            score = number(card.score.estimate, 2, True)
            table.add(title, f"{card.artifact.name}: {score}, on {card.episodes:,} episodes")
        pairs = seeds and f"{len(seeds):,} seeds, {seeds[0]} to {seeds[-1]}"
        table.add("Pairs", pairs or "none: Welch's interval")
        if self._shared_steps and first.steps_scored != second.steps_scored:
            table.add("Steps", f"the difference is on the first {self._shared_steps}")
        for kind in sorted(first.spend | second.spend):
            table.add(f"Reported {kind}", f"{spent(first, kind)} against {spent(second, kind)}")
        for title, found in [("Score", self.official), ("Executed effects", self.executed)]:
            table.add(title, f"{number(found.estimate, 2, True)}, {self._verdict(found)}")
        for obstacle in self.obstacles:
            table.add("Not comparable", obstacle)
        if not self.obstacles:
            table.add("Comparable", "yes" + proviso(self._cards))
        return table

    def as_json(self) -> dict[str, Any]:
        def values(found: Difference) -> dict[str, Any]:
            ends = (None if np.isnan(x) else float(x) for x in found.estimate)
            return dict(zip(("difference", "low", "high"), ends, strict=True)) | {
                "tie": found.is_tie,
                "episodes_to_detect": found.episodes_to_detect(),
                "episodes_to_bound": found.episodes_to_bound(self._margin),
            }

        return {
            "paired_seeds": len(self.paired_seeds),
            "incomparable": self.obstacles,
            "score": values(self.official),
            "executed_score": values(self.executed),
        }


def _sd(scores: NDArray) -> float:
    return scores.std(ddof=1) if len(scores) > 1 else np.nan


def proviso(cards: Sequence[Card]) -> str:
    unsure = [card.artifact.name for card in cards if card.possible_reads]
    return f", unless {listed(unsure, 'or')} read what its audit could not rule out" * bool(unsure)


def spent(card: Card, kind: str) -> Number:
    return Number(f"{card.spend[kind]:.6g}" if kind in card.spend else "n/a")
