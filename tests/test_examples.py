"""The examples run as they stand, and the libraries that they use are told the truth."""

import os
import re
import runpy
import sys
from importlib.util import find_spec

import numpy as np
import pytest
from conftest import ROOT

import cage_audit

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def _libraries():
    if not (find_spec("sb3_contrib") and find_spec("supersuit")):
        stop = pytest.fail if os.environ.get("CAGE_AUDIT_REQUIRE_DATA") else pytest.skip
        stop('install the extra "rl"')


@pytest.fixture
def run(monkeypatch):
    def example(name, *arguments):
        monkeypatch.setattr(sys, "argv", [name, *arguments])
        return runpy.run_path(str(ROOT / "examples" / name))

    return example


@pytest.mark.parametrize("game", ["cage4", "cage2"])
def test_maskable_ppo_trains_and_scores(run, game):
    ended = run("maskable_ppo.py", "1", game)
    assert ended["model"].num_timesteps == 40 * 64
    assert -20_000 < ended["mean"] < 0
    buffer = ended["model"].rollout_buffer
    assert buffer.action_masks.all() == (game == "cage2")


def test_supersuit_pads_and_vectorises(run):
    ended = run("supersuit_ppo.py", "1")
    assert ended["model"].num_timesteps == 20 * 128
    assert ended["env"].reset().shape == (20, 210)


def test_supersuit_vectorises_our_own_padding_through_a_reset():
    import supersuit

    env = supersuit.pettingzoo_env_to_vec_env_v1(cage_audit.parallel_env(steps=9, pad_spaces=True))
    env = supersuit.concat_vec_envs_v1(env, 2)
    env.reset(seed=0)
    ends = [env.step(np.zeros(10, int))[3].all() for _ in range(16)]
    assert np.flatnonzero(ends).tolist() == [7, 15]


def test_stable_baselines_is_told_of_a_time_limit_and_the_last_observation():
    ours = cage_audit.vector_env(5, seed=4, steps=30, memory=True)
    theirs = cage_audit.sb3_env(5, steps=30, memory=True)
    theirs.seed(7)
    assert np.array_equal(theirs.reset(), ours.reset(seed=7)[0])
    score = 0
    for _ in range(29):
        last, rewards, *_ = ours.step([33] * 5)
        _, _, dones, infos = theirs.step(np.full(5, 33))
        score += rewards[0]
    assert dones.all() and all(info["TimeLimit.truncated"] for info in infos)
    assert np.array_equal([info["terminal_observation"] for info in infos], last)
    assert infos[0]["episode"]["r"] == score < 0


def test_the_page_on_environments_runs_from_top_to_bottom():
    page, names = (ROOT / "docs" / "environments.md").read_text(encoding="utf-8"), {}
    exec("\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)), names)
    assert names["score"] < 0 and names["rewards"].shape == (40,)


def test_the_tutorial_is_its_example_which_ends_in_a_table(run, released, tmp_path, monkeypatch):
    source = (ROOT / "examples/recurrent_study.py").read_text(encoding="utf-8")
    page = (ROOT / "docs/tutorial.md").read_text(encoding="utf-8")
    blocks = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    assert len(blocks) == 3 and all(block in source for block in blocks)
    assert len(source.splitlines()) < 80
    monkeypatch.chdir(tmp_path)
    ended = run("recurrent_study.py", "1", "2", "12")
    cards = [audit.card for audit in ended["audits"]]
    assert cards[0].artifact.features == ["aligned", "memory"] and cards[0].repeatable
    assert len({card.artifact.sha256 for card in cards}) == 3
    table = (tmp_path / "output/gru/table/methods.tex").read_text(encoding="utf-8")
    assert all(name in table for name in ("GRU", "KEEP", "H-MARL", "Warden"))


def test_the_graph_network_trains_and_is_evaluated_on_graphs(run):
    ended = run("graph_network.py", "2")
    assert ended["network"].FEATURES == {"graph": True, "memory": True}
    assert ended["idle"].mean < ended["trained"].mean < 0
