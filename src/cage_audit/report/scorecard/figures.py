"""Score against spend, and the ranking from one condition to the next."""

from itertools import product
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from cage_audit.play.trials import BLIND, STOCK, Kind
from cage_audit.report.scorecard.lineup import SCORES, Lineup
from cage_audit.report.scorecard.ranks import score_tables
from cage_audit.report.style import (
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    PURPLE,
    SKY,
    VERMILION,
    drawable,
    new_figure,
    score_axis,
)
from cage_audit.stats.intervals import Estimate

SPEND = "score-against-spend"
CAPTIONS = {
    SPEND: "Each line joins a defender's caps, from the tightest to none, which is "
    "the large mark. A hollow mark is its blind control. All are on the first draw, with 95% "
    "intervals.",
    "ranking": "Each defender's place under each score, adversary and cap. Defenders with equal "
    "scores keep the order of the first column.",
}
_LOOKS = list(product("os^D", (BLUE, VERMILION, GREEN, ORANGE, PURPLE, SKY)))


def _look(lineup: Lineup, index: int) -> dict[str, Any]:
    marker, colour = _LOOKS[index % len(_LOOKS)]
    return {"marker": marker, "color": GREY if lineup.entries[index] is lineup.sleep else colour}


def _titles(lineup: Lineup) -> list[str]:
    several = len(lineup.entries) > 1
    return [
        drawable(each.title, f"Defender {place}" if several else "This defender")
        for place, each in enumerate(lineup.entries, 1)
    ]


def score_against_spend(lineup: Lineup) -> Figure:
    figure = new_figure(9, 4.2 + 0.2 * (len(lineup.entries) // 5))
    lines: list[Line2D] = []
    scores: list[Estimate] = []  # all that are drawn
    for axes, (score, title) in zip(
        figure.subplots(1, 2, sharey=True), SCORES.items(), strict=True
    ):
        lines = []
        for index, each in enumerate(entry.first_draw() for entry in lineup.entries):
            trials = [name for name in (*lineup.values(Kind.CAP), STOCK) if name in each.summaries]
            spend = [each.spend(lineup.prices, trial).mean() for trial in trials]
            scores += (each.mean(score, trial) for trial in trials)
            value, low, high = np.transpose(scores[-len(trials) :])
            look = _look(lineup, index)
            axes.errorbar(spend, value, [value - low, high - value], ms=3, lw=1, **look)
            lines += axes.plot(spend[-1], value[-1], ms=7, lw=1, **look)
            if BLIND in each.summaries:
                scores.append(Estimate(each.mean(score, BLIND).value))
                blind = each.spend(lineup.prices, BLIND).mean(), scores[-1].value
                axes.plot(*blind, ms=6, mfc="none", **look)
        if STOCK in lineup.sleep.summaries:
            floor = lineup.sleep.mean(score).value
            scores.append(Estimate(floor))
            axes.axhline(floor, color=GREY, lw=0.6, ls="--")
            axes.annotate(
                "Sleep",
                (0.75, floor),
                xycoords=("axes fraction", "data"),
                color=GREY,
                ha="right",
                va="top",
                xytext=(0, -2),
                textcoords="offset points",
            )
        unit = drawable(lineup.prices.unit, "its own unit")
        axes.set(title=title, xlabel=f"Spend in an episode, {unit}")
        axes.locator_params("x", nbins=5)
    if scores:
        is_log = score_axis(figure.axes[0], "y", scores)
        figure.axes[0].set_ylabel("Score" + ", on a logarithmic scale" * is_log)
    titles = _titles(lineup)
    if lines:
        figure.legend(lines, titles, loc="outside lower center", ncols=5)
    return figure


def ranking(lineup: Lineup) -> Figure:
    tables = score_tables(lineup)
    figure = new_figure(9, 1.2 + 0.27 * len(lineup.entries))
    axes = figure.subplots()
    orders = [np.argsort(-scores.sum(axis=0), kind="stable") for scores in tables.values()]
    for index, title in enumerate(_titles(lineup) if orders else []):
        places = [1 + order.tolist().index(index) for order in orders]
        axes.plot(places, ms=6, lw=1.3, **_look(lineup, index))
        for column, side, shift in [(0, "right", -8), (len(places) - 1, "left", 8)]:
            at = column, places[column]
            axes.annotate(title, at, (shift, 0), textcoords="offset points", ha=side, va="center")
    axes.set_xticks(range(len(tables)), list(tables))
    axes.set_yticks(range(1, len(lineup.entries) + 1))
    axes.set(xlim=(-1.1, len(tables) + 0.1), ylim=(len(lineup.entries) + 0.6, 0.4), ylabel="Place")
    return figure


FIGURES = {SPEND: score_against_spend, "ranking": ranking}
