"""Threads share a batch, and change nothing."""

import copy
import pickle

import numpy as np
import pytest

import cage_audit
from cage_audit.core.errors import InputError
from cage_audit.jit.threads import share


@pytest.fixture(autouse=True)
def many_cores(monkeypatch):
    monkeypatch.setattr("cage_audit.games.simulator.usable_cores", lambda: 64)


def played(env, steps):
    env.action_space.seed(0)
    seen = [env.reset()[0].tobytes()]
    for _ in range(steps):
        observations, rewards, _, _, infos = env.step(env.action_space.sample())
        seen += observations.tobytes(), rewards.tobytes(), infos["free"].tobytes()
    return seen


@pytest.mark.parametrize(
    ("game", "envs", "options"),
    [("cage4", 5 * 50, {"memory": True, "aligned": True}), ("cage2", 1000, {"memory": True})],
)
def test_no_result_depends_on_the_threads(game, envs, options):
    one, three = (
        cage_audit.vector_env(envs, game, 0, steps=30, threads=threads, **options)
        for threads in (1, 3)
    )
    assert three.batch.simulator.threads == 3
    assert played(one, 40) == played(three, 40)


def test_a_copy_keeps_its_threads():
    env = cage_audit.cage2_batch_env(range(512), threads=2)
    env.reset()
    actions = np.arange(512) % 145
    copies = copy.deepcopy(env), pickle.loads(pickle.dumps(env))
    seen = env.step(actions).observations
    for other in copies:
        assert other.simulator.threads == 2
        assert (other.step(actions).observations == seen).all()


def test_a_bad_action_in_one_part_steps_no_other():
    env = cage_audit.cage2_batch_env(range(512), threads=2)
    env.reset()
    before = env.simulator.worlds.tobytes()
    with pytest.raises(InputError, match="Action 145 is out of range"):
        env.step(np.r_[np.zeros(511, int), 145])
    assert env.simulator.worlds.tobytes() == before


def test_an_error_in_a_thread_reaches_the_caller():
    def inverse(part):
        return 1 / int(part[0])

    with pytest.raises(ZeroDivisionError):
        share(2, inverse, np.array([1, 0]))
    assert share(2, inverse, np.array([1, 2])) == [1, 0.5]


@pytest.mark.parametrize("threads", [0, -1, 1.5, "2", True])
def test_threads_are_a_whole_number(threads):
    with pytest.raises(InputError, match="threads must be a whole number"):
        cage_audit.cage2_batch_env([0], threads=threads)
