"""The repeated runs' part of the report."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from cage_audit.paper.pairs.plan import REPEATS
from cage_audit.paper.report.published import published_values
from cage_audit.paper.rounding import outcomes
from cage_audit.paper.rounding.plan import KEPT, trials
from cage_audit.paper.study.config import Study
from cage_audit.report.table import NOT_RUN, Cell, Number, Table, digits

Summaries = Mapping[str, pd.DataFrame]

TITLE = "How far does rounding move a run?"
INTRODUCTION = (
    "Our KEEP learns more slowly with the busy check (F) than the paper's did. To find out why, we "
    "train F twice more from each of the paper's seeds: once as it is, and once with the last bit "
    "of every starting weight flipped. Those two differ by rounding alone."
)
_PUBLISHED = "published"
_QUESTIONS = (
    "SD between runs that differ by rounding alone",
    "SD between seeds, each the mean of its two new runs",
    "p: the kept runs differ from both new ones",
    "p: runs of one seed lie closer together",
    "Why our seeds differ",
    "The paper's mean less ours",
    "p, corrected: the paper's runs differ from ours",
    "The paper's values lie within rounding's reach",
)


def _scores(study: Study, summaries: Summaries) -> pd.DataFrame:
    """[update and seed, kind of run]. NaN stands for what has not been played."""
    means = {
        key: summaries[name]["score"].mean() if name in summaries else np.nan
        for key, name in trials(study).items()
    }
    scores = pd.Series(means).unstack()[[KEPT, *REPEATS]]
    rows = (published_values().get(f"f-{seed}-u{at}-mean-score") for at, seed in scores.index)
    return scores.assign(**{_PUBLISHED: [float(row.printed[0]) if row else np.nan for row in rows]})


def _answers(scores: pd.DataFrame) -> list[Cell]:
    kept, new, published = (scores[key].to_numpy() for key in (KEPT, [*REPEATS], _PUBLISHED))
    ours: list[Cell] = [
        Number(digits(outcomes.rounding_sd(new), 0)),
        Number(digits(new.mean(axis=1).std(ddof=1), 0)),
        Number(digits(outcomes.trainer_p(kept, new), 3)),
        Number(digits(outcomes.seed_p(new), 3)),
        outcomes.meaning(kept, new),
    ]
    if np.isnan(published).any():
        return [*ours, *["none published"] * 3]
    gap, p = published.mean() - new.mean(), outcomes.paper_p(published, new)
    is_within = "no" if p < outcomes.LEVEL else "yes, as far as four seeds can tell"
    return [*ours, Number(digits(gap, 0)), Number(digits(p, 3)), is_within]


def _verdict(scores: pd.DataFrame) -> Table:
    played = scores.drop(columns=_PUBLISHED).notna().to_numpy()
    updates = scores.index.unique(0)
    waiting = "" if played.all() else ", and the tests wait for all"
    table = Table(
        "What moves a run of F, by tests that were fixed beforehand",
        f"{played.sum()} of {played.size} checkpoints are scored{waiting}. Each test is at "
        f"{outcomes.LEVEL:.0%}, over the seeds: a t test, an F test, and a paired t test that is "
        f"corrected for the {outcomes.CHECKPOINTS} checkpoints among which we chose one. With so "
        "few seeds, only a large difference can show.",
        ("Question", *(f"Update {update}" for update in updates)),
    )
    answers = [
        _answers(scores.loc[update]) if played.all() else ["none yet"] * len(_QUESTIONS)
        for update in updates
    ]
    for row in zip(_QUESTIONS, *answers, strict=True):
        table.add(*row)
    return table


def _runs(scores: pd.DataFrame) -> Table:
    table = Table(
        "F's mean score in each run",
        "All are played on the same episodes. The paper's values are shown for comparison.",
        ("Update", "Seed", "Kept", "Again", "Last bit flipped", "Published"),
    )
    for (update, seed), (*ours, published) in scores.iterrows():
        cells = (Number(NOT_RUN if np.isnan(score) else digits(score, 0)) for score in ours)
        cited = Number("none" if np.isnan(published) else digits(published, 0))
        table.add(str(update), str(seed), *cells, cited)
    return table


def tables(study: Study, summaries: Summaries) -> dict[str, Table]:
    scores = _scores(study, summaries)
    if scores[[*REPEATS]].isna().all(axis=None):  # the study's own runs alone say nothing
        return {}
    return {"verdict": _verdict(scores), "runs": _runs(scores)}


def figures(study: Study, summaries: Summaries) -> dict[str, Any]:
    return {}
