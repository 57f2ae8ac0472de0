"""The CAGE 2 study, on made-up summaries."""

from types import SimpleNamespace

import pandas as pd
import pytest

from cage_audit.paper.cage2 import plan, report
from cage_audit.paper.cage2.evidence import gaps_told_apart, leaderboard, miscounted
from cage_audit.report.table import NOT_RUN, Number


def summary(*scores, cell=-1):
    cells = {f"score_{red}_{n}": cell for red in ("b_line", "meander") for n in (30, 50, 100)}
    return pd.DataFrame({"score": scores, **cells})


def row(table, *start):
    [cells] = [cells for cells in table.rows if tuple(cells[: len(start)]) == start]
    return dict(zip(table.columns, map(str, cells), strict=True))


def test_the_one_published_total_that_is_not_its_cells_sum_is_named():
    entries = leaderboard()
    assert len(entries) == 20 and entries["total"].is_monotonic_decreasing
    assert miscounted()["team"].tolist() == ["UTS_CIBCI"]
    assert "add up to -145.76" in report.tables(None, {})["gaps"].note


def test_a_lead_is_told_apart_only_outside_its_interval():
    # The fifth leads by 1.22, with intervals of 0.74 and 0.61: 0.96 together, or 3.03 at 100.
    assert gaps_told_apart(1000)[4] and not gaps_told_apart(100)[4]


def test_arms_that_are_compared_share_their_seeds():
    arms = plan.arms(SimpleNamespace(cage2_seeds=40))
    assert {arm.seeds for arm in arms.values() if not arm.is_serial} == {range(10)}
    assert plan.arms(SimpleNamespace(cage2_seeds=0)) == {}


def test_a_faults_worth_and_the_gain_kept_are_paired_by_seed():
    tables = report.tables(
        None,
        {
            "scores/leaderboard/cardiff": summary(-10, -50),
            "scores/leaderboard/sleep": summary(-110, -150),
            "faults/stale-ports/cardiff": summary(-13, -53),
            "wrapper/challenge/cardiff": summary(-11, -51),
            "blind/leaderboard/cardiff": summary(-85, -125),
        },
    )
    assert row(tables["faults"], "stale-ports")["CardiffUni"] == "-3.0"
    assert row(tables["faults"], "decoy-hides-alert")["CardiffUni"] == "1.0"
    assert row(tables["blind"], "CardiffUni")["Gain kept, %"] == "25.0 [25.0, 25.0]"


def test_a_switch_is_compared_with_its_second_script():
    def usual(score):
        return summary(0, 0, cell=-99).assign(
            **{f"score_meander_{n}": score for n in (30, 50, 100)}
        )

    table = report.tables(
        None,
        {
            "scores/leaderboard/cardiff": usual(-1),
            "scores/leaderboard/sleep": usual(-10),
            "switch/b-line-then-meander/cardiff": summary(-5, -5),
            "switch/b-line-then-meander/sleep": summary(-20, -20),
        },
    )["switch"]
    cells = list(row(table, "CardiffUni", "b-line-then-meander").values())
    assert cells[2:] == ["-3.0", "-5.0", "-2.0", "90.0", "75.0"]


@pytest.mark.parametrize("name", [name for name in plan.TABLES if name != "gaps"])
def test_what_was_not_played_says_so(name):
    assert any(Number(NOT_RUN) in cells for cells in report.tables(None, {})[name].rows)


def test_figures_are_drawn_with_nothing_played():
    for plot, caption in report.figures(None, {}).values():
        assert plot().axes and caption
