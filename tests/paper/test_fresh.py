"""The evaluation claims on fresh seeds, with invented summaries."""

import numpy as np
import pandas as pd
import pytest

from cage_audit.core.errors import InputError
from cage_audit.paper.report import fresh as report
from cage_audit.paper.report.build import Builder
from cage_audit.paper.study import Study
from cage_audit.paper.study.fresh import Fresh
from cage_audit.paper.study.standing import Standing
from cage_audit.traces.checksums import arm_checksum
from cage_audit.traces.summary import write_summary

STUDY = Study.load([], {"fresh_seeds": 400})
COUNTS = ("restores_sent", "restores_executed", "restore_evidence", "restore_truth_before")


def write_arms(folder, keys):
    """Scores have an sd of 10. Holding gains 20 under mkl, and nothing under torch."""
    stream, arms = np.random.default_rng(0), Fresh(STUDY).arms
    for key in keys:
        arm = arms[key]
        gain = 20 * (arm.delivery == "held" and arm.sampler == "mkl")
        score = -200 + gain + stream.permutation(np.tile([10, -10], 200))
        checksum = arm_checksum(arm.model_dump(mode="json"))
        own = {"score": score, "arm_checksum": checksum}
        write_summary(
            pd.DataFrame(dict.fromkeys(COUNTS, 5) | own), folder / Fresh.summary_file(*key)
        )


@pytest.fixture
def tables(tmp_path, monkeypatch):
    monkeypatch.setattr(report, "_RESAMPLES", 200)

    def build(keys):
        write_arms(tmp_path, keys)
        Builder(STUDY, tmp_path, tmp_path).build("fresh")
        return [pd.read_csv(tmp_path / f"fresh/{n}.csv", index_col=0) for n in ("claims", "values")]

    return build


def test_no_seed_is_one_that_was_played_before():
    def seeds(arms):
        return {s for arm in arms for seed in arm.seeds for s in (seed, arm.policy_seed(seed))}

    study = Study.load()
    before = seeds([*study.arm_named.values(), *Standing(study).arms.values()])
    assert seeds(Fresh(study).arms.values()).isdisjoint(before)


def test_each_sampler_gets_its_own_verdict_and_intervals(tables):
    claims, values = tables(Fresh(STUDY).arms)
    assert "not run" not in claims.to_numpy()
    assert claims.loc[2, ["Sampler mkl", "Sampler torch"]].tolist() == ["held", "inconclusive"]
    assert values.loc[2, "torch minus mkl"].tolist() == [-20] * 4
    reach = (values["Sampler mkl, high"] - values["Sampler mkl, low"]) / 2
    assert reach[7].tolist() == pytest.approx([1.96 * 10 / 400**0.5] * 4, rel=0.25)
    assert reach[1].tolist() == pytest.approx([1.96 * 10 / 400**0.5] * 2, rel=0.25)


def test_a_claim_with_a_missing_arm_is_not_run(tables):
    claims, _ = tables(key for key in Fresh(STUDY).arms if key != ("torch", "keep-wrecker-9000"))
    assert claims.index[claims["Sampler torch"] == "not run"].tolist() == [5]
    assert "not run" not in claims["Sampler mkl"].to_numpy()


def test_one_samplers_summary_cannot_pass_for_the_others(tables, tmp_path):
    tables([("mkl", "keep-stock")])
    (tmp_path / "fresh/mkl").rename(tmp_path / "fresh/torch")
    with pytest.raises(InputError, match="other settings"):
        tables([])


@pytest.mark.parametrize("cell", ["first_seed=3", "sampler=mkl", "protocol=as-published"])
def test_an_arm_cannot_choose_its_seeds_or_sampler(tmp_path, cell):
    column, value = cell.split("=")
    (tmp_path / "fresh.csv").write_text(f"name,defender,{column}\nmine,keep,{value}\n")
    with pytest.raises(InputError, match=f"mine sets {column}"):
        Fresh(Study.load([], {"fresh": tmp_path / "fresh.csv"}))
