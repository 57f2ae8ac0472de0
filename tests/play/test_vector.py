"""What `vector_env` promises in every game."""

import copy
import pickle

import numpy as np
import pytest
from gymnasium.wrappers.vector import DictInfoToList, RecordEpisodeStatistics

from cage_audit import vector_env

pytestmark = pytest.mark.parametrize("game", ["cage4", "cage2"])


def play(env, steps, seed=0):
    script = np.random.default_rng(seed)
    return [
        env.step(script.integers(env.single_action_space.n, size=env.num_envs))
        for _ in range(steps)
    ]


def seen(steps):
    return [(step[0].tolist(), step[1].tolist(), step[4]["free"].tolist()) for step in steps]


@pytest.mark.parametrize("memory", [False, True])
def test_spaces_and_labels_fit_what_is_returned(game, memory):
    env = vector_env(10, game, 0, steps=120, memory=memory)
    env.reset()
    for observations, *_ in play(env, 100):
        assert observations in env.observation_space
    assert all(state in env.state_space for state in env.state())
    assert env.state_space.shape == (len(env.state_labels),)
    for each in range(10):
        assert len(env.observation_labels(each)) == observations.shape[1]
        assert len(env.action_labels(each)) == env.single_action_space.n
        assert env.action_labels(each)[env.sleep_actions[each]] == "Sleep"


def test_an_episode_is_truncated_and_the_next_step_resets(game):
    env, by_hand = (vector_env(10, game, 3, steps=30, memory=True) for _ in range(2))
    env.reset(), by_hand.reset()
    length = {"cage4": 29, "cage2": 30}[game]
    steps = play(env, length + 1)
    assert [step[3].tolist() for step in steps] == [
        [n == length - 1] * 10 for n in range(length + 1)
    ]
    assert not any(step[2].any() for step in steps)
    play(by_hand, length)
    first, infos = by_hand.reset()
    assert np.array_equal(steps[-1][0], first) and not steps[-1][1].any()
    assert np.array_equal(steps[-1][4]["action_mask"], infos["action_mask"])


def test_the_same_step_can_reset_instead(game):
    later, same = (
        vector_env(5, game, 3, steps=30, autoreset=a) for a in ("next-step", "same-step")
    )
    later.reset(), same.reset()
    length = {"cage4": 29, "cage2": 30}[game]
    *_, last, first = play(later, length + 1)
    observations, rewards, _, truncated, infos = play(same, length)[-1]
    assert truncated.all() and np.array_equal(rewards, last[1])
    assert np.array_equal(observations, first[0]) and np.array_equal(infos["final_obs"], last[0])


def test_gymnasium_s_wrappers_count_its_episodes(game):
    env = DictInfoToList(RecordEpisodeStatistics(vector_env(5, game, 0, steps=30)))
    env.reset()
    steps = play(env, {"cage4": 29, "cage2": 30}[game])
    assert steps[-1][4][2]["episode"]["r"] == pytest.approx(sum(step[1][2] for step in steps))


def test_steps_that_are_kept_are_never_overwritten(game):
    keeping, copying = (vector_env(5, game, 1, memory=True) for _ in range(2))
    keeping.reset(), copying.reset()
    views = [play(keeping, 1, seed)[0][0][1:] for seed in range(20)]
    copies = [play(copying, 1, seed)[0][0][1:].copy() for seed in range(20)]
    assert np.array_equal(views, copies)


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_plays_on_alone_and_alike(game, clone):
    env = vector_env(10, game, 2, steps=60, memory=True)
    env.reset()
    play(env, 40)
    other = clone(env)
    assert seen(play(other, 40)) == seen(play(env, 40))


def test_render_tells_the_truth_of_each_game(game):
    env = vector_env(10, game, 0, render_mode="ansi")
    env.reset()
    texts = env.render()
    assert len(texts) == 10 // env.agents
    assert {"cage4": "contractor_network_subnet", "cage2": "User0: root"}[game] in texts[0]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"num_envs": 0}, "num_envs must be a positive whole"),
        ({"seed": -1}, "0 or more, not -1"),
        ({"autoreset": "never"}, "next-step or same-step"),
        ({"render_mode": "human"}, "cage-audit view"),
        ({"game": "cage2", "aligned": True}, "CAGE 2 option 'aligned' is unknown.*revision"),
        ({"pad_spaces": True}, "option 'pad_spaces' is unknown.*memory"),
        ({"game": "cage3"}, "cage4, cage2"),
    ],
)
def test_bad_settings_are_named(game, options, message):
    with pytest.raises(ValueError, match=message):
        vector_env(**{"num_envs": 5, "game": game} | options)


@pytest.mark.parametrize(
    ("actions", "message"),
    [([0] * 4, r"shape \(5,\)"), ([0.0] * 5, "whole numbers"), ([0, 0, 999, 0, 0], "999 is")],
)
def test_a_bad_step_is_refused_and_changes_nothing(game, actions, message):
    env, untouched = (vector_env(5, game, 0, memory=True) for _ in range(2))
    with pytest.raises(RuntimeError, match="reset"):
        env.step(env.sleep_actions)
    env.reset(), untouched.reset()
    with pytest.raises(ValueError, match=message):
        env.step(actions)
    assert seen(play(env, 20)) == seen(play(untouched, 20))
