"""Keys, runs that other code trained, and what `make` installs and asks for."""

import os
import re
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest
from conftest import ROOT

from cage_audit.cli.workflow import _take_settings
from cage_audit.core.arm import Arm
from cage_audit.paper.study import Study, keys, upkeep
from cage_audit.paper.study.rows import Run, Schedule
from cage_audit.train.settings import TrainSettings
from cage_audit.weights.checkpoint import Checkpoint


def test_a_key_follows_the_content_of_a_file_whatever_its_date(tmp_path):
    adversary, weights = tmp_path / "a.yaml", tmp_path / "w.safetensors"
    found = set()
    for base, tensors in [("q32", {}), ("wrecker", {}), ("wrecker", {"w": np.ones(1, "f4")})]:
        adversary.write_text(f"version: 1\nbase: {base}\n")
        Checkpoint("hmarl", tensors).save(weights)
        os.utime(weights, (1, 1))
        keys._weights.cache_clear()
        found.add(keys.of_playing(Arm(defender="hmarl", weights=weights, adversary=str(adversary))))
    assert len(found) == 3


def test_a_run_is_set_aside_for_other_code_and_comes_back_with_its_own(tmp_path):
    run, folder = Study.load().run_named["f-4101"], tmp_path / "7ecfc1e0"
    state = folder / "state.safetensors"
    assert upkeep.ready_for("a", run, folder) is None
    state.write_text("by a")
    assert upkeep.ready_for("a", run, folder) is None
    assert upkeep.ready_for("b", run, folder) == tmp_path / "7ecfc1e0-a"
    assert not state.exists()
    state.write_text("by b")
    upkeep.ready_for("a", run, folder)
    assert state.read_text() == "by a"
    assert (tmp_path / "7ecfc1e0-b" / state.name).read_text() == "by b"


@pytest.mark.slow
def test_an_earlier_releases_run_stands_only_if_our_trainer_repeats_it(tmp_path, cli, monkeypatch):
    monkeypatch.setattr(upkeep, "run_command", lambda command, **_: cli(*command[1:]))
    run = Run(None, TrainSettings(defender="keep", seed=1, steps=10), Schedule(updates=2))
    assert cli("train", *run.options(), "--updates=2", "--out", tmp_path / "same").returncode == 0
    for name in ("other", "edited"):
        shutil.copytree(tmp_path / "same", tmp_path / name)
    log = pd.read_csv(tmp_path / "other/log.csv")
    log.loc[1, "entropy"] += 1e-6
    log.to_csv(tmp_path / "other/log.csv", index=False, float_format="%.7g")
    for name in ("same", "other"):
        (tmp_path / name / "trainer.sha256").write_text("old\n")  # as release 0.2 wrote it
    upkeep.name_trainer("old", tmp_path / "edited")
    found = [upkeep.ready_for("new", run, tmp_path / name) for name in ("same", "other", "edited")]
    assert found == [None, tmp_path / "other-old", tmp_path / "edited-old"]


def test_the_locks_of_a_living_workflow_stay(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    locks = tmp_path / ".snakemake/locks"
    with upkeep.clear_after_kill(tmp_path / "out"):
        locks.mkdir(parents=True)
        (locks / "0.output.lock").write_text(f"{tmp_path}/out/ledger.csv\n")
        (locks / "1.output.lock").write_text("another/study.csv\n")
        upkeep.clear_after_kill(tmp_path / "out").close()
        assert len(list(locks.iterdir())) == 2
    upkeep.clear_after_kill(tmp_path / "out").close()
    assert [lock.name for lock in locks.iterdir()] == ["1.output.lock"]


def make(*arguments):
    command = ["make", "--just-print", "--always-make", "--no-print-directory", *arguments]
    return subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True).stdout


def test_the_first_audit_installs_no_torch_and_training_says_its_size_first():
    assert re.findall(r'editable "\.\[(.*)\]"', make("audit")) == ["study"]
    printed = make("smoke")
    assert printed.index("3 GB") < printed.index("pip install")


@pytest.mark.parametrize("given", ["", "--dry-run", "--config episodes=3 label=x --dry-run"])
def test_make_untrained_trains_nothing_whatever_else_is_asked(given):
    words = make("untrained", f"ARGS={given}").splitlines()[-1].split()
    _, settings, rest = _take_settings(words[4:])
    assert "train=false" in settings
    assert set(given.split()) - {"--config"} <= {*settings, *rest}
