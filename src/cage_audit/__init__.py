"""Fast, exact CAGE 2 and CAGE 4, and an audit of what their scores measure."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from cage_audit.core.gymnasium_ids import register_on_import

if TYPE_CHECKING:
    from stable_baselines3.common.vec_env import VecEnv

    from cage_audit.games.cage2.network import NetworkLike
    from cage_audit.games.cage2.scenario import ScenarioLike
    from cage_audit.games.cage4.adversary_files import AnyAdversary
    from cage_audit.games.cage4.engine.orders import RedPolicy
    from cage_audit.games.cage4.scenario import AnyScenario
    from cage_audit.play.attack import AttackEnv
    from cage_audit.play.cage2 import Cage2Batch, Cage2Env
    from cage_audit.play.cage4 import Cage4Batch, Cage4Env
    from cage_audit.play.rewards import Reward
    from cage_audit.play.seated import EnvDefender
    from cage_audit.play.vector import VectorGame

__all__ = [
    "attack_env",
    "batch_env",
    "cage2_batch_env",
    "cage2_env",
    "defender",
    "parallel_env",
    "sb3_env",
    "vector_env",
]
__version__ = "0.3.0"

register_on_import()

# The environments are imported on use, so that reading a trace or a config never loads them.


def parallel_env(
    seed: int | None = None,
    adversary: AnyAdversary | RedPolicy = "stock",
    steps: int | None = None,
    *,
    scenario: AnyScenario = None,
    pad_spaces: bool = False,
    aligned: bool = False,
    memory: bool = False,
    box: bool = False,
    render_mode: str | None = None,
    reward: Reward | None = None,
) -> Cage4Env:
    """CAGE 4 for PettingZoo. It repeats CybORG's episodes for `seed`.

    `adversary` is a name, a YAML file or a function, and `scenario` a name, a YAML file or a dict.
    `steps` replaces the scenario's length, which is 500 by default.

    `pad_spaces` gives every agent the same spaces. `aligned` makes an index mean the same to every
    agent. `memory` adds what an agent can remember. `box` observes a `Box`, as `memory` does too.
    `reward` is a function of a step's true states, which is paid in place of the game's.
    """
    from cage_audit.core.game import GameSettings
    from cage_audit.play.cage4 import Cage4Env

    features = {"pad_spaces": pad_spaces, "aligned": aligned, "memory": memory}
    env = Cage4Env(seed, GameSettings(adversary, steps, scenario), features, box, render_mode)
    env.batch.pay_by(reward)
    return env


def batch_env(
    seeds: Iterable[int | None],
    adversary: AnyAdversary | RedPolicy = "stock",
    steps: int | None = None,
    *,
    scenario: AnyScenario = None,
    pad_spaces: bool = False,
    aligned: bool = False,
    memory: bool = False,
    reward: Reward | None = None,
    threads: int = 1,
) -> Cage4Batch:
    """One game of CAGE 4 for each seed, stepped together. The options are `parallel_env`'s.

    Up to `threads` share the games, which changes no result.
    """
    from cage_audit.core.game import GameSettings
    from cage_audit.play.cage4 import Cage4Batch

    features = {"pad_spaces": pad_spaces, "aligned": aligned, "memory": memory}
    env = Cage4Batch(seeds, GameSettings(adversary, steps, scenario), features)
    env.simulator.use_threads(threads)
    env.batch.pay_by(reward)
    return env


def vector_env(
    num_envs: int, game: str = "cage4", seed: int | None = None, **options: Any
) -> VectorGame:
    """A Gymnasium `VectorEnv` that resets itself. Each agent of each game is one environment.

    Both games take `adversary`, `steps`, `scenario`, `memory`, `graph`, `reward`, `threads`,
    `autoreset` and `render_mode`. CAGE 4 also takes `aligned`, and CAGE 2 `revision` and `network`.
    """
    from cage_audit.play.vector import vector_of

    return vector_of(game, num_envs, seed, options)


def attack_env(
    num_envs: int, defender: Any, game: str = "cage4", seed: int | None = None, **options: Any
) -> AttackEnv:
    """A Gymnasium `VectorEnv` in which the learner is red. Each red agent is one environment.

    `defender` and its options are as in `cage_audit.defender`. `objective` is official or executed.
    The game's options are `vector_env`'s, and CAGE 4 also takes `grouped`.
    """
    from cage_audit.audit.players import attack_env_of

    return attack_env_of(game, num_envs, defender, seed, options)


def sb3_env(num_envs: int, game: str = "cage4", seed: int | None = None, **options: Any) -> VecEnv:
    """`vector_env` for Stable-Baselines3, with the action masks that MaskablePPO asks for.

    With a `defender`, it is `attack_env`.
    """
    from stable_baselines3.common.vec_env import VecMonitor

    from cage_audit.play.sb3 import Sb3Games

    build: Any = attack_env if "defender" in options else vector_env
    games = build(num_envs, game=game, seed=seed, autoreset="same-step", **options)
    return VecMonitor(Sb3Games(games))


def defender(name: Any, env: Any, **options: Any) -> EnvDefender:
    """A defender for your own loop: `env.step(defender.act())`. It follows `env`'s resets.

    `name` is a built-in defender's, which may take `weights`, `patches` and `sampler`. A policy
    file, a function or a network will do too.
    """
    from cage_audit.audit.players import defender_in

    return defender_in(env, name, options)


def cage2_env(
    adversary: str = "b-line",
    steps: int = 100,
    revision: str = "latest",
    scenario: ScenarioLike = None,
    render_mode: str | None = None,
    network: NetworkLike = None,
    reward: Reward | None = None,
) -> Cage2Env:
    """CAGE 2 for Gymnasium. `reset(seed=s)` repeats CybORG's episode after `random.seed(s)`."""
    from cage_audit.core.game import GameSettings
    from cage_audit.play.cage2 import Cage2Env

    env = Cage2Env(GameSettings(adversary, steps, scenario, revision, network), render_mode)
    env.batch.pay_by(reward)
    return env


def cage2_batch_env(
    seeds: Iterable[int | None],
    adversary: str = "b-line",
    steps: int = 100,
    revision: str = "latest",
    scenario: ScenarioLike = None,
    network: NetworkLike = None,
    reward: Reward | None = None,
    threads: int = 1,
) -> Cage2Batch:
    """One CAGE 2 environment for each seed, stepped together."""
    from cage_audit.core.game import GameSettings
    from cage_audit.play.cage2 import Cage2Batch

    env = Cage2Batch(seeds, GameSettings(adversary, steps, scenario, revision, network))
    env.simulator.use_threads(threads)
    env.batch.pay_by(reward)
    return env
