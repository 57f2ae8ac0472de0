"""A user's own reward, as a function of what truly happened in a step."""

import hashlib
import runpy
import sys
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cage_audit.core.errors import InputError
from cage_audit.core.meaning import meaning_of
from cage_audit.core.settings_files import unknown
from cage_audit.core.user_files import is_library
from cage_audit.games.simulator import Simulator

OFFICIAL = "official_reward"  # in the infos of an environment that pays another


class Truth:
    """The true state of each game. `truth["access"]` is [game, host], and a whole label [game]."""

    def __init__(self, values: NDArray[np.int8], labels: Sequence[str]) -> None:
        self.values, self.labels = values, labels

    def __getitem__(self, name: str) -> NDArray[np.int64]:
        return self.values[:, _columns(tuple(self.labels), name)].astype(np.int64)


@cache
def _columns(labels: tuple[str, ...], name: str) -> int | NDArray[np.int64]:
    if name in labels:
        return labels.index(name)
    if places := [place for place, label in enumerate(labels) if label.startswith(f"{name} ")]:
        return np.array(places)
    raise unknown("part of the state", name, [*dict.fromkeys(each.split()[0] for each in labels)])


class Transition:
    """What a reward function is told of a step. It returns [game], or [game, agent]."""

    def __init__(
        self, simulator: Simulator, before: Truth, after: Truth, defends: NDArray[np.float64]
    ) -> None:
        self.before, self.after = before, after
        self.official = simulator.rewards().copy()  # [game]
        self.own = simulator.own_rewards()  # [game, agent]: the part that each can affect
        self.defends = defends  # [host, agent]: 1 where the agent can act on the host


Reward = Callable[[Transition], ArrayLike]


class RewardFile:
    """It defines `reward(step)`. Its digest covers the user's own modules that it imports."""

    def __init__(self, path: Path) -> None:
        if path.suffix.lower() != ".py" or not path.is_file():
            raise InputError(f"{path} is no .py file. Give one that defines reward(step).")
        known, folder = {*sys.modules}, str(path.resolve().parent)
        sys.path.insert(0, folder)
        try:
            reward = runpy.run_path(str(path)).get("reward")
        except Exception as error:
            raise InputError(f"{path} failed as it was loaded: {error!r}") from error
        finally:
            sys.path.remove(folder)
        if not callable(reward):
            raise InputError(f"{path} must define a function reward(step).")
        self.reward: Reward = reward
        digest = hashlib.sha256(meaning_of(path.read_bytes()))
        for name in sorted({*sys.modules} - known):
            file = vars(sys.modules[name]).get("__file__") or ""
            if file.startswith(folder) and file.endswith(".py") and not is_library(file):
                digest.update(meaning_of(Path(file).read_bytes()))
                del sys.modules[name]
        self.digest = digest.hexdigest()


class Payer:
    """Call `start` after each reset, and `update` after each step."""

    paid: NDArray[np.float64]  # [game] or [game, agent], for the last step

    def __init__(self, reward: Reward, simulator: Simulator) -> None:
        if not callable(reward):
            raise InputError(f"reward must be a function of a step, not {reward!r:.80}.")
        self._reward, self._simulator, layout = reward, simulator, simulator.layout
        aims = [{label.partition(" ")[2] for label in own} for own in layout.actions]
        self._defends = np.array([[host in own for own in aims] for host in layout.hosts], float)
        self._defends.flags.writeable = False

    def start(self) -> None:
        self._truth = Truth(self._simulator.state(), self._simulator.state_labels)

    def update(self) -> None:
        before = self._truth
        self.start()
        step = Transition(self._simulator, before, self._truth, self._defends)
        shape, paid = step.own.shape, np.array(self._reward(step))
        if paid.shape not in (shape[:1], shape):
            raise InputError(
                f"The reward has the shape {paid.shape}. Return {shape[:1]}, one for each game, or "
                f"{shape}, one for each agent."
            )
        if paid.dtype.kind not in "biuf" or not np.isfinite(paid).all():
            raise InputError(f"The reward must be finite numbers, and not {paid!r:.80}.")
        self.paid = paid.astype(float)

    def by_agent(self) -> NDArray[np.float64]:
        """A new array [game, agent]."""
        return self.paid.reshape(len(self.paid), -1) * np.ones(self._defends.shape[1])
