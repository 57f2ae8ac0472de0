"""Our side's work, as `worker.py` describes it. Most of it runs on release 0.2.0 too."""

import subprocess
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from os import environ
from pathlib import Path
from typing import Any

import moves

import cage_audit

Work = Callable[[], tuple[int, Any]]
EPISODES = 32
PPO_GAMES, PPO_FEATURES = 64, {"aligned": True, "memory": True}


def _batch(env: Any, actions: Any) -> Work:
    def once() -> tuple[int, Any]:
        env.reset()
        score = sum(env.step(each).rewards[0] for each in actions)
        return len(actions) * len(env), round(float(score), 6)

    return once


def cage4_batch(games: int, **options: int) -> Work:
    return _batch(cage_audit.batch_env(range(games), **options), moves.cage4(games))


def cage4_alone() -> Work:
    env = cage_audit.parallel_env(0)
    names = env.possible_agents
    actions = [dict(zip(names, each, strict=True)) for each in moves.cage4(1)[:, 0].tolist()]

    def once() -> tuple[int, Any]:
        env.reset()
        return len(actions), sum(env.step(each)[1][names[0]] for each in actions)

    return once


def cage2_batch(games: int, **options: str) -> Work:
    env = cage_audit.cage2_batch_env(range(games), **options)
    return _batch(env, moves.cage2(games, len(env.action_labels)))


def cage2_alone() -> Work:
    env = cage_audit.cage2_env()
    actions = moves.cage2(1, len(env.action_labels))[:, 0].tolist()

    def once() -> tuple[int, Any]:
        env.reset(seed=0)
        return len(actions), round(sum(env.step(each)[1] for each in actions), 6)

    return once


def episodes(defender: str) -> Work:
    """With loading the weights, and writing the trace."""
    from cage_audit import api

    def once() -> tuple[int, Any]:
        with tempfile.TemporaryDirectory() as folder:
            trace = Path(folder, "trace.parquet")
            played = api.evaluate(defender, episodes=EPISODES, trace=trace, workers=1)
        return EPISODES, played.scores[0]

    return once


def keep_update(start: str, seed: int) -> Work:
    from cage_audit.defenders.cage4.catalogue import TRAINING_ARMS
    from cage_audit.defenders.cage4.keep.training.recipe import KeepLearner
    from cage_audit.train.run import prepare_process
    from cage_audit.train.settings import TrainSettings
    from cage_audit.weights.finding import load_weights

    prepare_process()

    def once() -> tuple[int, Any]:
        learner = KeepLearner(TrainSettings(defender="keep", seed=seed, patches=TRAINING_ARMS["F"]))
        if start == "released":
            learner.load_weights(load_weights("keep").tensors)
        return 1, learner.update(0)["score"]

    return once


def ppo(threads: int = 1) -> Work:
    """Two layers of 64. An update plays an episode in every game, and learns from it.

    For threads the games come in two halves, as in `cage-audit train`.
    """
    from cage_audit.train.general import PPO
    from cage_audit.train.networks import Mlp
    from cage_audit.train.run import prepare_process

    prepare_process()
    parts = min(threads, 2)
    envs = [cage_audit.vector_env(5 * PPO_GAMES // parts, **PPO_FEATURES) for _ in range(parts)]
    network = Mlp(envs[0].single_observation_space.shape[0], int(envs[0].single_action_space.n))
    pool = ThreadPoolExecutor(threads, initializer=prepare_process) if threads > 1 else None
    learner, updates = PPO(envs, network), count()
    return lambda: (int(learner.update(next(updates), pool)["game_steps"]), None)


def maskable_ppo() -> Work:
    """Stable-Baselines3's, with our environment, network, minibatches and epochs."""
    from sb3_contrib import MaskablePPO

    from cage_audit.train.general import Recipe

    env, steps = cage_audit.sb3_env(5 * PPO_GAMES, seed=0, **PPO_FEATURES), moves.CAGE4_STEPS
    same: Any = {"batch_size": Recipe.minibatch, "n_epochs": Recipe.epochs}
    model = MaskablePPO("MlpPolicy", env, n_steps=steps, seed=0, device="cpu", **same)
    return lambda: (model.learn(steps * env.num_envs).num_timesteps // 5, None)


def first_step(game: str) -> Work:
    """From starting Python with nothing compiled."""
    code = {
        "cage4": "env = cage_audit.parallel_env(0); env.reset(); env.step({})",
        "cage2": "env = cage_audit.cage2_env(); env.reset(); env.step(0)",
    }[game]

    def once() -> tuple[int, Any]:
        with tempfile.TemporaryDirectory() as cache:
            command = [sys.executable, "-c", f"import cage_audit; {code}"]
            subprocess.run(command, env=environ | {"CAGE_AUDIT_CACHE": cache}, check=True)
        return 1, None

    return once
