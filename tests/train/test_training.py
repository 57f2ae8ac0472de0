"""KEEP's returns, and runs that lose nothing."""

import errno
import json
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch

from cage_audit.defenders.cage4.hmarl.training import HmarlLearner
from cage_audit.defenders.cage4.keep.training.recipe import (
    Rollout,
    Transitions,
    rewards_of,
    standardised_returns,
)
from cage_audit.train.folder import RunFolder
from cage_audit.weights.checkpoint import read_checkpoint

KEEP = ["train", "--defender", "keep", "--arm", "F", "--seed", 1, "--steps", 10]
HMARL = ["train", "--defender", "hmarl", "--budget", "smoke", "--seed", 1, "--steps", 40]

# Dies by SIGKILL halfway through writing the second update's state.
KILLED = """
import os, pathlib, signal
from cage_audit.cli.main import run
write, states = pathlib.Path.write_bytes, []
def write_or_die(path, data):
    states.extend([path] * ("state" in path.name))
    if len(states) == 2:
        write(path, data[: len(data) // 2])
        os.kill(os.getpid(), signal.SIGKILL)
    write(path, data)
pathlib.Path.write_bytes = write_or_die
run()
"""


def weights_in(folder):
    return {path.name: path.read_bytes() for path in folder.glob("*.safetensors")}


def log_of(folder):
    return [line.rsplit(",", 1)[0] for line in (folder / "log.csv").read_text().splitlines()]


@pytest.fixture
def run(cli, tmp_path):
    """An H-MARL run of one update."""
    assert cli(*HMARL, "--updates", 1, "--out", tmp_path / "run").returncode == 0
    return tmp_path / "run"


def test_busy_steps_pay_the_next_decision_and_can_lose_the_end():
    played = Rollout(None, None, np.array([-1, -2, -4, -8, -16]))
    rewards, is_terminal = rewards_of(played, np.array([0, 3]))
    assert (rewards.tolist(), is_terminal.tolist()) == ([-1, -14], [False, False])
    rewards, is_terminal = rewards_of(played, np.array([0, 4]))
    assert (rewards.tolist(), is_terminal.tolist()) == ([-1, -30], [False, True])


@pytest.mark.parametrize(("ends", "second"), [(True, -2), (False, -2 - 0.99 * 4)])
def test_a_return_leaks_in_only_from_past_a_lost_end(ends, second):
    def episode(rewards, terminal, order):
        return Transitions(np.array(rewards), np.array(terminal), np.array(order), *[None] * 3)

    returns = standardised_returns(
        [episode([-1, -2], [False, ends], [1, 0]), episode([-4], [True], [0])]
    )
    raw = np.array([second, -1 + 0.99 * second, -4])
    expected = (raw - raw.mean()) / (raw.std(ddof=1) + 1e-5)
    np.testing.assert_allclose(torch.cat(returns), expected, atol=1e-6)


@pytest.mark.slow
def test_a_run_killed_in_a_write_resumes_to_the_same_bits(cli, tmp_path):
    whole, killed = tmp_path / "whole", tmp_path / "killed"
    options = [*KEEP, "--updates", 2, "--checkpoint-every", 1, "--out"]
    assert cli(*options, whole).returncode == 0
    died = subprocess.run([sys.executable, "-c", KILLED, *map(str, options), killed])
    assert died.returncode == -signal.SIGKILL
    assert read_checkpoint(killed / "state.safetensors").about["update"] == 1
    refusal = cli("evaluate", "--defender", "keep", "--weights", killed).stderr
    assert "has not finished" in refusal and "update-0002.safetensors" in refusal

    assert cli(*options, killed).returncode == 0
    assert weights_in(killed) == weights_in(whole)
    assert log_of(killed) == log_of(whole)
    assert sorted(p.name for p in killed.iterdir()) == sorted(p.name for p in whole.iterdir())
    assert weights_in(whole)["update-0001.safetensors"] != weights_in(whole)["actors.safetensors"]


def test_threads_change_no_bit(cli, tmp_path):
    """Arm R has more episodes than players, so each player is used again."""
    options = ("--arm", "R", "--updates", 1)
    folders = {threads: tmp_path / str(threads) for threads in (1, 3)}
    for threads, folder in folders.items():
        assert cli(*KEEP, *options, "--threads", threads, "--out", folder).returncode == 0
    assert weights_in(folders[3]) == weights_in(folders[1]) != {}
    assert log_of(folders[3]) == log_of(folders[1])


