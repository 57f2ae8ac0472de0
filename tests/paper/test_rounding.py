import numpy as np
import pandas as pd
import pytest

from cage_audit.paper.pairs.plan import Paired
from cage_audit.paper.rounding import outcomes, plan, report
from cage_audit.paper.study import Study

STUDY = Study.load()
PAIRED = Paired.of(STUDY)
NOISE = {"kept": [5, -9, 2, 7], "same": [-8, 6, 9, -3], "bit": [7, -5, -6, 4]}


def test_each_seed_is_trained_and_scored_as_the_studys_own_run():
    trials = plan.trials(STUDY)
    assert {key[:2] for key in trials} == {(u, s) for u in (100, 200) for s in range(4101, 4105)}
    for (update, seed, kind), name in trials.items():
        row, own = PAIRED.rows[name], STUDY.rows[f"f-{seed}-u{update}"]
        assert (row.arm, row.update) == (own.arm, own.update)
        settings, theirs = (PAIRED.run_named[each.run].settings for each in (row, own))
        assert {*settings.patches} ^ {*theirs.patches} == ({"last-bit"} if kind == "bit" else set())
        assert settings.model_copy(update={"patches": theirs.patches}) == theirs


def played(shift):
    return {
        name: pd.DataFrame({"score": [shift(seed - 4101, kind) + NOISE[kind][seed - 4101]]})
        for (_, seed, kind), name in plan.trials(STUDY).items()
    }


def answers(summaries):
    return {question: cells for question, *cells in report.tables(STUDY, summaries)["verdict"].rows}


@pytest.mark.parametrize(
    ("shift", "meaning"),
    [
        (lambda seed, kind: 500 * (kind == "kept"), "the trainer changed"),
        (lambda seed, kind: -500 * (kind == "kept"), "the trainer changed"),
        (lambda seed, kind: 500 * (kind == "kept") * (-1) ** seed, "chance"),
        (lambda seed, kind: 500 * seed, "the seed decides much of the curve"),
        (lambda seed, kind: 500 * (kind == "bit"), "chance"),
    ],
)
def test_each_outcome_gets_its_meaning(shift, meaning):
    assert answers(played(shift))["Why our seeds differ"] == [meaning] * 2


def test_no_verdict_is_given_while_a_run_is_missing():
    summaries = played(lambda seed, kind: 500 * seed)
    del summaries["rounding-4104-bit-u200"]
    assert {cell for cells in answers(summaries).values() for cell in cells} == {"none yet"}


def test_the_paper_is_compared_by_seed_and_with_the_correction():
    new = np.array([[0.0, 2], [100, 102], [200, 202], [300, 302]])
    # The gaps are 1, 2, 3 and 4: t = 3.873 on three degrees, which alone would pass at 5%.
    assert outcomes.paper_p(np.array([2, 103, 204, 305]), new) == pytest.approx(4 * 0.030466, 1e-4)


@pytest.mark.slow
def test_the_patch_flips_the_last_bit_of_every_starting_weight():
    from cage_audit.defenders.cage4.keep.training.recipe import KeepLearner

    runs = (PAIRED.run_named[f"rounding-4101-{kind}"] for kind in ("same", "bit"))
    same, bit = (KeepLearner(run.settings).weights() for run in runs)
    assert all(((same[key].view("i4") ^ bit[key].view("i4")) == 1).all() for key in same)
