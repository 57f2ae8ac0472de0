"""What every environment promises: its arrays are the caller's, and its dice can be changed."""

import copy
import subprocess
import sys

import gymnasium
import numpy as np
import pytest

import cage_audit


def vector(game, **options):
    env = cage_audit.vector_env(5, game, 0, memory=True, **options)
    return env, lambda env: env.step(env.sleep_actions)


def kinds():
    """Each environment, and how to have it sleep for a step."""
    return {
        "parallel": (cage_audit.parallel_env(0), lambda env: env.step({})),
        "single": (cage_audit.cage2_env("meander"), lambda env: env.step(0)),
        "batch4": (cage_audit.batch_env([0]), lambda env: env.step([[49] * 4 + [145]])),
        "batch2": (cage_audit.cage2_batch_env([0], "meander"), lambda env: env.step([0])),
        "vector4": vector("cage4"),
        "vector2": vector("cage2", adversary="meander"),
    }


@pytest.fixture(params=["parallel", "single", "batch4", "batch2", "vector4", "vector2"])
def begun(request):
    env, sleep = kinds()[request.param]
    first = env.reset(seed=0) if request.param == "single" else env.reset()
    return env, sleep, first


def arrays_in(value):
    if isinstance(value, np.ndarray):
        yield value
    elif isinstance(value, dict | tuple):
        for each in value.values() if isinstance(value, dict) else value:
            yield from arrays_in(each)


def future(env, sleep):
    return b"".join(
        each.tobytes() for _ in range(40) for each in arrays_in((sleep(env), env.state()))
    )


def test_no_array_that_it_hands_out_is_its_own(begun):
    env, sleep, first = begun
    twin, played = copy.deepcopy(env), first
    for _ in range(20):
        names = ("action_masks", "sleep_actions", "state", "own_rewards", "truth", "compromised")
        members = [getattr(env, name, None) for name in names]
        for array in arrays_in((played, *(m() if callable(m) else m for m in members))):
            array[...] = 1
        played, untouched = sleep(env), sleep(twin)
        assert all(map(np.array_equal, arrays_in(played), arrays_in(untouched)))
    if hasattr(env, "sleep_actions"):
        assert np.array_equal(env.action_masks(), twin.action_masks())


@pytest.mark.parametrize(
    "change",
    [
        lambda env, n: env.reseed(n),
        lambda env, n: setattr(env, "np_random", np.random.default_rng(n)),
    ],
    ids=["reseed", "np_random"],
)
def test_a_copy_with_new_dice_keeps_its_state_and_has_another_future(begun, change):
    env, sleep, _ = begun
    for _ in range(5):
        sleep(env)
    twins = [copy.deepcopy(env) for _ in range(4)]
    for twin, seed in zip(twins, (10, 10, 20, 30), strict=True):
        change(twin, seed)
        assert np.array_equal(twin.state(), env.state())
    futures = [future(each, sleep) for each in (*twins, env)]
    assert futures[0] == futures[1] and len(set(futures)) == 4


def test_an_edit_to_its_scenario_reaches_no_other_environment():
    cage_audit.parallel_env(0).scenario.rates["phishing"] = 0.5
    assert cage_audit.parallel_env(0).scenario.rates["phishing"] == 0.01


def test_the_last_steps_own_rewards_outlast_a_reset_in_that_step():
    envs = [vector("cage4", steps=202, autoreset=mode)[0] for mode in ("same-step", "next-step")]
    for env in envs:
        env.reset()
        for _ in range(201):
            env.step(np.full(5, 33))
    assert envs[0].own_rewards().any()
    assert np.array_equal(envs[0].own_rewards(), envs[1].own_rewards())


@pytest.mark.slow
def test_stable_baselines_stores_normalised_observations_whole():
    from stable_baselines3 import PPO
    from stable_baselines3.common.vec_env import VecNormalize

    env = VecNormalize(cage_audit.sb3_env(2, "cage2", seed=0))
    model = PPO("MlpPolicy", env, n_steps=32, n_epochs=1).learn(64)
    assert (model.rollout_buffer.observations % 1).any()


def test_the_gymnasium_ids_make_our_environments():
    made, ours = gymnasium.make("cage_audit/Cage2-v0", steps=30), cage_audit.cage2_env(steps=30)
    made.reset(seed=3), ours.reset(seed=3)
    assert [made.step(0)[1:4] for _ in range(30)] == [ours.step(0)[1:4] for _ in range(30)]
    for game in ("cage2", "cage4"):
        many = gymnasium.make_vec(f"cage_audit/{game.title()}-v0", 10, memory=True)
        ours = cage_audit.vector_env(10, game, memory=True)
        assert np.array_equal(many.reset(seed=1)[0], ours.reset(seed=1)[0])
    with pytest.raises(ValueError, match="make_vec"):
        gymnasium.make("cage_audit/Cage4-v0")


@pytest.mark.parametrize("imports", ["cage_audit, gymnasium", "gymnasium, cage_audit"])
def test_the_ids_are_registered_in_either_order(imports):
    check = f"import {imports}; gymnasium.spec('cage_audit/Cage4-v0')"
    subprocess.run([sys.executable, "-W", "error", "-c", check], check=True)