def test_a_run_can_be_extended_and_played(cli, run, tmp_path):
    for folder in (run, tmp_path / "whole"):
        assert cli(*HMARL, "--updates", 3, "--checkpoint-every", 1, "--out", folder).returncode == 0
    assert weights_in(run) == weights_in(tmp_path / "whole")
    about = read_checkpoint(run / "actors.safetensors").about
    assert (about["update"], about["settings"]["seed"], about["settings"]["steps"]) == (3, 1, 40)
    assert (run / "curve.png").read_bytes().startswith(b"\x89PNG")
    played = cli("evaluate", "--defender", "hmarl", "--weights", run, "--episodes", 2, "--json")
    assert len(json.loads(played.stdout)["scores"]) == 2
    assert "already at update 3" in cli(*HMARL, "--updates", 2, "--out", run).stdout


def refused(cli, run, *options):
    """The error of a second update, which must leave the state as it was."""
    before = (run / "state.safetensors").read_bytes()
    result = cli(*HMARL, "--updates", 2, "--out", run, *options)
    assert result.returncode == 1
    assert (run / "state.safetensors").read_bytes() == before
    return result.stderr


def test_other_settings_are_refused(cli, run):
    assert "seed was 1 and is now 2" in refused(cli, run, "--seed", 2)
    assert "adversary was 'stock'" in refused(cli, run, "--adversary", "wrecker")


@pytest.mark.parametrize("defender", [KEEP, HMARL])
def test_a_run_trains_in_its_scenario(cli, tmp_path, defender):
    (tmp_path / "dear.yaml").write_text("version: 1\ncosts: {analyse: 1000}\n")
    options = ("--updates", 1, "--scenario", tmp_path / "dear.yaml", "--out", tmp_path / "run")
    assert cli(*defender, *options).returncode == 0
    assert RunFolder(tmp_path / "run").read_log(1)[0]["score"] < -1000


def test_a_run_of_hmarl_under_the_old_objective_is_not_mixed_with_the_new(cli, run):
    state = read_checkpoint(run / "state.safetensors")
    del state.about["settings"]["method"]
    state.save(run / "state.safetensors")
    assert "--patch warm-start" in refused(cli, run)


def test_a_second_process_is_refused(cli, run):
    with RunFolder(run).locked():
        assert "Another process is training" in refused(cli, run)


def test_a_full_disk_leaves_the_last_state(cli, run, monkeypatch):
    write = Path.write_bytes

    def fill_up(path, data):
        write(path, data[:100] if "state" in path.name else data)
        if "state" in path.name:
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", fill_up)
    assert "No space left on device. It keeps the state after update 1" in refused(cli, run)
    assert not list(run.glob("*.partial"))


@pytest.mark.parametrize(("seconds", "saved"), [(0, 3), (3600, 2)])
def test_a_run_stopped_between_saves_plays_those_updates_again(
    cli, run, tmp_path, monkeypatch, seconds, saved
):
    assert cli(*HMARL, "--updates", 4, "--out", tmp_path / "whole").returncode == 0
    update = HmarlLearner.update

    def fail_in_the_fourth(learner, number, threads):
        if number == 3:
            raise OSError(errno.EIO, "Input/output error")
        return update(learner, number, threads)

    with monkeypatch.context() as patch:
        patch.setattr("cage_audit.train.run._SAVE_SECONDS", seconds)
        patch.setattr(HmarlLearner, "update", fail_in_the_fourth)
        assert f"after update {saved}." in cli(*HMARL, "--updates", 4, "--out", run).stderr
    assert cli(*HMARL, "--updates", 4, "--out", run).returncode == 0
    assert (
        weights_in(run)["state.safetensors"] == weights_in(tmp_path / "whole")["state.safetensors"]
    )
    assert log_of(run) == log_of(tmp_path / "whole")


def test_a_non_finite_loss_leaves_the_last_state(cli, run, monkeypatch):
    targets = HmarlLearner._targets
    monkeypatch.setattr(HmarlLearner, "_targets", lambda *a: [t * np.nan for t in targets(*a)])
    assert "not finite in update 2" in refused(cli, run)


def test_a_damaged_or_missing_state_is_never_overwritten(cli, run):
    state = run / "state.safetensors"
    shutil.copy(run / "actors.safetensors", state)
    assert "cannot be trained on" in refused(cli, run)
    state.write_bytes(state.read_bytes()[:5000])
    assert "cut off" in refused(cli, run)
    state.unlink()
    assert "no state.safetensors" in cli(*HMARL, "--updates", 2, "--out", run).stderr


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--seed", -1], "seed is -1"),
        (["--arm", "X"], "is one of F, N"),
        (["--defender", "sleep", "--arm", "F"], "cannot be trained. Choose from: keep"),
        (["--budget", "full"], "KEEP's trainer has no budget"),
        (["--revision", "leaderboard"], "has no revision"),
        (["--adversary", "nobody"], "Unknown adversary"),
        (["--weights", "somewhere"], "needs the patch warm-start"),
    ],
)
def test_bad_options_are_named_before_anything_is_written(cli, tmp_path, options, message):
    assert message in cli(*KEEP, "--updates", 1, "--out", tmp_path / "run", *options).stderr
    assert not (tmp_path / "run").exists()
