"""What released commits stored still opens. Each folder of `data/stored` is one commit's."""

import json
import shutil
from pathlib import Path

import pytest
from conftest import DATA

from cage_audit.core.arm import Arm
from cage_audit.core.errors import InputError
from cage_audit.play.evaluate import evaluate
from cage_audit.report.card import read_card
from cage_audit.report.compare import unlike
from cage_audit.traces.checksums import check_arm
from cage_audit.traces.reader import Trace
from cage_audit.traces.summary import read_summary, summarise

STORED = DATA / "stored"


def each(pattern):
    """Run a test on every such file, from a copy of its commit's folder."""
    paths = sorted(path.relative_to(STORED) for path in STORED.glob(f"*/{pattern}"))
    return pytest.mark.parametrize("stored", paths, ids=str, indirect=True)


@pytest.fixture
def stored(request, tmp_path, monkeypatch):
    """Their arms name files beside them."""
    commit, *name = request.param.parts
    monkeypatch.chdir(shutil.copytree(STORED / commit, tmp_path / commit))
    return Path(*name)


def printed(name):
    return json.loads(Path(f"{name}.json").read_text())


@each("*.parquet")
def test_a_trace_gives_the_scores_that_were_printed(stored):
    then = printed(stored.stem)
    assert summarise(Trace(stored))["score"].tolist() == then["scores"]
    assert read_card(stored).executed_score.by_draw == [then["executed_scores"]]


@each("*.json")
def test_an_arm_with_its_files_plays_the_same_episodes(stored, request):
    then, old, new = printed(stored.stem), stored.with_suffix(".parquet"), Path("new.parquet")
    if (arm := Arm(**then["arm"])).release:
        request.getfixturevalue("released")
    assert evaluate(arm, new).official == then["scores"]
    if old.exists():
        assert summarise(Trace(old)).equals(summarise(Trace(new)))
        assert {*next(iter(Trace(old))).steps._fields} == {*next(iter(Trace(new))).steps._fields}


@each("*-summary.csv")
def test_a_summary_is_still_its_arms_and_no_others(stored):
    old, name = read_summary(stored), stored.name.removesuffix("-summary.csv")
    check_arm(old, Arm(**printed(name)["arm"]), stored)
    with pytest.raises(InputError, match="other settings"):
        check_arm(old, Arm(**printed(name)["arm"] | {"first_seed": 1}), stored)
    kept, new = old.drop(columns="arm_checksum"), summarise(Trace(Path(f"{name}.parquet")))
    assert kept.to_dict("list") == new[kept.columns].to_dict("list")


@each("card")
def test_a_card_is_its_traces(stored):
    old = read_card(stored)
    new = read_card(Path(f"{old.artifact.name}.parquet"))
    assert (old.score.by_draw, old.artifact) == (new.score.by_draw, new.artifact)
    assert unlike(old, new) == []
