"""Where the points went. Every frame has a row for each zone, phase and cause."""

from collections.abc import Iterable

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from cage_audit.report.scorecard.extras import Loss
from cage_audit.report.style import BLUE, GREEN, ORANGE, PURPLE, SKY, VERMILION, new_figure
from cage_audit.report.table import Number, Table, digits

CAPTION = "Where the score was lost, and to what. The bars add up to minus the score."
_COLOURS = (BLUE, VERMILION, ORANGE, GREEN, PURPLE, SKY)
_FIXED = "Beyond any defender"


def mean_losses(losses: Iterable[Loss], seeds: int) -> pd.DataFrame:
    frame = pd.DataFrame(losses, columns=Loss._fields)
    sums = frame.groupby(["zone", "phase", "cause", "is_fixed"], sort=False).points.sum()
    return (sums / seeds).reset_index()


def _points(value: float) -> Number:
    return Number(digits(value, 1))


def _by(losses: pd.DataFrame, key: str, title: str) -> Table:
    causes = list(dict.fromkeys(losses.cause))
    table = Table(
        f"Points lost, by {title.lower()} and cause",
        "Means for an episode at stock. They add up to minus the official score.",
        (title, *causes, "Total", _FIXED),
    )
    for name, part in [*losses.groupby(key, sort=False), ("Total", losses)]:
        sums = [part.points[part.cause == cause].sum() for cause in causes]
        table.add(name, *map(_points, [*sums, part.points.sum(), part.points[part.is_fixed].sum()]))
    return table


def loss_tables(losses: pd.DataFrame, phase: str) -> dict[str, Table]:
    """`phase` is the game's word for the parts of its score."""
    each = Table(
        "Every loss, the largest first",
        "Means for an episode at stock.",
        ("Zone", phase, "Cause", "Points", _FIXED),
    )
    for row in losses[losses.points > 0].sort_values("points", ascending=False).itertuples():
        each.add(row.zone, row.phase, row.cause, _points(row.points), "yes" * row.is_fixed)
    return {
        "losses-by-zone": _by(losses, "zone", "Zone"),
        f"losses-by-{phase.lower()}": _by(losses, "phase", phase),
        "losses": each,
    }


def plot_losses(losses: pd.DataFrame) -> Figure:
    zones, phases = list(dict.fromkeys(losses.zone)), list(dict.fromkeys(losses.phase))
    colours = dict(zip(dict.fromkeys(losses.cause), _COLOURS, strict=False))
    figure = new_figure(9, 1.5 + 0.28 * len(zones))
    (row,) = figure.subplots(1, len(phases), sharex=True, sharey=True, squeeze=False)
    for axes, phase in zip(row, phases, strict=True):
        ends = dict.fromkeys(zones, 0.0)
        for loss in losses[(losses.phase == phase) & (losses.points > 0)].itertuples():
            look = {"color": colours[loss.cause], "hatch": "////" * loss.is_fixed, "ec": "white"}
            axes.barh(zones.index(loss.zone), loss.points, left=ends[loss.zone], lw=0.4, **look)
            ends[loss.zone] += loss.points
        axes.set(title=f"{phase}: {sum(ends.values()):,.1f}", xlabel="Points lost")
        axes.locator_params("x", nbins=4)
    row[0].set_yticks(range(len(zones)), zones)
    row[0].set_ylim(len(zones) - 0.4, -0.6)
    keys = [Patch(color=colour, label=cause) for cause, colour in colours.items()]
    if losses.is_fixed.any():
        keys.append(Patch(fc="grey", ec="white", hatch="////", label=_FIXED))
    figure.legend(handles=keys, loc="outside lower center", ncols=3)
    return figure
