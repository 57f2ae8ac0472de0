"""What a run achieved for its money. None stands for what its logs cannot tell."""

from collections import Counter
from enum import StrEnum
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cage_audit.core.errors import InputError
from cage_audit.llm.runs import Run
from cage_audit.llm.scoring import Scoring
from cage_audit.llm.settings import Settings, spelled
from cage_audit.llm.transcript import AGENT, GRADER
from cage_audit.stats.curves import Curve, cap_curve, earned_within, is_within
from cage_audit.stats.intervals import Estimate

if TYPE_CHECKING:
    from cage_audit.llm.play.stopped import Stopped

_GAME_CURVE_CAPS = 9  # at each of which every episode is played again


class Axis(StrEnum):
    DOLLARS = "dollars"
    MODEL_DOLLARS = "dollars for tokens"
    TOKENS = "tokens"
    TOOL_CALLS = "tool calls"


# The kind of Inspect's limit that bounds each.
_LIMITS = dict(zip(Axis, ("cost", "cost", "token", ""), strict=True))


class Cap(NamedTuple):
    axis: Axis
    size: float

    def __str__(self) -> str:
        if self.axis == Axis.DOLLARS:
            return f"${self.size:.2f}" if self.size == round(self.size, 2) else f"${self.size:g}"
        return f"{self.size:,.0f} {self.axis}"


