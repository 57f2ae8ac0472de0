"""Padding, the aligned numbering, memory and the true state, across the three environments."""

import copy
import pickle
from collections import Counter

import numpy as np
import pytest
from pettingzoo.test import parallel_api_test

from cage_audit import batch_env, parallel_env, vector_env
from cage_audit.games.cage4.engine.orders import RED_SLEEP

AGENTS = [f"blue_agent_{number}" for number in range(5)]


def named(labels, values):
    return dict(zip(labels, values.tolist(), strict=True))


@pytest.mark.parametrize("options", [{}, {"aligned": True, "memory": True}])
def test_the_three_environments_play_alike(options):
    options, script = options | {"steps": 80, "adversary": "wrecker"}, np.random.default_rng(0)
    vector, batch = vector_env(10, seed=4, **options), batch_env([4, 5], pad_spaces=True, **options)
    alone = parallel_env(5, pad_spaces=True, **options)
    for _ in range(2):
        first, infos = vector.reset()
        assert np.array_equal(first, batch.reset().reshape(10, -1))
        masks = [info["action_mask"] for info in alone.reset()[1].values()]
        assert np.array_equal(infos["action_mask"][5:], masks)
        for _ in range(79):
            actions, bits = script.integers(242, size=(2, 5)), script.integers(2, size=(2, 5, 8))
            vector.say(bits.reshape(10, 8))
            observations, rewards, _, truncated, infos = vector.step(actions.ravel())
            step = batch.step(actions, bits)
            sent = (dict(zip(AGENTS, each[1], strict=True)) for each in (actions, bits))
            seen, reward, ended, _, told = alone.step(*sent)
            assert step.observations in batch.observation_space
            assert np.array_equal(observations, step.observations.reshape(10, -1))
            assert np.array_equal(observations[5:], list(seen.values()))
            assert rewards[5] == step.rewards[1] == reward[AGENTS[0]]
            assert truncated[5] == step.done == ended[AGENTS[0]]
            assert np.array_equal(infos["free"], ~batch.busy.ravel())
            assert infos["free"][5:].tolist() == [info["free"] for info in told.values()]
        assert np.array_equal(vector.state()[1], alone.state())
        raw = str(alone.raw_observation(AGENTS[4]))
        assert str(vector.raw_observation(9)) == str(batch.raw_observation(4, 1)) == raw


def test_num_envs_is_a_multiple_of_five():
    with pytest.raises(ValueError, match="multiple of 5, one for each agent, not 8"):
        vector_env(8)


@pytest.mark.parametrize("options", [{}, {"box": True}, {"aligned": True, "memory": True}])
def test_padding_gives_every_agent_the_same_spaces(options):
    env = parallel_env(0, steps=30, pad_spaces=True, **options)
    for agent in AGENTS:
        assert env.observation_space(agent) == env.observation_space(AGENTS[4])
        assert env.action_space(agent) == env.action_space(AGENTS[4])
    parallel_api_test(env, num_cycles=40)


def test_a_padded_index_is_masked_and_sleeps():
    padded, plain = parallel_env(0, pad_spaces=True), parallel_env(0)
    mask, _ = padded.reset()[1][AGENTS[0]]["action_mask"], plain.reset()
    assert not mask[82:].any() and padded.action_labels(AGENTS[0])[82] == "[Padding] Sleep"
    for _ in range(50):
        longer, shorter = padded.step({AGENTS[0]: 200})[0], plain.step({})[0]
        assert longer[AGENTS[0]].tolist() == [*shorter[AGENTS[0]], *[0] * 118]


def test_an_aligned_index_means_the_same_to_every_agent():
    env = parallel_env(aligned=True, memory=True)

    def meanings(agent):
        zone = env.action_labels(agent)[2].split()[1].removesuffix("_server_host_0")
        actions = [label.rsplit(zone, 1) for label in env.action_labels(agent)]
        features = env.observation_labels(agent)[35:]  # after the phase, messages and own state
        return actions, [label.replace(zone, "own", 1) for label in features]

    actions, features = meanings(AGENTS[4])
    for agent in AGENTS[:4]:
        own_actions, own_features = meanings(agent)
        unused = ["[Padding] Sleep"]
        assert all(a == b or unused in (a, b) for a, b in zip(own_actions, actions, strict=False))
        assert own_features == features[: len(own_features)]


def test_aligning_only_renumbers():
    flat, aligned = (parallel_env(1, memory=True, aligned=each) for each in (False, True))
    flat.reset(), aligned.reset()
    script = np.random.default_rng(0)
    labels = {agent: (flat.action_labels(agent), aligned.action_labels(agent)) for agent in AGENTS}
    for _ in range(120):
        actions = {agent: script.integers(len(labels[agent][0])) for agent in AGENTS}
        same = {a: labels[a][1].index(labels[a][0][index]) for a, index in actions.items()}
        one, other = flat.step(actions)[0], aligned.step(same)[0]
        for agent in AGENTS:
            features = named(flat.observation_labels(agent), one[agent])
            assert features == named(aligned.observation_labels(agent), other[agent])


