"""The whole of `cage-audit costs`, as numbers."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from cage_audit.core.errors import InputError
from cage_audit.core.settings_files import unknown
from cage_audit.llm import comparisons
from cage_audit.llm.bill import TOOL
from cage_audit.llm.comparisons import Difference
from cage_audit.llm.measures import Axis, Cap, Measures
from cage_audit.llm.notes import notes_on
from cage_audit.llm.pricing import PriceList, load_price_list
from cage_audit.llm.runs import read_runs
from cage_audit.llm.transcript import AGENT, GRADER, MONITOR
from cage_audit.llm.versions import FORMAT_VERSION
from cage_audit.stats.intervals import Estimate

if TYPE_CHECKING:
    from cage_audit.llm.play.result import GameResult


class Analysis:
    def __init__(self, runs: Sequence[Measures], caps: Sequence[Cap], prices: PriceList) -> None:
        comparisons.group(runs)
        groups = list(dict.fromkeys(run.group for run in runs))
        runs = sorted(runs, key=lambda run: groups.index(run.group))
        comparisons.label(runs)
        self.runs, self._caps = runs, list(dict.fromkeys(caps))
        self.notes = {run: notes_on(run, runs, prices) for run in runs}
        self.controls = comparisons.controls(runs)
        every_cap = list(dict.fromkeys(cap for run in runs for cap in self.caps(run)))
        self.differences = list(comparisons.between_runs(runs, every_cap))
        self.games: dict[Measures, GameResult] = {}
        self.cards: dict[Measures, Path] = {}  # once they are written
        for run in runs:
            if run.is_game:
                self._add_game(run)

    def _add_game(self, run: Measures) -> None:
        from cage_audit.llm.play.result import GameResult  # it loads the game's engine

        with self._noting_no_card(run):
            self.games[run] = GameResult(run)

    def write_cards(self, folder: Path) -> None:
        """For each run of a game, with its traces, and its cost at this analysis's prices."""
        for run, game in self.games.items():
            name = re.sub(r"[\W_]+", "-", f"{run.label[:100]} {run.run.last.task_id[:8]}")
            with self._noting_no_card(run):
                game.write(folder / name)
                self.cards[run] = folder / name

    @contextmanager
    def _noting_no_card(self, run: Measures) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self.notes[run].append(f"It has no trace or card. {error}")

    def caps(self, run: Measures) -> list[Cap]:
        """Those that were asked for. If none is in dollars, the convention's too."""
        if any(cap.axis == Axis.DOLLARS for cap in self._caps):
            return self._caps
        return [*(Cap(Axis.DOLLARS, size) for size in run.run.convention.caps), *self._caps]

    def next_cap(self, run: Measures, cap: Cap) -> Cap | None:
        ladder = sorted(each for each in self.caps(run) if each.axis == cap.axis)
        return dict(pairwise(ladder)).get(cap)

    def as_json(self) -> dict[str, Any]:
        return {
            "version": FORMAT_VERSION,
            "runs": [self._run_json(run) for run in self.runs],
            "controls": list(map(self._difference_json, self.controls)),
            "differences": list(map(self._difference_json, self.differences)),
        }

    def _difference_json(self, found: Difference) -> dict[str, Any]:
        return {
            "runs": [self.runs.index(found.first), self.runs.index(found.second)],
            "cap": found.cap and {"on": found.cap.axis, "cap": found.cap.size},
            "samples": found.samples,
            "scores": found.scores,
            **_estimate_json("difference", found.estimate),
        }

    def _caps_json(self, run: Measures, axis: Axis) -> list[dict[str, Any]]:
        return [
            {
                "cap": cap.size,
                **_estimate_json("score", _from_zero(run.score_under(cap))),
                "spend": run.spend_under(cap),
                "unit": axis,
                **_estimate_json("headroom", run.gain(cap, None)),
            }
            for cap in self.caps(run)
            if cap.axis == axis
        ]

    def _game_json(self, run: Measures) -> dict[str, Any] | None:
        if not (game := self.games.get(run)):
            return None
        return {
            **_estimate_json("reward", game.reward),
            **_estimate_json("over_sleep", game.over_sleep),
            "seeds": game.arm.episodes,
            "decisions": game.decisions,
            "no_action": game.no_action,
            "card": str(self.cards[run] / "card.json") if run in self.cards else None,
        }

    def _run_json(self, run: Measures) -> dict[str, Any]:
        model, tools, grader, monitor = map(run.bill.total, (AGENT, TOOL, GRADER, MONITOR))
        unit = "1000_points" if run.scoring.has_points else "solve"
        return {
            "model": run.model,
            "task": run.task,
            "label": run.label,
            "group": run.group,
            "settings": run.settings,
            "logs": [str(log.path) for log in run.run.logs],
            "status": run.run.last.status,
            "finished": run.run.finished,
            "convention": run.run.convention.name,
            "scorer": run.scoring.scorer,
            "samples": len(run.scoring.units),
            "attempts": len(run.run.attempts),
            **_estimate_json("score", _from_zero(run.score)),
            "score_so_far": run.score_so_far,
            "tokens": model.tokens.total,
            "tool_calls": tools.calls,
            "dollars": run.dollars,
            "retry_dollars": run.run.retries.dollars,
            "grader_tokens": grader.tokens.total,
            "grader_dollars": grader.dollars,
            "monitor_tokens": monitor.tokens.total,
            "monitor_dollars": monitor.dollars,
            f"dollars_per_{unit}": run.unit_cost(),
            f"dollars_per_{unit}_of_one_epoch": run.unit_cost(per_epoch=True),
            "spend": [
                item._asdict() | {"calls": c.calls, "dollars": c.dollars, **c.tokens._asdict()}
                for item, c in sorted(run.bill.charges.items())
            ],
            "unpriced": run.unpriced,
            "refusals": int(run.refused.sum()),
            "limits_hit": dict(run.limits_hit),
            "errors": run.errors,
            "caps": self._caps_json(run, Axis.DOLLARS),
            "token_caps": self._caps_json(run, Axis.TOKENS),
            "call_caps": self._caps_json(run, Axis.TOOL_CALLS),
            "game": self._game_json(run),
            "notes": self.notes[run],
        }


def _from_zero(score: Estimate | None) -> Estimate | None:
    """The JSON's scores are from 0 to 1."""
    return score and Estimate(*np.maximum(score, 0))


def _estimate_json(name: str, estimate: Estimate | None) -> dict[str, Any]:
    has_interval = estimate is not None and not np.isnan(estimate.low)
    return {
        name: estimate and float(estimate.value),
        f"{name}_interval": list(map(float, estimate[1:])) if estimate and has_interval else None,
    }


def analyse(
    logs: Iterable[Path],
    caps: Sequence[Cap] = (),
    prices: Path | None = None,
    convention: str | None = None,
    scorer: str | None = None,
) -> Analysis:
    for cap in caps:
        if not 0 <= cap.size < np.inf:
            raise InputError(f"A cap of {cap.size} {cap.axis} is no amount. Give 0 or more.")
    price_list = load_price_list(prices)
    read = read_runs(logs, price_list, convention)
    tasks, models = [run.last.task for run in read], [run.last.model for run in read]
    read.sort(key=lambda run: (tasks.index(run.last.task), models.index(run.last.model)))
    runs = [Measures(run, scorer) for run in read]
    if scorer and not any(run.scoring.scorer for run in runs):
        raise unknown("scorer", scorer, sorted({n for run in runs for n in run.scoring.scorers}))
    return Analysis(runs, caps, price_list)
