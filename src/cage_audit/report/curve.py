"""A training run's learning curve."""

from pathlib import Path

import numpy as np
from matplotlib.ticker import MaxNLocator

from cage_audit.report.style import BLUE, SKY, new_figure, save_figure

_WINDOW = 20


def draw_curve(log: list[dict[str, float]], defender: str, path: Path) -> None:
    updates, scores = ([row[key] for row in log] for key in ("update", "score"))
    smooth = [np.mean(scores[max(0, end - _WINDOW) : end]) for end in range(1, len(scores) + 1)]
    figure = new_figure(6, 3.4)
    axes = figure.subplots()
    axes.plot(updates, scores, ".", color=SKY, markersize=3, label="Each update")
    axes.plot(updates, smooth, color=BLUE, label=f"Mean of the last {_WINDOW}")
    axes.set(title=f"Training {defender}", xlabel="Update", ylabel="Mean score of its episodes")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.legend(loc="lower right")
    save_figure(figure, path)
