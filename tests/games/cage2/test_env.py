import copy

import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from cage_audit import cage2_batch_env, cage2_env
from cage_audit.core.errors import InputError


def test_it_passes_gymnasiums_checker():
    check_env(cage2_env(render_mode="ansi"), skip_render_check=True)


def test_a_batch_plays_as_single_environments_do_over_two_episodes():
    seeds, actions = [3, 2**65], np.random.default_rng(0).integers(145, size=(30, 2))
    batch, singles = (
        cage2_batch_env(seeds, "meander", 30),
        [cage2_env("meander", 30) for _ in seeds],
    )
    for given in (seeds, [None, None]):
        batch.reset()
        for env, seed in zip(singles, given, strict=True):
            env.reset(seed=seed)
        for step, each in enumerate(actions):
            observations, rewards, done = batch.step(each)
            for index, env in enumerate(singles):
                observation, reward, terminated, truncated, _ = env.step(each[index])
                assert (observation == observations[index]).all() and reward == rewards[index]
                assert (env.truth.access == batch.truth.access[index]).all()
                assert not terminated and truncated == done == (step == 29)


def test_a_copy_plays_on_alone():
    env = cage2_env()
    env.reset(seed=1)
    twin = copy.deepcopy(env)
    rewards = [env.step(0)[1] for _ in range(20)]
    assert [twin.step(0)[1] for _ in range(20)] == rewards


def test_observations_and_actions_have_words():
    env = cage2_env()
    env.reset(seed=0)
    assert env.describe().startswith("No activity")
    env.step(0), env.step(0)
    assert env.describe() == f"User{env.truth.red_target - 8}: activity scan, compromised no"
    assert env.action_labels[51] == "DecoyFemitter User2"
    assert env.action_labels[139] == "Restore Op_Server0"


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"revision": "2.1"}, "latest, leaderboard"),
        ({"adversary": "stock"}, "b-line, meander, sleep"),
        ({"adversary": "b-line-then-"}, "Unknown adversary 'b-line-then-'"),
        ({"steps": 0}, "from 1 to 2000"),
        ({"steps": 30.5}, "whole number"),
        ({"scenario": {"detection": 1}}, "detection_rate"),
        ({"scenario": {"detection_rate": 95}}, "from 0 to 1"),
        ({"scenario": {"restore_cost": float("nan")}}, "restore_cost"),
        ({"scenario": {"access_costs": {"User9": 1}}}, "no host 'User9'"),
        ({"scenario": {"fixed": "stale-ports"}}, "list of faults"),
    ],
)
def test_bad_settings_are_named(settings, message):
    with pytest.raises(InputError, match=message):
        cage2_env(**settings)


@pytest.mark.parametrize("action", [-1, 145, 1.5, "Sleep", 2**70])
def test_a_bad_action_is_refused_and_plays_nothing(action):
    env = cage2_env(steps=1)
    env.reset(seed=0)
    with pytest.raises(InputError, match="from 0 to 144"):
        env.step(action)
    assert env.step(0)[3]
    with pytest.raises(RuntimeError, match="reset"):
        env.step(0)


@pytest.mark.slow
def test_stable_baselines_ppo_learns_with_no_glue():
    ppo = pytest.importorskip("stable_baselines3").PPO

    def mean_score(model):
        env = cage2_batch_env(range(200), steps=30)
        observations, total = env.reset(), 0.0
        for _ in range(30):
            observations, rewards, _ = env.step(model.predict(observations)[0])
            total += rewards.mean()
        return total

    model = ppo("MlpPolicy", cage2_env(steps=30), n_steps=512, learning_rate=3e-3, seed=0)
    before = mean_score(model)
    assert mean_score(model.learn(12_000)) > before / 2
