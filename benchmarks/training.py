"""Our PPO beside Stable-Baselines3's MaskablePPO on CAGE 4, end to end, on one core.

Both get the same environment. Each row times whole updates, with their episodes. Run it as
`python benchmarks/training.py`, with sb3-contrib installed.
"""

import time
from collections.abc import Callable

from sb3_contrib import MaskablePPO

import cage_audit
from cage_audit.defenders.cage4.learner import ZoneLearner
from cage_audit.train.general import PPO, Recipe
from cage_audit.train.networks import Mlp
from cage_audit.train.run import prepare_process
from cage_audit.train.settings import TrainSettings

AGENTS, GAMES, STEPS = 5, 64, 499
OPTIONS = {"aligned": True, "memory": True}


def ours(by_zone: bool) -> Callable[[], int]:
    """By zone, it is what `cage-audit train` runs."""
    env = cage_audit.vector_env(GAMES * AGENTS, **OPTIONS)
    plain = Mlp(env.single_observation_space.shape[0], int(env.single_action_space.n))
    settings = TrainSettings(defender="ppo", seed=0)
    learner = ZoneLearner(settings) if by_zone else PPO([env], plain)
    learner.update(0)  # loads the compiled code
    return lambda: sum(int(learner.update(number)["game_steps"]) for number in range(1, 6))


def theirs(games: int, **settings: int) -> Callable[[], int]:
    env = cage_audit.sb3_env(games * AGENTS, seed=0, **OPTIONS)
    model = MaskablePPO("MlpPolicy", env, n_steps=STEPS, seed=0, device="cpu", **settings)
    return lambda: model.learn(STEPS * games * AGENTS).num_timesteps // AGENTS


def main() -> None:
    prepare_process()
    same = {"batch_size": Recipe.minibatch, "n_epochs": Recipe.epochs}
    for name, prepare in {
        "Ours, 64 x 64": lambda: ours(by_zone=False),
        "Ours, the zone network": lambda: ours(by_zone=True),
        "MaskablePPO, 64 x 64, our minibatches and epochs": lambda: theirs(GAMES, **same),
        "MaskablePPO, 64 x 64, its own, in 4 games": lambda: theirs(4),
    }.items():
        update = prepare()
        began = time.process_time()
        steps = update()
        print(f"{name:52}{steps / (time.process_time() - began):8,.0f} game steps a second")


if __name__ == "__main__":
    main()
