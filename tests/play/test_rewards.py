"""One's own reward is paid in every environment, beside the official one."""

import numpy as np
import pytest

import cage_audit
from cage_audit.core.errors import InputError


def footholds_lost(step):
    return ((step.before["access"] > 0) * 1 - (step.after["access"] > 0)) @ step.defends


def team_total(step):
    return footholds_lost(step).sum(1) + step.official / 2


@pytest.mark.parametrize("game", ["cage4", "cage2"])
def test_a_vector_pays_each_agent_and_keeps_the_official_reward(game):
    options = {"seed": 1, "steps": 90, "autoreset": "same-step"}
    env, plain = (
        cage_audit.vector_env(5, game, reward=r, **options) for r in (footholds_lost, None)
    )
    hosts = [label[7:] for label in env.state_labels if label.startswith("access")]
    owns = np.array([[f"Restore {h}" in env.action_labels(a) for h in hosts] for a in range(5)])

    def held():
        return (
            (plain.state()[:, [env.state_labels.index(f"access {h}") for h in hosts]] > 0) & owns
        ).sum(1)

    env.reset(), plain.reset()
    paid, is_over = [], [False]
    while not is_over[0]:
        before = held()
        _, rewards, _, is_over, infos = env.step(env.sleep_actions)
        assert np.array_equal(infos["official_reward"], plain.step(env.sleep_actions)[1])
        assert is_over[0] or np.array_equal(rewards, before - held())
        paid.append(rewards)
    assert np.min(paid) < 0 and np.max(paid[-1]) <= 0  # the reset is no gain


def test_every_environment_pays_it():
    def by_vector(game, agents, sleep):
        env = cage_audit.vector_env(agents, game, 3, steps=90, reward=team_total)
        env.reset()
        steps = [env.step(sleep) for _ in range(80)]
        return [(step[1][0], step[4]["official_reward"][0]) for step in steps]

    sleep = [49] * 4 + [145]
    one = cage_audit.parallel_env(3, steps=90, reward=team_total)
    batch = cage_audit.batch_env([3], steps=90, reward=team_total)
    one.reset(), batch.reset()
    for expected in by_vector("cage4", 5, sleep):
        _, rewards, _, _, infos = one.step({})
        assert (rewards["blue_agent_2"], infos["blue_agent_2"]["official_reward"]) == expected
        assert (batch.step([sleep]).rewards[0], batch.official_rewards[0]) == expected

    one, batch = (
        cage_audit.cage2_env(reward=team_total),
        cage_audit.cage2_batch_env([3], reward=team_total),
    )
    one.reset(seed=3), batch.reset()
    for expected in by_vector("cage2", 1, [0]):
        _, reward, _, _, info = one.step(0)
        assert (reward, info["official_reward"]) == expected
        assert (batch.step([0]).rewards[0], batch.official_rewards[0]) == expected


@pytest.mark.parametrize(
    ("reward", "said"),
    [
        (lambda step: 1.0, r"shape \(\). Return \(2,\)"),
        (lambda step: step.official * np.nan, "finite"),
        (lambda step: step.after["acess"], "Did you mean 'access'"),
        ("mine.py", "must be a function"),
    ],
)
def test_a_bad_reward_is_named(reward, said):
    with pytest.raises(InputError, match=said):
        env = cage_audit.vector_env(2, "cage2", reward=reward)
        env.reset(), env.step([0, 0])
