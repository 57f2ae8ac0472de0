from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from cage_audit.core.errors import InputError
from cage_audit.paper.pairs import claim, report
from cage_audit.paper.pairs.plan import Paired
from cage_audit.paper.study import Study
from cage_audit.paper.study.annexes import annexes_of

STUDY = Study.load()
PAIRED = Paired.of(STUDY)


def test_the_pairs_use_the_papers_four_and_add_eight_like_them():
    added = {name: run for name, run in PAIRED.run_named.items() if name.startswith("pair-")}
    assert len(added) == 16
    for name, run in added.items():
        model = STUDY.run_named[f"{run.recipe.lower()}-4104"]
        assert name == f"pair-{run.settings.seed}-{run.recipe.lower()}"
        assert run.settings.model_copy(update={"seed": 4104}) == model.settings
        assert run.schedule == model.schedule
    assert [*PAIRED.arms_by_seed()][:12] == [f"pair-{seed}" for seed in range(4101, 4113)]
    assert PAIRED.arms_by_seed()["pair-4101"] == [
        f"{arm}-4101-u{update}" for arm in "fn" for update in (100, 200, 300, 400)
    ]
    assert not any(PAIRED.arm_named[name].patches for name, _ in PAIRED.scorings.values())


@pytest.mark.parametrize("changes", [{"pairs": 0}, {"runs": "config/smoke-runs.csv"}])
def test_a_study_may_have_no_pairs(changes):
    arms = {"arms": "config/smoke-arms.csv"} if "runs" in changes else {}
    assert "pairs" not in annexes_of(Study.load(overrides=changes | arms))


def test_a_run_of_the_sheet_is_never_taken_for_a_pairs_by_its_name(tmp_path):
    sheet = tmp_path / "runs.csv"
    sheet.write_text(Path("config/runs.csv").read_text() + "pair-4105-f,keep,F,7,400,100\n")
    with pytest.raises(InputError, match="pair-4105-f"):
        Paired.of(Study.load(overrides={"runs": sheet})).run_named  # noqa: B018


def test_both_arms_keep_a_patch_that_the_sheet_adds(tmp_path):
    runs, arms = tmp_path / "runs.csv", tmp_path / "arms.csv"
    runs.write_text("name,defender,arm,seed,updates,patches\nmine,keep,N,1,200,distinct-envs\n")
    arms.write_text("name,defender\nsleep,sleep\n")
    paired = Paired.of(Study.load(overrides={"runs": runs, "arms": arms, "pairs": 2}))
    assert [*paired.run_named] == ["mine", "pair-1-f", "pair-2-f", "pair-2-n"]
    assert all("distinct-envs" in run.settings.patches for run in paired.run_named.values())


def test_the_test_is_exact():
    assert claim.sign_flip_p(np.arange(1.0, 13)) == pytest.approx(2 / 2**12)
    assert claim.sign_flip_p(np.array([1.0, 2, 4, 8])) == pytest.approx(2 / 16)
    assert claim.sign_flip_p(np.array([-1.0, 2, 4, 8])) == pytest.approx(4 / 16)


def test_the_chance_of_unanimity_counts_sets_of_four():
    assert claim.chance_of_unanimity(np.arange(12) < 9) == 126 / 495
    assert claim.chance_of_unanimity(np.arange(12) < 3) == 0
    assert np.isnan(claim.chance_of_unanimity(np.ones(3, bool)))


def played(lead):
    return {
        name: pd.DataFrame({"score": [-500 + (arm == "F") * lead(seed - 4100, update)]})
        for (seed, arm, update), (name, _) in PAIRED.scorings.items()
    }


@pytest.mark.parametrize(
    ("lead", "verdicts"),
    [
        (lambda pair, update: -pair if update == 100 else pair, ["holds", "holds"]),
        (lambda pair, update: -pair, ["holds", "the opposite holds"]),
        (lambda pair, update: pair * (-1) ** pair, ["not shown", "not shown"]),
    ],
)
def test_each_part_of_the_claim_gets_its_own_verdict(lead, verdicts):
    rows = report.tables(STUDY, played(lead))["verdict"].rows
    assert [row[-1] for row in rows] == verdicts * 2


def test_no_verdict_is_given_while_a_checkpoint_is_missing():
    summaries = played(lambda pair, update: -pair if update == 100 else pair)
    del summaries["pair-4112-n-u400"]
    tables = report.tables(STUDY, summaries)
    assert {row[-1] for row in tables["verdict"].rows} == {"none yet"}
    _, mean, _, agreeing, chance = tables["effects"].rows[0]
    assert (mean.value, agreeing.value, chance.value) == ("-6", "11", "100.0")
