"""Where a defender stands among the known ones, in a few sentences and a picture."""

from collections.abc import Sequence

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, NullFormatter, SymmetricalLogLocator

from cage_audit.report.card import Card
from cage_audit.report.card_text import listed, title_of
from cage_audit.report.compare import unlike
from cage_audit.report.leaderboard import entries
from cage_audit.report.leaderboard.cards import card_beside, rivals
from cage_audit.report.ranking import Ranking
from cage_audit.report.style import GREY, VERMILION, new_figure

_LONGEST_TITLE = 40
_DEEDS = {
    "busy flag": "read the busy flag",
    "true state": "read the true state",
    "reward": "changed the reward",
    "seed": "chose its own seed",
}


def among_known(card: Card, sleep: Card) -> Ranking:
    """With the leaderboard if that was played in the same game, and otherwise with Sleep alone."""
    known = (card_beside(entry, [card]) for entry in rivals(card))
    alike = [each for each in known if not unlike(card, each)]
    return Ranking([card, *(alike or [sleep])])


def _points(value: float) -> str:
    return f"{value:,.{0 if abs(value) >= 1000 else 1}f}"


def _score(card: Card, sleep: Card) -> str:
    mean, low, high = card.score.estimate
    interval = f", with a 95% interval from {_points(low)} to {_points(high)}" * (card.episodes > 1)
    return (
        f"{card.artifact.name or 'This defender'} scores {_points(mean)} in "
        f"{title_of(card)}{interval}. Zero is perfect, and doing nothing scores "
        f"{_points(sleep.score.mean)}."
    )


def _place(ranking: Ranking) -> str:
    if not entries(ranking.cards[0].game):
        return "This game has no leaderboard."
    if len(ranking.cards) == 2:
        return "The leaderboard was played under other conditions, so it has no place there."
    if not ranking.ranks[0]:
        return "One episode is too few to give it a place among the known defenders."
    by_sign: dict[int, list[str]] = {-1: [], 0: [], 1: []}
    for place in ranking.order:
        if place:
            sign = ranking.between(0, place).official.estimate.sign
            by_sign[sign].append(ranking.cards[place].artifact.name)
    parts = [
        *(f"clearly behind {name}" for name in by_sign[-1][-1:]),
        *(f"clearly ahead of {name}" for name in by_sign[1][:1]),
        *[f"too close to tell from {listed(by_sign[0])}"] * bool(by_sign[0]),
    ]
    return (
        f"Among the known defenders it comes in place {ranking.ranks[0]} of {len(ranking.cards)}: "
        f"{', and '.join(parts)}."
    )


def _losses(losses: pd.DataFrame) -> str:
    total, own = losses.points.sum(), losses[~losses.is_fixed]
    if not own.points.sum():
        return "It lost no point that a defender could have saved."
    causes, zones = (own.groupby(key).points.sum() for key in ("cause", "zone"))
    fixed = total - own.points.sum()
    return (
        f"The largest loss that it can affect is to {causes.idxmax()[0].lower()}"
        f"{causes.idxmax()[1:]}: {_points(causes.max())} points, or {causes.max() / total:.0%} of "
        f"all. Its costliest zone is {zones.idxmax()}."
    ) + f" Another {_points(fixed)} points are beyond any defender." * bool(fixed)


def _conduct(card: Card) -> str:
    did, might = ([_DEEDS[k] for k in kinds] for kinds in (card.read_kinds, card.possible_kinds))
    said = [
        did
        and f"It {listed(did)}, so its score is not that of a defender which keeps to its "
        "observations.",
        might and f"The audit cannot tell whether it {listed(might, 'or')}.",
        card.carries_memory and "It carries memory from one episode to the next.",
        card.repeatable is False and "It does not play the same twice.",
    ]
    return " ".join(map(str, filter(None, said))) or "It was seen to use only its observations."


def sentences(card: Card, sleep: Card, ranking: Ranking, losses: pd.DataFrame) -> Sequence[str]:
    return _score(card, sleep), _place(ranking), _losses(losses), _conduct(card)


def caption(ranking: Ranking) -> str:
    return (
        f"{ranking.seeds_told()} Bars are 95% intervals. Further right is better. The scale is "
        "logarithmic."
    )


def plot_place(ranking: Ranking) -> Figure:
    figure = new_figure(8, 1.1 + 0.24 * len(ranking.order))
    axes, titles = figure.subplots(), []
    for row, place in enumerate(ranking.order):
        card, colour = ranking.cards[place], GREY if place else VERMILION
        mean, low, high = card.score.estimate
        face = "white" if card.read_kinds else colour
        axes.plot([low, high], [row, row], color=colour, lw=1.5)
        axes.plot(mean, row, "o", color=colour, mfc=face, ms=5 if place else 7)
        end = max(mean, high), row
        axes.annotate(_points(mean), end, (7, 0), textcoords="offset points", va="center", c=colour)
        name = card.artifact.name
        titles.append(name if len(name) <= _LONGEST_TITLE else f"{name[:_LONGEST_TITLE]}...")
    axes.set_yticks(range(len(titles)), titles)
    axes.get_yticklabels()[ranking.order.index(0)].set(color=VERMILION, fontweight="bold")
    axes.set_xscale("symlog", linthresh=1)
    axes.xaxis.set_major_locator(SymmetricalLogLocator(linthresh=1, base=10, subs=(1, 2, 5)))
    axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,.0f}"))
    axes.xaxis.set_minor_formatter(NullFormatter())
    axes.margins(x=0.08)
    axes.autoscale_view()
    axes.set(ylim=(len(titles) - 0.4, -0.6), xlabel="Score")
    axes.grid(axis="y", color="#eeeeee")
    if any(card.read_kinds for card in ranking.cards):
        hollow = Line2D([], [], color=GREY, marker="o", mfc="white", ms=5, ls="")
        axes.legend([hollow], ["Reads more than its observations"], loc="lower right")
    return figure
