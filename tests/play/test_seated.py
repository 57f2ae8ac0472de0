"""A defender in a user's own loop scores what it does under `evaluate`."""

import numpy as np
import pytest

import cage_audit
from cage_audit import api
from cage_audit.core.errors import InputError

STEPS = 60
SETTINGS = {"cage4": {}, "cage2": {"adversary": "meander"}, "corridor": {}}


def scores_in(env, act):
    totals, is_over = 0, [False]
    while not is_over[0]:
        _, rewards, _, is_over, _ = env.step(act())
        totals += rewards[:: env.agents]
    return totals.tolist()


def three_games(game, **options):
    count = 15 if game == "cage4" else 3
    return cage_audit.vector_env(count, game, 4, steps=STEPS, **SETTINGS[game] | options)


def evaluated(defender, game="cage4", **options):
    options = {"first_seed": 4, "episodes": 3, "steps": STEPS} | SETTINGS[game] | options
    return pytest.approx(api.evaluate(defender, game=game, **options).scores)


@pytest.mark.parametrize(
    ("game", "name", "features"),
    [
        ("cage4", "warden", {}),
        ("cage4", "warden", {"aligned": True, "memory": True}),
        ("cage4", "random", {"aligned": True}),
        ("cage2", "warden", {"memory": True}),
        ("corridor", "random", {}),
    ],
)
def test_a_built_in_defender_scores_as_under_evaluate(game, name, features):
    env = three_games(game, **features)
    defender = cage_audit.defender(name, env)
    env.reset()
    assert scores_in(env, defender.act) == evaluated(name, game)


@pytest.mark.parametrize("autoreset", ["next-step", "same-step"])
def test_it_follows_resets(autoreset):
    env, fresh = three_games("cage4", autoreset=autoreset), three_games("cage4")
    warden = cage_audit.defender("warden", env)
    for each, defender in ((env, warden), (fresh, cage_audit.defender("warden", fresh))):
        each.reset()
        scores_in(each, defender.act)
    fresh.reset()
    assert scores_in(env, warden.act) == scores_in(fresh, cage_audit.defender("warden", fresh).act)


def test_it_answers_in_each_environments_own_form():
    env = cage_audit.parallel_env(4, steps=STEPS, aligned=True)
    warden, score = cage_audit.defender("warden", env), 0
    env.reset()
    while env.agents:
        score += env.step(warden.act())[1]["blue_agent_0"]
    assert [score] == evaluated("warden", episodes=1)

    env = cage_audit.cage2_env("meander", STEPS)
    warden = cage_audit.defender("warden", env)
    env.reset(seed=4)
    assert [sum(env.step(warden.act())[1] for _ in range(STEPS))] == evaluated(
        "warden", "cage2", episodes=1
    )

    env = cage_audit.batch_env(range(4, 7), steps=STEPS)
    warden = cage_audit.defender("warden", env)
    env.reset()
    totals = sum(env.step(warden.act()).rewards for _ in range(STEPS - 1))
    assert totals.tolist() == evaluated("warden")


def test_asking_twice_is_harmless_and_a_missed_step_is_refused():
    env = three_games("cage4")
    warden = cage_audit.defender("warden", env)
    env.reset()
    assert np.array_equal(warden.act(), warden.act())
    env.step(env.sleep_actions), env.step(env.sleep_actions)
    with pytest.raises(InputError, match="not asked at step 1"):
        warden.act()


def test_each_game_has_its_own_copy_of_a_policy_file(tmp_path):
    (tmp_path / "tally.py").write_text("calls = []")
    (policy := tmp_path / "mine.py").write_text(
        "from tally import calls\n"
        "FEATURES = {'memory': True}\n"
        "def act(agent, observation, info):\n"
        "    calls.append(agent)\n"
        "    return (len(calls) + int(observation.sum() + 99 * info['random'])) % 145\n"
    )
    env = three_games("cage2")
    defender = cage_audit.defender(policy, env)
    env.reset()
    assert scores_in(env, defender.act) == evaluated(policy, "cage2")


def test_a_defender_that_does_not_fit_the_environment_is_refused():
    with pytest.raises(InputError, match="only the stock network"):
        cage_audit.defender("warden", cage_audit.cage2_env(network="Scenario1b"))
