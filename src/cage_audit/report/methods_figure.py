"""The figure beside the table of methods."""

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from cage_audit.report.style import BLUE, GREY, ORANGE, drawable, new_figure, score_axis

if TYPE_CHECKING:
    from cage_audit.report.methods import MethodTable

_RUN = {"marker": "|", "ms": 7, "color": "black", "ls": ""}
_LOOKS = {"mean": ("Mean", "o", BLUE, 0), "iqm": ("Interquartile mean", "D", ORANGE, 0.26)}


def plot_methods(table: "MethodTable") -> Figure:
    methods = table.methods
    names = {each.name: drawable(each.name, f"Method {n}") for n, each in enumerate(methods, 1)}
    pairs = [pair for pair in table.pairs if not np.isnan(pair.chance.value)]
    heights = [0.4 + 0.42 * len(methods), *[0.4 + 0.22 * len(pairs)] * bool(pairs)]
    figure = new_figure(6.5, 0.3 + sum(heights) + 0.35 * len(heights))
    scores, *below = figure.subplots(len(heights), height_ratios=heights, squeeze=False)[:, 0]
    estimates, keys = [method.estimates() for method in methods], {}
    for row, (method, found) in enumerate(zip(methods, estimates, strict=True)):
        has_runs = len(method.cards) > 1
        for kind in _LOOKS if has_runs else ["mean"]:
            label, marker, colour, shift = _LOOKS[kind]
            if not has_runs:
                label, colour = "One defender", GREY
            scores.plot(found[kind][1:], [row + shift] * 2, color=colour, lw=1.5)
            scores.plot(found[kind].value, row + shift, marker, color=colour, ms=5)
            keys[label] = Line2D([], [], color=colour, marker=marker, ms=5)
        if has_runs:
            runs = method.scores().mean(axis=1)
            (keys["A training seed"],) = scores.plot(runs, [row - 0.26] * len(runs), **_RUN)
    seeds = (f" ({len(each.cards)})" * each.is_group for each in methods)
    scores.set_yticks(range(len(methods)), [names[m.name] + next(seeds) for m in methods])
    runs = [card.score.mean for method in methods for card in method.cards]
    is_log = score_axis(scores, "x", [found["mean"] for found in estimates], runs)
    label = "Score, with 95% intervals" + ", on a logarithmic scale" * is_log
    scores.set(ylim=(len(methods) - 0.4, -0.6), xlabel=label)
    for axes in below:
        for row, pair in enumerate(pairs):
            axes.plot(pair.chance[1:], [row, row], color=BLUE, lw=1.5)
            axes.plot(pair.chance.value, row, "o", color=BLUE, ms=5)
        axes.axvline(0.5, color=GREY, lw=0.6, ls="--")
        axes.set_yticks(range(len(pairs)), [f"{names[p.first]} > {names[p.second]}" for p in pairs])
        axes.set(xlim=(-0.03, 1.03), ylim=(len(pairs) - 0.4, -0.6))
        axes.set_xlabel("Chance that a run of the first scores more")
    figure.legend(keys.values(), keys, loc="outside upper center", ncols=4)
    return figure
