"""The standing comparison: its arms, its ranks, and its tables."""

import numpy as np
import pandas as pd
import pytest

from cage_audit.core.arm import Arm
from cage_audit.core.errors import InputError
from cage_audit.core.files import project_file
from cage_audit.paper.report import standing
from cage_audit.paper.report.build import Builder
from cage_audit.paper.study import Study
from cage_audit.paper.study.standing import Standing
from cage_audit.play.evaluate import evaluate
from cage_audit.stats import ranking
from cage_audit.traces.checksums import arm_checksum
from cage_audit.traces.reader import Trace
from cage_audit.traces.summary import read_summary, summarise, write_summary

TRIALS = ("stock", "cap-500", "under-repaired")


def study_of(tmp_path, rows, **settings):
    (tmp_path / "standing.csv").write_text(rows)
    return Study.load([], {"standing": tmp_path / "standing.csv", "standing_seeds": 6} | settings)


def test_a_rank_moves_only_among_defenders_that_cannot_be_told_apart():
    noise = np.random.default_rng(0).normal(size=(200, 5))
    scores = noise - noise.mean(axis=0) + [9, 5.01, 5, 0, 0]
    scores[:, 4] = scores[:, 3]
    assert ranking.ranks(scores) == [(1, 1, 1), (2, 2, 3), (3, 2, 3), (4, 4, 4), (4, 4, 4)]


def test_a_reversal_must_be_settled_both_times():
    noise = np.random.default_rng(0).normal(size=(200, 3))
    noise -= noise.mean(axis=0)
    before, after = noise + np.array([9, 5.01, 5]), noise + np.array([7, 5, 9])
    assert ranking.reversals(before, after) == [(2, 0)]
    assert (ranking.agreement(before, before), ranking.agreement(before, -before)) == (1, -1)


def test_its_tables_come_from_the_trials_played_and_mark_the_rest(tmp_path):
    study = study_of(tmp_path, "name,defender\nsleep,sleep\nrt,rt\nunplayed,r2\n")
    arms, scores = Standing(study).arms, {}
    for name in [f"{who}/{trial}" for who in ("sleep", "rt") for trial in TRIALS]:
        scores[name] = np.array(evaluate(arms[name], tmp_path / "t.parquet").official)
        summary = summarise(Trace(tmp_path / "t.parquet"))
        write_summary(summary, tmp_path / f"standing/summaries/{name}.csv.gz")
    Builder(study, tmp_path, tmp_path).build("standing")

    def table(name):
        return pd.read_csv(tmp_path / f"standing/{name}.csv", index_col=0, dtype=str)

    assert table("scores")["Rank"].to_dict() == {"RT": "1", "Sleep": "2"}
    assert table("scores")["Privileged reads"].tolist() == ["true state", "none"]
    assert table("ranks").loc["RT", "Against wrecker"] == "not run"
    gain = (scores["rt/cap-500"] - scores["sleep/stock"]).mean()
    assert table("caps").iloc[0]["Gain from more budget"] == f"{gain:.1f}"
    change = (scores["rt/under-repaired"] - scores["rt/stock"]).mean()
    assert table("scenarios").loc["RT", "Change under repaired"] == f"{change:.1f}" != "0.0"
    spend = float(table("spend").loc["RT", "Total"])
    per_point = spend / (scores["rt/stock"] - scores["sleep/stock"]).mean()
    assert table("gains")["Cost per point"].tolist() == [f"{per_point:.3f}", "undefined"]

    stale = study.model_copy(update={"standing_seeds": 7})
    with pytest.raises(InputError, match="other settings"):
        Builder(stale, tmp_path, tmp_path).build("standing")


@pytest.mark.parametrize(
    ("rows", "said"),
    [
        ("name,defender\nrt,rt\n", "needs a row for sleep"),
        ("name,defender,first_seed\nsleep,sleep,3\n", "sleep sets first_seed"),
        ("name,defender,adversary\nsleep,sleep,q32\n", "sleep sets adversary"),
        ("name,defender,scenario\nsleep,sleep,repaired\n", "sleep sets scenario"),
        ("name,defender,game\nsleep,sleep,cage2\n", "sleep sets .*game"),
        ("name,defender,steps\nsleep,sleep,\nrt,rt,90\n", "steps must be the same"),
    ],
)
def test_a_fault_in_its_sheet_is_named(tmp_path, rows, said):
    with pytest.raises(InputError, match=said):
        Standing(study_of(tmp_path, rows))


@pytest.mark.parametrize("given", ["Wrecker, q32", ["wrecker", "Q32"]])
def test_its_adversaries_survive_the_command_line(given):
    study = Study.load([], {"standing_adversaries": given})
    again = Study.load([], dict(o.removeprefix("--config=").split("=") for o in study.options()))
    assert again == study
    assert {"against-wrecker", "against-q32"} < {*map(str, Standing(study).trials)}


def test_two_rows_may_not_score_one_checkpoint_as_two_releases_shipped_it(tmp_path):
    rows = (
        "name,defender,weights,patches\nsleep,sleep,,\nold,keep,{0},\nnew,keep,{0},keep-check-off\n"
    )
    study = study_of(tmp_path, rows.format("checkpoints/keep.safetensors"), standing_seeds=1000)
    kept = read_summary(project_file("results") / Standing.summary_file("keep-retrained/stock"))
    patched = arm_checksum(Standing(study).arms["new/stock"].model_dump(mode="json"))
    old = kept.assign(weights_checksum=549159000)  # as in the results of 0.1.0
    for name, summary in {"old": old, "new": kept.assign(arm_checksum=patched)}.items():
        write_summary(summary, tmp_path / Standing.summary_file(f"{name}/stock"))
    with pytest.raises(InputError, match="two different releases"):
        standing.standing_lineup(Standing(study), tmp_path)


def test_a_programs_row_says_what_it_read_in_any_trial(tmp_path):
    (tmp_path / "mine.py").touch()
    columns = (["read_busy_flag"], ["maybe_read_busy_flag", "maybe_read_true_state"])
    summaries = [pd.DataFrame(columns=each) for each in columns]
    arm = Arm(defender=str(tmp_path / "mine.py"))
    assert standing._reads(arm, summaries) == ["busy flag", "maybe true state"]
