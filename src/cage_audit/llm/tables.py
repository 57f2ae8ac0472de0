"""The analysis as tables. They hold names and numbers from the logs, and no transcript."""

import re
from collections.abc import Iterator
from itertools import groupby

import numpy as np

from cage_audit.core.errors import printable
from cage_audit.llm.analysis import Analysis
from cage_audit.llm.bill import TOOL
from cage_audit.llm.measures import Axis, Cap, Measures
from cage_audit.llm.transcript import AGENT
from cage_audit.report.table import Cell, Number, Table, digits, number
from cage_audit.stats.intervals import Estimate

_WHO = ("Task", "Run")
_TOKEN_KINDS = ("Input", "Cache read", "Cache write", "Output")
_NONE, _NO_PRICE = Number("n/a"), Number("no price")


def _who(run: Measures) -> tuple[str, str]:
    return run.group, run.label


def _percent(estimate: Estimate | None, otherwise: Number = _NONE) -> Number:
    if estimate is None:
        return otherwise
    return number(Estimate(*(100 * part for part in estimate)), 1, interval=True)


def _dollars(amount: float | None, otherwise: Number = _NO_PRICE) -> Number:
    """To the cent, and to three digits below a dollar."""
    if amount is None:
        return otherwise
    text = digits(amount, 2 - int(np.floor(np.log10(amount))) if 0 < amount < 1 else 2)
    return Number(re.sub(r"(\.\d\d+?)0+$", r"\1", text))


def _counts(*counts: int) -> list[Cell]:
    return [Number(str(count)) for count in counts]


def _no_score(run: Measures) -> Number:
    return _NONE if run.run.finished else Number("unfinished")


def _unknown_spend(run: Measures) -> Number:
    return _NO_PRICE if run.unpriced else _NONE


def _scores(analysis: Analysis) -> Table:
    kinds = {run.scoring.has_points for run in analysis.runs}
    unit = " or ".join("1,000 points" if kind else "solve" for kind in sorted(kinds))
    table = Table(
        "Score and spend",
        "The score is the mean over epochs, then over samples, weighted by their points. Spend is "
        "that of all epochs and retries, without a grader's or a monitor's. Tool calls leave "
        "out submit.",
        (*_WHO, "Score, %", "Spend, $", f"$ per {unit}", "Tokens", "Tool calls", "Refusals"),
    )
    for run in analysis.runs:
        tokens, calls = run.bill.total(AGENT).tokens.total, run.bill.total(TOOL).calls
        table.add(
            *_who(run),
            _percent(run.score, _no_score(run)),
            _dollars(run.dollars, _unknown_spend(run)),
            _dollars(run.unit_cost(), _NONE),
            *_counts(tokens, calls, run.refused.sum()),
        )
    return table


def _games(analysis: Analysis) -> Table:
    table = Table(
        "In the game's own terms",
        "The reward is the game's score, as on the run's card. The gain over Sleep is paired by "
        "seed. The percentages elsewhere are that gain as a share of "
        "what Sleep loses. A reply that was no action was played as Sleep.",
        (*_WHO, "Reward", "Gain over Sleep", "Seeds", "Decisions", "No action"),
    )
    for run, game in analysis.games.items():
        rewards = (number(each, 1, interval=True) for each in (game.reward, game.over_sleep))
        table.add(*_who(run), *rewards, *_counts(game.arm.episodes, game.decisions, game.no_action))
    return table


def _why_not(run: Measures, cap: Cap) -> Number:
    if not run.is_scored:
        return _no_score(run)
    if cap.axis not in run.spend:
        return _unknown_spend(run)
    return Number("above its limit") if cap.size > run.limit(cap.axis) else _NONE


def _caps(analysis: Analysis) -> Table:
    table = Table(
        "Under a cap, after the fact",
        "A sample that passed the cap scores zero, and spends the cap. In a game, the team sleeps "
        "from that step on. Headroom is the run's own score less this one. Both gains are paired "
        "by sample. A cap above the run's own limit tells nothing.",
        (*_WHO, "Cap", "Score, %", "Spend, $", "Headroom", "Gain at the next cap"),
    )
    for run in analysis.runs:
        for cap in sorted(analysis.caps(run)):
            higher = analysis.next_cap(run, cap)
            table.add(
                *_who(run),
                str(cap),
                _percent(run.score_under(cap), _why_not(run, cap)),
                _dollars(run.spend_under(cap) if cap.axis == Axis.DOLLARS else None, _NONE),
                _percent(run.gain(cap, None)),
                _percent(higher and run.gain(cap, higher)),
            )
    return table


def _controls(analysis: Analysis) -> Table:
    table = Table(
        "Controls",
        "The same model with no tool but submit, or in a game with its alerts blanked. A high "
        "score without tools points to leaked answers. Each row is on the samples in common.",
        (*_WHO, "Score, %", "Control", "Its score, %", "Difference", "Samples"),
    )
    for run, control, _, samples, scores, gap in analysis.controls:
        ours, theirs = (_percent(Estimate(score)) for score in scores)
        table.add(*_who(run), ours, control.label, theirs, _percent(gap), *_counts(samples))
    return table


