"""The pairs' part of the report."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from cage_audit.paper.pairs import claim
from cage_audit.paper.pairs.plan import FIGURES, Paired
from cage_audit.paper.report.published import published_values
from cage_audit.paper.study.config import Study
from cage_audit.report.table import NOT_RUN, Number, Table, digits, number
from cage_audit.stats.intervals import t_interval

Summaries = Mapping[str, pd.DataFrame]

TITLE = "Does training need the busy check?"
INTRODUCTION = (
    "The paper trained KEEP with the busy check (F) and without it (N), from four seeds. In all "
    "four pairs, F was behind at update 100 and ahead from 200 on. Two runs from one seed can end "
    "hundreds of points apart, so we train more pairs."
)
_LEAD = "A lead is F's mean score less N's, on the same episodes, both played with the check on."
_CAPTION = (
    "F's lead over N in each finished pair (grey), and the mean with its 95% interval (blue). "
    "The paper's published mean is shown for comparison (dashed)."
)


def leads_of(study: Study, summaries: Summaries) -> pd.DataFrame:
    """[seed, update], for every planned pair. NaN stands for what has not been played."""
    scores = pd.Series(
        {
            key: summaries[name]["score"].mean() if name in summaries else np.nan
            for key, (name, _) in Paired.of(study).scorings.items()
        }
    )
    return (scores.xs("F", level=1) - scores.xs("N", level=1)).unstack()


def _published(update: int) -> Number:
    row = published_values().get(f"f-n-all-u{update}-difference")
    return Number(*row.printed) if row else Number("none")


def _mean(leads: Any) -> Number:
    return number(t_interval(leads), 0, interval=True) if len(leads) else Number(NOT_RUN)


def _verdict(leads: pd.DataFrame) -> Table:
    finished, (first, *later) = len(leads.dropna()), leads.columns
    waiting = ", and the test waits for all" if finished < len(leads) else ""
    table = Table(
        "The claim, by a test that was fixed beforehand",
        f"{finished} of {len(leads)} pairs are finished{waiting}. {_LEAD} The verdict goes by p, "
        f"from a two-sided sign-flip test at {claim.LEVEL:.0%}. The first {claim.PAPER_PAIRS} "
        "pairs had been seen when it was fixed, so it is also shown without them. Not shown does "
        "not mean absent: the 95% t interval says how large a lead is still possible. In a close "
        "case, that interval and p can disagree.",
        ("Part of the claim", "Pairs", "F's lead", "p", "Verdict"),
    )
    statements = f"F trails at update {first}", f"F leads over {', '.join(map(str, later))}"
    for label, chosen in (("All", leads), ("The later ones", leads[claim.PAPER_PAIRS :])):
        if len(chosen) < 2:
            continue
        parts = zip(statements, claim.parts(chosen.to_numpy()), claim.CLAIMED_SIGNS, strict=True)
        for statement, part, sign in parts:
            if finished < len(leads):
                table.add(statement, label, *[Number(NOT_RUN)] * 2, "none yet")
            else:
                p = Number(digits(claim.sign_flip_p(part), 4))
                table.add(statement, label, _mean(part), p, claim.verdict(part, sign))
    return table


def _effects(leads: pd.DataFrame) -> Table:
    table = Table(
        "F's lead over N, by checkpoint",
        f"Over the {len(leads)} finished pairs, with 95% t intervals. {_LEAD} A pair agrees if its "
        "lead has the sign that the paper saw. The last column is the share of the sets of four "
        "among our pairs in which all agree, as the paper's four did.",
        ("Update", "F's lead", "Published", "Pairs that agree", "Chance that four all agree, %"),
    )

    def counts(agreeing: Any) -> tuple[Number, Number]:
        chance = 100 * claim.chance_of_unanimity(agreeing)
        return Number(str(agreeing.sum())), Number(digits(chance, 1))

    agreeing = claim.agrees(leads.to_numpy())
    for update, agrees in zip(leads, agreeing.T, strict=True):
        table.add(str(update), _mean(leads[update]), _published(update), *counts(agrees))
    table.add("Every one", "", "", *counts(agreeing.all(axis=1)))
    return table


def _runs(leads: pd.DataFrame) -> Table:
    table = Table("F's lead over N in each pair", _LEAD, ("Seed", *map(str, leads.columns)))
    for seed, row in leads.iterrows():
        table.add(str(seed), *(Number(NOT_RUN if np.isnan(n) else digits(n, 0)) for n in row))
    return table


def tables(study: Study, summaries: Summaries) -> dict[str, Table]:
    leads = leads_of(study, summaries)
    return {"verdict": _verdict(leads), "effects": _effects(leads.dropna()), "runs": _runs(leads)}


def _plot(leads: pd.DataFrame) -> Any:
    from cage_audit.paper.report.figures.panels import WIDTH  # tables need no Matplotlib
    from cage_audit.report.style import BLUE, GREY, VERMILION, new_figure

    figure = new_figure(WIDTH, 3)
    axes, updates = figure.subplots(), leads.columns.to_numpy()
    axes.axhline(0, color="black", linewidth=0.6)
    if len(leads):
        axes.plot(updates, leads.T, color=GREY, linewidth=0.6)
        means, lows, _ = np.transpose([t_interval(leads[update]) for update in updates])
        label = f"Mean of our {len(leads)} pairs"
        axes.errorbar(updates, means, means - lows, fmt="o-", color=BLUE, capsize=3, label=label)
    cited = {u: float(n) for u in updates if (n := _published(u).value) != "none"}
    axes.plot([*cited], [*cited.values()], "s--", color=VERMILION, label="Published mean of four")
    axes.set(xlabel="Update", ylabel="F's lead over N", xticks=updates)
    axes.legend(loc="lower right")
    return figure


def figures(study: Study, summaries: Summaries) -> dict[str, tuple[Callable[[], Any], str]]:
    return {FIGURES[0]: (partial(_plot, leads_of(study, summaries).dropna()), _CAPTION)}
