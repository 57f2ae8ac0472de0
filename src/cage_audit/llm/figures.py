"""The figures of each group of runs."""

import textwrap
from collections.abc import Iterable, Iterator, Sequence
from itertools import cycle, product
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullFormatter
from numpy.typing import NDArray

from cage_audit.llm.bill import TOOL
from cage_audit.llm.comparisons import Difference
from cage_audit.llm.measures import Axis, Measures
from cage_audit.llm.transcript import AGENT
from cage_audit.report import style

_COLOURS = (style.BLUE, style.ORANGE, style.GREEN, style.VERMILION, style.PURPLE, style.SKY)
_WIDTH = 9


def _wrapped(label: str, width: int = 44) -> str:
    """Never cut, since two models' names may differ only at their ends."""
    return textwrap.fill(label, width, break_on_hyphens=False)


def _row_height(labels: Sequence[str]) -> float:
    """In inches, for the tallest of them."""
    return 0.25 + 0.16 * max(label.count("\n") + 1 for label in labels)


def _score_range(scores: Iterable[float]) -> tuple[float, float]:
    """In percent. A defender can do worse than Sleep."""
    return 1.05 * min([0, *scores]), 100


def _looks(runs: Sequence[Measures]) -> dict[Measures, dict[str, Any]]:
    looks = cycle({"marker": m, "color": c} for m, c in product("osD^v", _COLOURS))
    return dict(zip(runs, looks, strict=False))


def _plot_curves(axes: Axes, looks: dict[Measures, dict[str, Any]], axis: Axis) -> None:
    for run, look in looks.items():
        if (curve := run.curve(axis)) and run.is_game:
            axes.plot(curve.caps, 100 * curve.scores, ms=4, **look)
        elif curve:
            axes.step(curve.caps, 100 * curve.scores, where="post", markevery=[-1], ms=4, **look)
        has_priced_tools = run.bill.total(TOOL).dollars and run.run.convention.cap_counts_tools
        if axis == Axis.DOLLARS and has_priced_tools and (alone := run.curve(Axis.MODEL_DOLLARS)):
            axes.step(alone.caps, 100 * alone.scores, ":", where="post", color=look["color"])
    caps = np.array([cap for line in axes.lines for cap in np.asarray(line.get_xdata()) if cap > 0])
    if all(run.is_game for run in looks):
        axes.xaxis.set_major_locator(MaxNLocator(4, integer=axis != Axis.DOLLARS, min_n_ticks=1))
    elif axis == Axis.TOOL_CALLS:
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=True, min_n_ticks=1))
        if caps.max(initial=0) > 100:
            axes.set_xscale("symlog", linthresh=10)
    elif len(caps):
        axes.set(xscale="log", xlim=(caps.min() / 2, caps.max() * 1.6))
        spread = caps.max() / caps.min()  # a narrow axis needs ticks between the powers of ten
        ticks = (1, 2, 5) if spread < 6 else (1, 3) if spread < 40 else (1,)
        axes.xaxis.set_major_locator(LogLocator(subs=ticks, numticks=8))
        axes.xaxis.set_minor_formatter(NullFormatter())
    axes.xaxis.set_major_formatter(FuncFormatter(_tick))
    axes.set(xlabel=f"Cap on a sample's {axis}")


def _tick(value: float, _: object) -> str:
    size, suffix = (1e6, "M") if value >= 1e6 else (1e3, "k") if value >= 1e3 else (1, "")
    return f"{value / size:g}{suffix}"