def test_memory_counts_alerts_until_a_restore_and_keeps_what_analyse_found():
    env, agent = parallel_env(3, memory=True), AGENTS[0]
    env.reset()

    def after(label):
        observation = env.step({agent: env.action_labels(agent).index(label)})[0][agent]
        return named(env.observation_labels(agent), observation)

    alerts = Counter()
    for _ in range(200):
        alerts.update(now := after("Sleep"))
    hosts = [label.split()[1] for label in now if label.startswith("present") and now[label]]
    for host in hosts:
        assert now[f"process_alerts {host}"] == min(alerts[f"process {host}"], 7)
        assert now[f"connection_alerts {host}"] == min(alerts[f"connection {host}"], 7)
    noisy = max(hosts, key=lambda each: now[f"process_alerts {each}"])
    *_, before, removed = [after(label) for label in (f"Remove {noisy}", "Sleep", "Sleep")]
    assert before[f"process_alerts {noisy}"] > 1
    assert removed[f"process_alerts {noisy}"] == removed[f"process {noisy}"]
    assert removed[f"unchecked_alerts {noisy}"] > 1
    truth = named(env.state_labels, env.state())
    held = [host for host in hosts if truth[f"access {host}"] == 2]
    host = max(held, key=lambda each: now[f"connection_alerts {each}"])
    assert [after(label)[f"files {host}"] for label in (f"Analyse {host}", "Sleep")] == [0, 2]
    steps = [after(label) for label in (f"Restore {host}", *["Sleep"] * 4)]
    assert [step["busy"] for step in steps] == [4, 3, 2, 1, 0]
    assert [step[f"files {host}"] for step in steps] == [2, 2, 2, 2, 0]
    assert steps[-1][f"connection_alerts {host}"] == steps[-1][f"connection {host}"]


def test_memory_knows_of_no_file_that_the_raw_observation_did_not_show():
    env, agent, levels = parallel_env(3, memory=True), AGENTS[0], set()
    env.reset()
    hosts = [name for name in env.raw_observation(agent) if "_host_" in name]
    for host in hosts * 12:
        env.step({agent: env.action_labels(agent).index(f"Analyse {host}")})
        features = named(env.observation_labels(agent), env.step({})[0][agent])
        files = {
            each["File Name"] for each in env.raw_observation(agent).get(host, {}).get("Files", ())
        }
        levels.add(level := 2 if any("escalate" in name for name in files) else int(bool(files)))
        assert features[f"files {host}"] == level
    assert levels == {0, 1, 2}


def test_a_busy_agent_may_only_sleep():
    env = vector_env(5, seed=0)
    _, infos = env.reset()
    actions = env.sleep_actions.copy()
    actions[0] = 33  # a Restore
    env.step(actions)
    assert np.flatnonzero(env.action_masks()[0]).tolist() == [49]
    assert np.array_equal(env.action_masks()[1:], infos["action_mask"][1:])


def test_the_state_holds_what_the_batch_tells():
    env = batch_env([0])
    env.reset()
    for _ in range(100):
        env.step([[49, 49, 49, 49, 145]])
    truth = named(env.state_labels, env.state()[0])
    assert [v for k, v in truth.items() if k.startswith("access")] == env.compromised[0].tolist()
    assert "".join(env.render().splitlines()[2:10]).count("R") == (env.compromised == 2).sum() > 0


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_plays_on_alone_and_alike(clone):
    env = parallel_env(0, memory=True)
    env.reset()
    for _ in range(50):
        env.step({AGENTS[0]: 0})
    futures = [[each.step({})[0][AGENTS[4]] for _ in range(99)] for each in (clone(env), env)]
    assert np.array_equal(*futures)


def test_copies_of_an_unseeded_environment_play_different_episodes():
    env = parallel_env()
    one, other = copy.deepcopy(env), copy.deepcopy(env)
    one.reset(), other.reset()
    assert not np.array_equal(one.state(), other.state())


def test_an_agent_s_alerts_are_described_in_any_numbering():
    env, described = parallel_env(0, aligned=True), 0
    env.reset()
    for _ in range(60):
        features = named(env.observation_labels(AGENTS[4]), env.step({})[0][AGENTS[4]])
        alerts = {k.split()[1] for k, v in features.items() if v and k.startswith(("proc", "conn"))}
        lines = env.describe(AGENTS[4]).splitlines()
        assert {line.split(":")[0] for line in lines if "suspicious" in line} == alerts
        described += len(alerts)
    assert described


def scores(**options):
    """Each environment's score for seed 0, with a Restore sent at every step."""
    alone, batch = parallel_env(0, **options), batch_env([0], **options)
    vector, actions = vector_env(5, seed=0, **options), [33, 49, 49, 49, 145]
    alone.reset(), batch.reset(), vector.reset()
    totals = np.zeros(3)
    while alone.agents:
        reward = alone.step({AGENTS[0]: 33})[1][AGENTS[0]]
        totals += reward, batch.step([actions]).rewards[0], vector.step(actions)[1][0]
    return totals.tolist()


def test_every_environment_takes_a_scenario_and_an_attacker_in_python():
    def asleep(view):
        return np.full(view.ready.shape, RED_SLEEP)

    scenario = {"steps": 41, "costs": {"restore": 0.25}}
    assert scores(scenario=scenario, adversary=asleep) == [-10] * 3
    assert scores(scenario="repaired", steps=41, adversary=asleep) == [-8] * 3


def test_every_environment_takes_an_adversary_file(tmp_path):
    (tmp_path / "red.yaml").write_text("version: 1\nbase: wrecker\n")
    from_file = scores(adversary=tmp_path / "red.yaml", steps=90)
    assert from_file == scores(adversary="wrecker", steps=90) != scores(steps=90)


def test_a_batch_s_points_are_whole_numbers_in_cyborg_s_scenario():
    env = batch_env([0], steps=9)
    env.reset()
    rewards = env.step([[33] * 5]).rewards
    assert rewards.dtype == env.charges.dtype == env.penalties.dtype == np.int64