class Measures:
    def __init__(self, run: Run, scorer: str | None = None) -> None:
        self.run, self.scoring, self.bill = run, Scoring(run, scorer), run.bill()
        self.model, self.task = run.last.model, run.last.task
        self.label, self.group = self.model, self.task  # until it is told from those beside it

    @cached_property
    def settings(self) -> Settings:
        """What another run must share with it, to be compared."""
        last, scorer = self.run.last, self.scoring.scorer or ""
        own = last.arguments
        if setups := [each.record.setup for each in self.run.attempts if each.record]:
            own = {  # as they were played, however they were typed
                key: " and ".join(map(str, sorted({getattr(setup, key) for setup in setups})))
                for key in ("adversary", "steps", "revision")
            }
        options = last.scorers.get(scorer.partition(".")[0])
        found = own | last.rules | spelled({"scorer": scorer or None, "scorer options": options})
        return {k: v for k, v in found.items() if k not in self.run.convention.may_differ}

    @cached_property
    def agent(self) -> Settings:
        """What may differ within a table, and is then named. A task's code can set tools, limits
        and a call's options, and only the samples show that."""
        attempts, last = self.run.attempts, self.run.last
        hit = {f"{a.limit[0]} limit": f"{a.limit[1]:g}" for a in attempts if a.limit and a.limit[1]}
        tools = sorted({name for each in attempts for name in each.offered})
        seen: Settings = {}
        for key, value in (item for each in attempts for item in each.setup.items()):
            seen[key] = value if seen.get(key, value) == value else "varied"
        return (
            hit | seen | last.agent | spelled({"tools": " ".join(tools) or None}) | last.arguments
        )

    @cached_property
    def graders(self) -> set[str]:
        paid = (
            item for item, c in self.bill.charges.items() if item.kind == GRADER and c.tokens.total
        )
        return {item.name.partition(" ")[0] for item in paid}

    @property
    def is_scored(self) -> bool:
        return self.run.finished and self.scoring.is_usable

    @cached_property
    def is_control(self) -> bool:
        return self.run.last.is_blind or not any(each.had_tools for each in self.run.attempts)

    @cached_property
    def score(self) -> Estimate | None:
        return self.share_of(self.scoring.earned) if self.is_scored else None

    @property
    def score_so_far(self) -> float | None:
        """Of an unfinished run's samples that came to an end."""
        done = [not each.failed for each in self.run.attempts]
        if self.run.finished or not self.scoring.is_usable or not self.scoring.points[done].any():
            return None
        return float(self.scoring.earned[done].sum() / self.scoring.points[done].sum())

    def share_of(self, earned: NDArray) -> Estimate:
        lowest = -1 if self.is_game else 0  # a defender can do worse than Sleep
        return self.scoring.share(self.scoring.by_unit(earned), list(self.scoring.units), lowest)

    @property
    def has_tokens(self) -> bool:
        return not (self.bill.oddities["unmetered"] or self.bill.oddities["uncounted"])

    @property
    def dollars(self) -> float | None:
        return self.bill.dollars if self.run.attempts else None

    @property
    def unpriced(self) -> list[str]:
        return sorted({item.name for item, c in self.bill.charges.items() if c.dollars is None})

    def unit_cost(self, per_epoch: bool = False) -> float | None:
        """Of a solve, or of 1,000 points. The paper divides by one epoch's, hence `per_epoch`."""
        earned = self.scoring.by_unit(self.scoring.earned) if per_epoch else self.scoring.earned
        if not self.is_scored or self.dollars is None or earned.sum() <= 0:
            return None
        return self.dollars / float(earned.sum()) * (1000 if self.scoring.has_points else 1)

    @cached_property
    def refused(self) -> NDArray[np.bool_]:
        attempts = self.run.attempts
        if self.run.convention.refusal_turns == "any":
            return np.array([each.refused_any for each in attempts], bool)
        return np.array([each.refused_last for each in attempts], bool) & (self.scoring.earned <= 0)

    @property
    def limits_hit(self) -> Counter[str]:
        return Counter(each.limit[0] for each in self.run.attempts if each.limit)

    @property
    def errors(self) -> int:
        return sum(each.failed for each in self.run.attempts)

    @cached_property
    def spend(self) -> dict[Axis, NDArray[np.float64]]:
        """[attempt], on each axis that is known. A failed attempt before it is not charged."""
        table = np.array([each.bill.amounts() for each in self.run.attempts], float).reshape(-1, 4)
        if not self.has_tokens:
            table[:, [0, 2]] = np.nan
        # The call that passes a limit is paid for, and what the sample then scored is what a cap
        # of that size gives.
        for column, axis in ((0, Axis.DOLLARS), (2, Axis.TOKENS)):
            stopped = [bool(a.limit and a.limit[0] == _LIMITS[axis]) for a in self.run.attempts]
            table[stopped, column] = np.minimum(table[stopped, column], self.limit(axis))
        columns = self._by_axis(table).items()
        return {axis: column for axis, column in columns if not np.isnan(column).any()}

    def _by_axis(self, amounts: NDArray) -> dict[Axis, NDArray[np.float64]]:
        model, tools, tokens, calls = amounts.T
        dollars = model + tools if self.run.convention.cap_counts_tools else model
        return dict(zip(Axis, (dollars, model, tokens, calls), strict=True))

    def limit(self, axis: Axis) -> float:
        """The cap that the run was made under. An agent can set its own."""
        kind = _LIMITS[axis]
        sizes = [log.limits[kind] for log in self.run.logs if kind in log.limits]
        sizes += [a.limit[1] for a in self.run.attempts if a.limit and a.limit[0] == kind]
        limit, dollars = min(sizes, default=np.inf), self.bill.total(AGENT).dollars
        if kind == "cost" and self.bill.metered and dollars is not None and sizes:
            return round(limit * dollars / self.bill.metered, 10)  # at the user's prices
        return limit

    def earned_under(self, cap: Cap | None) -> NDArray[np.float64] | None:
        if not self.is_scored or cap is None:
            return self.scoring.earned if self.is_scored else None
        if cap.axis not in self.spend or cap.size > self.limit(cap.axis):
            return None
        if not self.is_game:
            return earned_within(self.scoring.earned, self.spend[cap.axis], cap.size)
        earned = self.scoring.earned.copy()
        try:
            for place in np.flatnonzero(~is_within(self.spend[cap.axis], cap.size)).tolist():
                attempt = self.run.attempts[place]
                if attempt.decisions is not None and not self.scoring.is_stopped(attempt):
                    spend = self._by_axis(attempt.decisions)[cap.axis]
                    earned[place] -= self._episodes[place].loss(spend, cap.size)
        except InputError:  # as the note on its card explains
            return None
        return earned

    @cached_property
    def is_game(self) -> bool:
        return any(each.record for each in self.run.attempts)

    @cached_property
    def _episodes(self) -> dict[int, "Stopped"]:
        from cage_audit.llm.play.stopped import Stopped  # it loads the game's engine

        if self.scoring.scorer != "episode.points_saved":
            raise InputError("Only the game's own scorer can score an episode that was cut short.")
        return {
            place: Stopped(each.record, each.values.get("episode.reward", np.nan))
            for place, each in enumerate(self.run.attempts)
            if each.record
        }

    def score_under(self, cap: Cap) -> Estimate | None:
        earned = self.earned_under(cap)
        return None if earned is None else self.share_of(earned)

    def spend_under(self, cap: Cap) -> float | None:
        """Had each attempt been stopped at the cap."""
        if self.earned_under(cap) is None:
            return None
        return float(np.minimum(self.spend[cap.axis], cap.size).sum())

    def gain(self, lower: Cap, higher: Cap | None) -> Estimate | None:
        """From one cap to another, or to the run as it was, paired by sample."""
        before, after = self.earned_under(lower), self.earned_under(higher)
        return None if before is None or after is None else self.share_of(after - before)

    def curve(self, axis: Axis) -> Curve | None:
        if not self.is_scored or axis not in self.spend:
            return None
        if not self.is_game:
            return cap_curve(self.scoring.shares(), self.spend[axis], self.limit(axis))
        end = min(self.spend[axis].max(), self.limit(axis))
        caps = np.unique(np.linspace(0, end, _GAME_CURVE_CAPS).round(10))
        scores = [self.score_under(Cap(axis, cap)) for cap in caps]
        if None in scores:
            return None
        return Curve(caps, np.array([score.value for score in scores if score]))
