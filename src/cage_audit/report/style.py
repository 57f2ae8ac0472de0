"""How every figure looks, and how it is saved."""

import io
import unicodedata
from collections.abc import Sequence
from pathlib import Path

import matplotlib
import numpy as np
from matplotlib import font_manager, ticker
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from cage_audit.core.files import write_atomically
from cage_audit.stats.intervals import Estimate

# Okabe and Ito's colours, which the colour-blind can tell apart.
BLUE, ORANGE, GREEN, VERMILION, PURPLE, SKY = (
    "#0072B2",
    "#E69F00",
    "#009E73",
    "#D55E00",
    "#CC79A7",
    "#56B4E9",
)
GREY = "#666666"
_LONGEST_LABEL = 28

matplotlib.rcParams.update(
    {
        "font.size": 9,
        "axes.titlesize": 10,
        "axes.titlelocation": "left",
        "axes.spines.top": False,
        "axes.spines.right": False,
        "legend.frameon": False,
        "pdf.fonttype": 42,
        "text.parse_math": False,  # a user's name for an arm stays text
    }
)


def new_figure(width: float, height: float) -> Figure:
    return Figure(figsize=(width, height), layout="constrained")


def drawable(name: str, instead: str) -> str:
    """A user's name for something, shortened, or `instead` if the font would draw boxes."""
    glyphs = font_manager.get_font(font_manager.findfont("DejaVu Sans")).get_charmap()
    # Scripts that run from right to left would be drawn backwards.
    if not name or any(
        ord(c) not in glyphs or unicodedata.bidirectional(c) in ("R", "AL") for c in name
    ):
        return instead
    return name if len(name) <= _LONGEST_LABEL else f"{name[: _LONGEST_LABEL - 1]}…"


def score_axis(
    axes: Axes, side: str, scores: Sequence[Estimate], more: Sequence[float] = ()
) -> bool:
    """Fit the "x" or "y" axis to these scores, and say if that took a logarithmic scale.

    On that scale, a very wide interval runs off the edge.
    """
    values, ends = np.array([*(each.value for each in scores), *more]), np.ravel(scores)
    least, most = values.min(), values.max()
    is_log = bool(most < 0 and least / most > 8)
    axis = axes.xaxis if side == "x" else axes.yaxis
    if is_log:
        least, most = (
            max(np.nanmin([*ends, least]), 2 * least),
            min(np.nanmax([*ends, most]), most / 2),
        )
        getattr(axes, f"set_{side}scale")("symlog", linthresh=-most / 10)
        getattr(axes, f"set_{side}lim")(least * 1.2, most / 1.7)
        steps = (1, 2, 5) if least / most < (300 if side == "x" else 3000) else (1,)
        axis.set_major_locator(
            ticker.SymmetricalLogLocator(linthresh=-most / 10, base=10, subs=steps)
        )
        axis.set_minor_locator(ticker.NullLocator())
    else:
        axis.set_major_locator(ticker.MaxNLocator(7, steps=[1, 2, 5, 10]))
    axis.set_major_formatter(lambda value, _: f"{value + 0.0:,g}")
    return is_log


def figure_bytes(figure: Figure, suffix: str) -> bytes:
    """As .png or .pdf. No date goes in, so the same numbers give the same bytes."""
    image, metadata = io.BytesIO(), {"CreationDate": None} if suffix == ".pdf" else None
    figure.savefig(image, format=suffix.removeprefix("."), dpi=180, metadata=metadata)
    return image.getvalue()


def save_figure(figure: Figure, path: Path) -> None:
    write_atomically(path, figure_bytes(figure, path.suffix))
