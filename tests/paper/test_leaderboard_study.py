"""The leaderboard's tables, on made-up summaries."""

import shutil
from types import SimpleNamespace

import pandas as pd
from conftest import ROOT

from cage_audit.defenders.cage4.warden import search
from cage_audit.paper.leaderboard import plan, report
from cage_audit.paper.report.build import Builder
from cage_audit.paper.study import Study
from cage_audit.report.table import NOT_RUN
from cage_audit.train import general

STUDY = SimpleNamespace(leaderboard_seeds=1000)


def tables(**scores):
    trials = {
        name.replace("_", "/"): pd.DataFrame({"score": each}) for name, each in scores.items()
    }
    return report.tables(STUDY, trials)


def test_no_reported_seed_or_trident_adversary_is_trained_on():
    last = max(arm.seeds[-1] for arm in plan.arms(STUDY).values())
    assert last < min(search.FIRST_SEED, general.FIRST_SEED)
    assert not any(name.startswith("trident") for name in search.ADVERSARIES)


def test_the_fair_are_ranked_apart_from_the_privileged():
    rows = tables(
        cage4_stock_warden=[-9, -9], cage4_stock_analyst=[-5, -5], cage4_stock_rt=[-1, -1]
    )["cage4"].rows
    fair = [row[0] for row in rows if row[1] == "Fair"]
    assert [row[0] for row in rows[: len(fair) + 1]] == ["Analyst", "Warden", *fair[2:], "RT"]
    assert rows[len(fair)][1] == "Privileged: busy flag, true state"
    assert str(rows[0][3]) == NOT_RUN


def test_a_lead_is_paired_by_seed():
    table = tables(cage4_wrecker_warden=[-10, -50] * 3, cage4_wrecker_keep=[-13, -53] * 3)[
        "adversaries"
    ]
    assert [str(cell) for cell in table.rows[0][2:]] == [NOT_RUN, "3 [3, 3]"]


def test_a_summary_is_found_where_the_second_release_kept_it(tmp_path):
    (folder := tmp_path / "leaderboard/summaries/cage4/stock").mkdir(parents=True)
    shutil.copy(ROOT / "results/standing/summaries/warden/stock.csv.gz", folder / "warden.csv.gz")
    Builder(Study.load(), tmp_path, tmp_path).build("leaderboard")
    assert "| Warden | Fair | -89.7 " in (tmp_path / "leaderboard/cage4.md").read_text()


def test_the_order_names_only_those_that_the_worst_case_clearly_reverses():
    rows = tables(
        **{"cage2_latest_warden": [-1, -2, -1], "cage2_official_warden": [-90, -91, -92]},
        **{"cage2_latest_cardiff": [-9, -9, -9], "cage2_official_cardiff": [-50, -52, -51]},
        **{"cage2_latest_sleep": [-99, -98, -99], "cage2_official_sleep": [-10, -99, -40]},
    )["order"].rows
    assert rows == [["CAGE 2", "official", "CardiffUni", "Warden"]]
