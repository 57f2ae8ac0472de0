"""Where a defender stands among the known ones, in a few sentences and a picture."""

from collections.abc import Sequence
from itertools import takewhile

import pandas as pd
from matplotlib.figure import Figure

from cage_audit.report.card import Card
from cage_audit.report.card_text import listed, seeds_of, title_of
from cage_audit.report.compare import unlike
from cage_audit.report.leaderboard import entries
from cage_audit.report.leaderboard.cards import card_beside, rivals
from cage_audit.report.ranking import Ranking
from cage_audit.report.scorecard.games import extras_of
from cage_audit.report.style import GREY, VERMILION, drawable, new_figure, score_axis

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
    is_sleep = card.artifact == sleep.artifact
    return Ranking([card, *(alike or [sleep.named("Sleep")] * (not is_sleep))])


def _points(value: float) -> str:
    return f"{value:,.{0 if abs(value) >= 1000 else 1}f}"


def _score(card: Card, sleep: Card, ranking: Ranking) -> str:
    sleep = next((each for each in ranking.cards[1:] if each.artifact.name == "Sleep"), sleep)
    mean, low, high = card.score.estimate
    interval = f", with a 95% interval from {_points(low)} to {_points(high)}" * bool(low <= high)
    beside = f", beside {mates}," if (mates := card.settings.get("teammates")) else ""
    where = f" on seeds {seeds_of(sleep)}" * (seeds_of(sleep) != seeds_of(card))
    return (
        f"{card.artifact.name or 'This defender'}{beside} scores {_points(mean)} in "
        f"{title_of(card)}{interval}. {extras_of(card.game).scale}, and doing nothing "
        f"scores {_points(sleep.score.mean)}{where}.{_worst(card)}"
    )


def _worst(card: Card) -> str:
    if not (card.worst and card.worst_executed):
        return ""
    official, executed = _points(card.worst.mean), _points(card.worst_executed.mean)
    real = f", and {executed} in executed effects" * (executed != official)
    return f" The worst that we found against other attackers is {official}{real}."


def _place(ranking: Ranking) -> str:
    if not entries(ranking.cards[0].game):
        return "This game has no leaderboard."
    if len(ranking.cards) <= 2:
        return "The leaderboard was played under other conditions, so it has no place there."
    if not ranking.ranks[0]:
        return "One episode is too few to give it a place among the known defenders."
    own = ranking.order.index(0)

    def clear(places: list[int], sign: int) -> list[int]:
        """From the far end inward until one is in doubt, so many rivals raise no false alarm."""
        return [*takewhile(lambda p: ranking.between(0, p).official.estimate.sign == sign, places)]

    above, below = clear(ranking.order[:own], -1), clear(ranking.order[:own:-1], 1)
    names = [card.artifact.name for card in ranking.cards]
    close = [names[place] for place in ranking.order if place not in (0, *above, *below)]
    parts = [
        *(f"clearly behind {names[place]}" for place in above[-1:]),
        *(f"clearly ahead of {names[place]}" for place in below[-1:]),
        *[f"too close to tell from {listed(close) if len(close) < 5 else f'{len(close)} of them'}"]
        * bool(close),
    ]
    pairs = len(ranking.between(0, 1).paired_seeds)
    basis = f"the {pairs:,} seeds that it shares with them" if pairs else "other seeds than theirs"
    return (
        f"Among the known defenders it comes in place {ranking.ranks[0]} of {len(ranking.cards)}. "
        f"On {basis}, it is {', and '.join(parts)}."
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
    who = "Its team" if "teammates" in card.settings else "It"
    said = [
        did
        and f"{who} {listed(did)}, so its score is not that of a defender which keeps to its "
        "observations.",
        might and f"The audit cannot tell whether it {listed(might, 'or')}.",
        card.carries_memory and "It carries memory from one episode to the next.",
        card.repeatable is False and "It does not play the same twice.",
    ]
    return " ".join(map(str, filter(None, said))) or "It was seen to use only its observations."


def sentences(card: Card, sleep: Card, ranking: Ranking, losses: pd.DataFrame) -> Sequence[str]:
    return _score(card, sleep, ranking), _place(ranking), _losses(losses), _conduct(card)


def caption(ranking: Ranking) -> str:
    hollow = " A hollow mark is a defender that reads more than its observations."
    return (
        f"Further right is better, and bars are 95% intervals. {ranking.seeds_told()}"
        + hollow * any(card.read_kinds for card in ranking.cards)
    )


def plot_place(ranking: Ranking) -> Figure:
    cards = [ranking.cards[place] for place in ranking.order]
    figure = new_figure(7, 0.8 + 0.22 * len(cards))
    axes, scores = figure.subplots(), [card.score.estimate for card in cards]
    for row, (place, card) in enumerate(zip(ranking.order, cards, strict=True)):
        colour, (mean, *ends) = GREY if place else VERMILION, scores[row]
        axes.plot(ends, [row, row], color=colour, lw=1.5)
        face = "white" if card.read_kinds else colour
        axes.plot(mean, row, "o", color=colour, mfc=face, ms=5 if place else 7)
    rows, values = range(len(cards)), axes.secondary_yaxis("right")
    axes.set_yticks(rows, [drawable(card.artifact.name, "This defender") for card in cards])
    values.set_yticks(rows, [_points(each.value) for each in scores])
    for side in (axes, values):
        side.get_yticklabels()[ranking.order.index(0)].set(color=VERMILION, fontweight="bold")
    is_log = score_axis(axes, "x", scores)
    axes.set(ylim=(len(cards) - 0.4, -0.6), xlabel="Score" + ", on a logarithmic scale" * is_log)
    axes.grid(axis="y", color="#eeeeee")
    return figure