def _curves(runs: Sequence[Measures]) -> Figure:
    looks = _looks(runs)
    shown = [Axis.DOLLARS, Axis.TOKENS, Axis.TOOL_CALLS]
    shown = [axis for axis in shown if any(axis in run.spend for run in runs)]
    labels = [_wrapped(run.label, 56) for run in runs]
    figure = style.new_figure(_WIDTH, 3.2 + (_row_height(labels) - 0.15) * ((len(runs) + 1) // 2))
    panels = figure.subplots(1, len(shown), sharey=True, squeeze=False)[0]
    for axes, axis in zip(panels, shown, strict=True):
        _plot_curves(axes, looks, axis)
    low, high = _score_range([panels[0].dataLim.y0, panels[-1].dataLim.y0])
    panels[0].set(ylabel="Score, %", ylim=(low - 2, high + 2))
    lines = [Line2D([], [], ms=4, **look) for look in looks.values()]
    figure.legend(lines, labels, loc="outside lower center", ncols=2)
    return figure


def _plot_scores(
    axes: Axes, rows: NDArray, runs: Sequence[Measures], colour: str, label: str
) -> None:
    value, low, high = 100 * np.array([run.score for run in runs]).T
    axes.barh(rows, value, 0.34, color=colour, label=label)
    axes.hlines(rows, low, high, color="black", lw=1)
    axes.plot(value, rows, "o", color="black", ms=3, clip_on=False)  # a score of 0 has no bar


def _bars(runs: Sequence[Measures]) -> Figure:
    labels, rows = [_wrapped(run.label) for run in runs], np.arange(len(runs))
    figure = style.new_figure(_WIDTH, 1.4 + _row_height(labels) * len(runs))
    left, right = figure.subplots(1, 2, sharey=True)
    _plot_scores(left, rows - 0.12, runs, style.BLUE, "score")
    refused = [100 * run.refused.mean() for run in runs]
    hatched = {"hatch": "////", "fill": False, "edgecolor": style.VERMILION, "lw": 0}
    left.barh(rows + 0.2, refused, 0.24, label="refused", **hatched)
    left.set(xlim=_score_range([left.dataLim.x0]), xlabel="%", ylim=(len(runs) - 0.5, -0.5))
    left.set_yticks(rows, labels)

    tokens, tools = (
        [(run.dollars and run.bill.total(kind).dollars) or 0 for run in runs]
        for kind in (AGENT, TOOL)
    )
    right.barh(rows, tokens, 0.6, color=style.SKY, label="tokens")
    right.barh(rows, tools, 0.6, left=tokens, color=style.ORANGE, label="priced tools")
    for row, run in enumerate(runs):
        if run.dollars is None:
            right.text(0, row, " not known", va="center")
    right.set(xlabel="Spend, $", xlim=(0, 1.05 * max(np.add(tokens, tools)) or 1))
    right.xaxis.set_major_locator(MaxNLocator(4))
    figure.legend(loc="outside lower center", ncols=4)
    return figure


def _controls(pairs: Sequence[Difference]) -> Figure:
    kinds = [pair.second.label.removeprefix(f"{pair.second.model}, ") for pair in pairs]
    labels = [
        f"{_wrapped(pair.first.label)}\n{_wrapped(f'control: {kind}')}"
        for pair, kind in zip(pairs, kinds, strict=True)
    ]
    rows = np.arange(len(pairs))
    figure = style.new_figure(_WIDTH, 1.3 + _row_height(labels) * len(pairs))
    axes = figure.subplots()
    _plot_scores(axes, rows - 0.18, [pair.first for pair in pairs], style.BLUE, "the run")
    _plot_scores(axes, rows + 0.18, [pair.second for pair in pairs], style.GREY, "its control")
    axes.set_yticks(rows, labels)
    axes.set(xlim=_score_range([axes.dataLim.x0]), xlabel="Score, %", ylim=(len(pairs) - 0.5, -0.5))
    figure.legend(loc="outside lower center", ncols=2)
    return figure


def figures_of(
    runs: Sequence[Measures], controls: Sequence[Difference]
) -> Iterator[tuple[str, Figure, str]]:
    """Each with its name and caption. A run without a score is in none."""
    paired = {pair.second for pair in controls}  # a group of these alone needs no figures
    groups = list(dict.fromkeys(run.group for run in runs if run.is_scored and run not in paired))
    for place, title in enumerate(groups, 1):
        own = [run for run in runs if run.group == title and run.is_scored]
        suffix = f"-{place}" * (len(groups) > 1)
        yield (
            f"curves{suffix}",
            _curves(own),
            f"{title}: the score if each sample had been capped. A curve ends at the most that a "
            "sample spent, or at the run's own limit. A dotted one leaves out priced tools.",
        )
        yield (
            f"bars{suffix}",
            _bars(own),
            f"{title}: the score with its interval, the share of attempts refused, and the spend.",
        )
        if pairs := [pair for pair in controls if pair.first.group == title]:
            yield f"controls{suffix}", _controls(pairs), f"{title}: each run beside its control."
