import numpy as np
import pytest

import cage_audit
from cage_audit.audit.players import built_in_player
from cage_audit.core.arm import Arm
from cage_audit.core.errors import InputError
from cage_audit.play.attack import play_step
from cage_audit.play.evaluate import evaluate


def loss_to_random_red(env, seed=0):
    dice, (observations, infos) = np.random.default_rng(seed), env.reset(seed=seed)
    total, truncated = np.zeros(env.num_envs), [False]
    while not truncated[0]:
        assert observations in env.observation_space
        assert np.array_equal(infos["action_mask"], env.action_masks())
        actions = (infos["action_mask"] * (1 + dice.random(infos["action_mask"].shape))).argmax(1)
        observations, rewards, _, truncated, infos = env.step(actions)
        total += rewards
    return total


@pytest.mark.parametrize(
    ("game", "guard", "count", "options"),
    [
        ("cage4", "warden", 12, {}),
        ("cage4", "warden", 12, {"grouped": True}),
        ("cage2", "react-restore", 8, {}),
    ],
)
def test_red_earns_blues_loss_and_a_defender_lessens_it(game, guard, count, options):
    idle, guarded = (
        cage_audit.attack_env(count, name, game, **options) for name in ("sleep", guard)
    )
    loss = loss_to_random_red(guarded)
    assert loss_to_random_red(idle).mean() > loss.mean() > 0
    assert np.array_equal(loss_to_random_red(guarded), loss)


def test_a_users_function_defends():
    mine, built_in = (cage_audit.attack_env(4, each, "cage2") for each in (lambda *_: 0, "sleep"))
    assert np.array_equal(loss_to_random_red(mine), loss_to_random_red(built_in))


@pytest.mark.parametrize("objective", ["official", "executed"])
def test_each_objective_adds_up_to_the_traces_score(objective):
    arm = Arm(defender="r4tn", adversary="hammer", episodes=3, steps=200)
    simulator = arm.rules.simulator(arm.seeds, arm.settings)
    simulator.reset()
    defender, scores = built_in_player(arm).seat(simulator), evaluate(arm)
    totals = sum(play_step(simulator, defender, objective).copy() for _ in range(199))
    assert totals.tolist() == getattr(scores, objective) and scores.official != scores.executed


def test_an_action_that_is_not_open_is_sleep():
    env = cage_audit.attack_env(1, "sleep", "cage2")
    env.reset(seed=0)
    env.step([env.action_labels().index("impact Op_Server0")])
    assert env.simulator.worlds["red"]["verb"] == 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"num_envs": 5}, "multiple of 6"),
        ({"objective": "real"}, "official or executed"),
        ({"adversary": "stock"}, "option 'adversary'"),
    ],
)
def test_a_bad_argument_is_named(arguments, message):
    with pytest.raises(InputError, match=message):
        cage_audit.attack_env(**{"num_envs": 6, "defender": "sleep"} | arguments)


def test_stable_baselines_trains_on_it():
    maskable = pytest.importorskip("sb3_contrib").MaskablePPO
    env = cage_audit.sb3_env(4, "cage2", defender="sleep", steps=16)
    model = maskable("MlpPolicy", env, n_steps=32, n_epochs=1, seed=0).learn(128)
    assert [episode["l"] for episode in model.ep_info_buffer] == [16] * 8
