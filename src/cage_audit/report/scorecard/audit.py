"""An audit's report: the card, the tables, the figures and the pages."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd

from cage_audit.core.files import write_atomically
from cage_audit.core.prices import Prices
from cage_audit.play.trials import OFFICIAL, REPEAT, STOCK, Kind, Trial
from cage_audit.report import page, viewer
from cage_audit.report.card import Card, card_of
from cage_audit.report.card_text import card_table, write_card
from cage_audit.report.formats import write_table
from cage_audit.report.ranking import Ranking
from cage_audit.report.scorecard import costs, figures, losses, place, ranks
from cage_audit.report.scorecard.extras import Extras
from cage_audit.report.scorecard.games import extras_of
from cage_audit.report.scorecard.lineup import SCORES, Entry, Lineup, mean, shown
from cage_audit.report.style import figure_bytes
from cage_audit.report.table import Table
from cage_audit.report.viewer.choice import choose
from cage_audit.stats.intervals import Estimate
from cage_audit.traces.reader import Trace
from cage_audit.traces.summary import summarise

_EPISODES = ("worst", "median")


@dataclass(frozen=True)
class Audit:
    """What an audit found. Its folder holds all this too."""

    folder: Path
    sentences: Sequence[str]
    card: Card = field(repr=False)
    ranking: Ranking = field(repr=False)
    losses: pd.DataFrame = field(repr=False)  # zone, phase, cause, is_fixed and mean points
    summaries: dict[str, pd.DataFrame] = field(repr=False)  # by trial, a row for each seed
    tables: dict[str, Table] = field(repr=False)


def _scores(lineup: Lineup, evaluator: str) -> Table:
    columns = {title: mean(score, interval=True) for score, title in SCORES.items()}
    if lineup.values(Kind.DRAW):
        share = shown(lambda each: Estimate(*(100 * x for x in each.sampling_share())))
        columns["Sampling share, %"] = share
    if OFFICIAL in lineup.trials:
        columns |= {
            "The challenge's evaluator, mean": shown(
                lambda each: each.mean("score", OFFICIAL), 2, False
            ),
            "The challenge's evaluator, sd": shown(
                lambda each: Estimate(each.summaries[OFFICIAL].score.std()), 2
            ),
        }
    note = f"Stock adversary, over crossed seeds and draws. The challenge's evaluator {evaluator}."
    return lineup.table("Scores", note, columns)


def _upright(table: Table) -> Table:
    """One defender's row reads better as a column."""
    (row,) = table.rows
    return Table(
        table.title,
        table.note,
        ("Item", "Value"),
        [*map(list, zip(table.columns, row, strict=True))][1:],
    )


def _tables(lineup: Lineup, game: Extras) -> dict[str, Table]:
    one_row = {
        "scores": lambda lineup: _scores(lineup, game.evaluator),
        **game.tables,
        "adversaries": ranks.adversaries,
        "spend": costs.spend,
        "gains": costs.gains,
    }
    caps = costs.caps(lineup)
    caps = Table(caps.title, caps.note, caps.columns[1:], [row[1:] for row in caps.rows])
    return {name: _upright(build(lineup)) for name, build in one_row.items()} | {"caps": caps}


def _repeats(stock: Trace, again: Trace) -> bool:
    totals = {(each.seed, each.cell): each.total for each in stock.episodes}
    first_actions = (next(iter(trace)).steps.sent[0] for trace in (stock, again))
    return np.array_equal(*first_actions) and all(
        totals[each.seed, each.cell] == each.total for each in again.episodes
    )


def write_audit(traces: dict[Trial, Trace], sleep: Trace, prices: Prices, folder: Path) -> Audit:
    stock, game = traces[STOCK], extras_of(sleep.game)
    summaries = {trial: summarise(trace) for trial, trace in traces.items()}
    draws = [trace for trial, trace in traces.items() if trial.kind in (Kind.STOCK, Kind.DRAW)]
    attacked = [each for trial, each in traces.items() if trial.kind in (Kind.AGAINST, Kind.PANEL)]
    repeats = _repeats(stock, traces[REPEAT]) if REPEAT in traces else None
    card = card_of(draws, traces.values(), repeats, attacked)
    own = Entry(card.artifact.name, ", ".join(card.read_kinds), summaries)
    idle = Entry("Sleep", "", {STOCK: summarise(sleep)})
    cells = list(dict.fromkeys(episode.cell for episode in stock.episodes))
    lineup = Lineup([own], idle, list(traces), prices, stock.header["scenario"], cells)
    every_loss = (loss for trace in draws for loss in game.losses(trace))
    lost = losses.mean_losses(every_loss, card.episodes * len(draws))
    sleeps_card = card_of([sleep])
    ranking = place.among_known(card, sleeps_card)
    sentences = place.sentences(card, sleeps_card, ranking, lost)
    loss_tables, trial_tables = losses.loss_tables(lost, game.phase), _tables(lineup, game)
    tables = {"leaderboard": ranking.table(), **loss_tables, **trial_tables}

    (folder / "card.json").unlink(missing_ok=True)  # an earlier audit's, which stood until now
    for name, table in tables.items():
        write_table(table, "", folder / "tables", name)
    pictures = {}
    for name, figure, caption in [
        ("place", place.plot_place(ranking), place.caption(ranking)),
        ("losses", losses.plot_losses(lost), losses.CAPTION),
        (figures.SPEND, figures.score_against_spend(lineup), figures.CAPTIONS[figures.SPEND]),
    ]:
        pictures[name] = figure_bytes(figure, ".png"), caption
        write_atomically(folder / f"{name}.png", pictures[name][0])
        write_atomically(folder / f"{name}.pdf", figure_bytes(figure, ".pdf"))
    episodes = {rank: choose(draws, rank) for rank in _EPISODES}
    for rank, choice in episodes.items():
        viewer.write_page(folder / f"{rank}-episode.html", *choice)
    text = page.render(
        page.__name__,
        "audit.html",
        name=card.artifact.name,
        sentences=sentences,
        leaderboard=tables["leaderboard"],
        losses=loss_tables,
        tables={"card": card_table(card), **trial_tables},
        pictures=pictures,
        episodes={rank: choice.episode for rank, choice in episodes.items()},
        traces={trial: t.path.relative_to(folder).as_posix() for trial, t in traces.items()},
    )
    write_atomically(folder / "report.html", text)
    write_card(card, folder)
    return Audit(
        folder, sentences, card, ranking, lost, {str(t): s for t, s in summaries.items()}, tables
    )