def _differences(analysis: Analysis) -> Table:
    table = Table(
        "Paired differences",
        "The run's score less the other's, in percentage points, on the samples in common.",
        (*_WHO, "Other", "Cap", "Difference", "Samples"),
    )
    for first, second, cap, samples, _, gap in analysis.differences:
        cells = (second.label, str(cap or "as run"), _percent(gap))
        table.add(*_who(first), *cells, *_counts(samples))
    return table


def _spend(analysis: Analysis) -> Table:
    table = Table(
        "Where the money went",
        "Input is without the cached tokens, and output is with reasoning. A grader's rows are "
        "not in the run's spend, nor are a monitor's, such as an approver's.",
        (*_WHO, "Kind", "Name", "Calls", *_TOKEN_KINDS, "$", "Price from"),
    )
    for run in analysis.runs:
        for (kind, name, source), charge in sorted(run.bill.charges.items()):
            counts = _counts(charge.calls, *charge.tokens)
            table.add(*_who(run), kind, printable(name), *counts, _dollars(charge.dollars), source)
    return table


def _outcomes(analysis: Analysis) -> Table:
    table = Table(
        "How the samples ended",
        "An attempt is one epoch of one sample. Those that were refused, hit a limit or ended in "
        "an error stay in the score's denominator.",
        (*_WHO, "Samples", "Attempts", "Refused", "Errors", "Retried", "Retries, $", "Limits hit"),
    )
    for run in analysis.runs:
        sizes = len(run.scoring.units), len(run.run.attempts)
        table.add(
            *_who(run),
            *_counts(*sizes, run.refused.sum(), run.errors, run.run.retried),
            _dollars(run.run.retries.dollars),
            ", ".join(f"{kind} {count}" for kind, count in run.limits_hit.items()) or "none",
        )
    return table


def _per_epoch(analysis: Analysis) -> Table:
    table = Table(
        "In the terms of Beyond Success Rate",
        "That paper gives one epoch's solves or points, and divides the spend of all epochs by "
        "them. With three epochs, its cost is three times what a solve or 1,000 points cost.",
        (*_WHO, "Epochs", "Achieved", "Out of", "Spend, $", "$ per solve or 1,000 points"),
    )
    for run in analysis.runs:
        if run.is_scored and run.run.last.epochs > 1:
            sums = (run.scoring.by_unit(a).sum() for a in (run.scoring.earned, run.scoring.points))
            table.add(
                *_who(run),
                *_counts(run.run.last.epochs),
                *(Number(digits(total, 1)) for total in sums),
                _dollars(run.dollars),
                _dollars(run.unit_cost(per_epoch=True), _NONE),
            )
    return table


def _scorers(analysis: Analysis) -> Table:
    table = Table(
        "Every scorer",
        "The plain mean of each scorer's values, over the attempts that have one.",
        (*_WHO, "Scorer", "Mean", "Attempts"),
    )
    for run in analysis.runs:
        if run in analysis.games:
            continue
        if run.run.finished and (len(run.scoring.scorers) > 1 or not run.is_scored):
            for name in run.scoring.scorers:
                values = run.scoring.values(name)
                mean = Number(digits(float(np.nanmean(values)), 3))
                table.add(*_who(run), printable(name), mean, *_counts(np.isfinite(values).sum()))
    return table


def _notes(analysis: Analysis) -> Table:
    table = Table("Notes", "What the logs leave open, and how it was counted.", (*_WHO, "Note"))
    for run, notes in analysis.notes.items():
        for note in notes:
            table.add(*_who(run), printable(note))
    return table


def _sources(analysis: Analysis) -> Table:
    table = Table(
        "Logs",
        "A run's logs are its first and those of its retries.",
        (*_WHO, "Convention", "Limit, $", "Log", "Created", "Status"),
    )
    for run in analysis.runs:
        for log in run.run.logs:
            limit = _dollars(log.limits.get("cost"), Number("none"))
            about = printable(log.path.name), f"{log.created:%Y-%m-%d %H:%M}", log.status
            table.add(*_who(run), run.run.convention.name, limit, *about)
    return table


def tables_of(analysis: Analysis) -> dict[str, Table]:
    """By file name. One with no rows is left out."""
    return {name: table for name, make in MAKERS.items() if (table := make(analysis)).rows}


MAKERS = {
    "scores": _scores,
    "games": _games,
    "notes": _notes,
    "caps": _caps,
    "controls": _controls,
    "differences": _differences,
    "spend": _spend,
    "outcomes": _outcomes,
    "per-epoch": _per_epoch,
    "scorers": _scorers,
    "logs": _sources,
}


def by_group(table: Table) -> Iterator[tuple[str, Table]]:
    """For a screen, where runs that are not comparable share no table."""
    for group, rows in groupby(table.rows, lambda row: str(row[0])):
        own = [row[1:] for row in rows]
        yield group, Table(f"{table.title}: {group}", table.note, table.columns[1:], own)


def curve_rows(analysis: Analysis) -> list[list[Cell]]:
    rows: list[list[Cell]] = [[*_WHO, "Cap on", "Cap", "Score"]]
    for run in analysis.runs:
        for axis in Axis:
            for point in zip(*(run.curve(axis) or ()), strict=True):
                rows.append([*_who(run), axis.value, *(Number(f"{x:.10g}") for x in point)])
    return rows
