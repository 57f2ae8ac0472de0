"""The order of the defenders, and whether it holds."""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np
from numpy.typing import NDArray

from cage_audit.core.errors import NotRunError
from cage_audit.core.trials import AGAINST, CAP, STOCK
from cage_audit.report.scorecard.field import SCORES, Column, Field, mean
from cage_audit.report.table import NOT_RUN, Number, Table, number
from cage_audit.stats import ranking
from cage_audit.stats.intervals import Estimate


def _conditions(field: Field) -> Iterator[tuple[str, str, str]]:
    yield from ((title, score, STOCK) for score, title in SCORES.items())
    yield from (
        (f"Against {name}", "score", trial) for trial, name in field.values(AGAINST).items()
    )
    yield from (
        (f"Cap {cap}", "score", trial) for trial, cap in reversed(field.values(CAP).items())
    )


def score_tables(field: Field) -> dict[str, NDArray]:
    """[seed, defender] for each condition that all have played. The official one comes first."""
    tables = {}
    for title, score, trial in _conditions(field):
        with suppress(NotRunError):
            if field.entries:
                tables[title] = np.column_stack(
                    [each.by_seed(score, trial) for each in field.entries]
                )
    return tables


def _rank_columns(field: Field) -> dict[str, Column]:
    """One for each condition."""
    tables, titles = score_tables(field), [each.title for each in field.entries]

    def column(condition: str) -> Column:
        if condition not in tables:
            return lambda each: Number(NOT_RUN)
        cells = (number(r, 0, interval=r.low != r.high) for r in ranking.ranks(tables[condition]))
        by_title = dict(zip(titles, cells, strict=True))
        return lambda each: by_title[each.title]

    return {condition: column(condition) for condition, _, _ in _conditions(field)}


def scores(field: Field) -> Table:
    official, executed, *_ = _rank_columns(field).values()
    return field.table(
        "The standing under both scores",
        "Stock adversary. A score has a 95% t interval, and a rank its 95% range, if it is "
        "in doubt. The executed-effects score charges only for Restores that ran "
        "and Impacts that worked. H-MARL is scored on 500 steps, as released, and others on 499.",
        {
            "Privileged reads": lambda each: each.privileges,
            "Rank": official,
            "Official": mean("score", interval=True),
            "Rank by executed effects": executed,
            "Executed effects": mean("executed_score", interval=True),
        },
    )


def ranks(field: Field) -> Table:
    return field.table(
        "Rank under each score, adversary and cap",
        "Each column but the second ranks by the official score. Brackets hold its 95% range.",
        _rank_columns(field),
    )


def adversaries(field: Field) -> Table:
    return field.table(
        "Under each adversary",
        "Intervals are 95% t intervals over seeds."
        + " Stock adds a score against each of three." * (field.arm.get("game") == "cage2"),
        {
            f"{adversary}, {title.lower()}": mean(score, trial, interval=True)
            for trial, adversary in ({STOCK: STOCK} | field.values(AGAINST)).items()
            for score, title in SCORES.items()
        },
    )


def reversals(field: Field) -> Table:
    table = Table(
        "Does the ranking change?",
        "Each row is set against the official score at stock with no cap. A pair is reversed if "
        "its paired 95% interval leaves out zero both times, on opposite sides.",
        ("Condition", "First", "Kendall's tau", "Pairs reversed", "Who overtakes whom"),
    )
    titles, tables = [each.title for each in field.entries], score_tables(field)
    for condition, after in list(tables.items())[1:]:
        before = tables[SCORES["score"]]
        overtaken: dict[str, list[str]] = {}
        for leader, other in sorted(pairs := ranking.reversals(before, after)):
            overtaken.setdefault(titles[leader], []).append(titles[other])
        table.add(
            condition,
            titles[after.sum(axis=0).argmax()],
            number(Estimate(ranking.agreement(before, after)), 2),
            Number(str(len(pairs))),
            "; ".join(
                f"{leader} passes {', '.join(others)}" for leader, others in overtaken.items()
            ),
        )
    return table
