"""One world of the engine, which draws from Python's global `random` as CybORG does."""

import inspect
import os
import random
import sys
from collections.abc import Callable
from operator import attrgetter
from pathlib import Path
from typing import Any

import numpy as np

from cage_audit.compat.launch import REVISION_VARIABLE
from cage_audit.compat.limits import stop
from cage_audit.core.errors import InputError
from cage_audit.games.cage2.engine.simulator import Simulator
from cage_audit.games.cage2.engine.step import close_steps, open_steps, reset_worlds
from cage_audit.games.cage2.network import Network, as_network
from cage_audit.games.cage2.network.stock import SCENARIOS
from cage_audit.games.cage2.scenario import as_scenario
from cage_audit.games.cage2.spec import MAX_STEPS, Script
from cage_audit.jit.mersenne import WORDS, from_python, to_python

_DRAWS = attrgetter("choice", "choices", "randint", "random", "randrange", "sample", "shuffle")
_PYTHONS_DRAWS = _DRAWS(random._inst)


def _network_of(file: Any) -> Network:
    """As in CybORG, its images are the package's. A path into a missing checkout goes by name."""
    if not isinstance(file, str | os.PathLike):
        stop(
            f"the scenario {file!r:.80} in CAGE 2. For CAGE 4, run `cage-audit python --game cage4`"
        )
    path = Path(file)
    if not path.exists() and path.suffix == ".yaml" and path.stem in SCENARIOS:
        return as_network(path.stem)
    package = Path(inspect.getfile(sys.modules["CybORG"])).parent
    return as_network(path, package / "Shared" / "Scenarios" / "images")


class Engine:
    """A step comes in two halves, so that red can choose in between."""

    def __init__(self, file: Any) -> None:
        try:
            scenario = as_scenario(None, _network_of(file))
            revision = os.environ.get(REVISION_VARIABLE, "latest")
            self.simulator = Simulator([0], "sleep", MAX_STEPS, revision, scenario)
        except InputError as error:
            stop(f"this network. {str(error).rstrip('.')}")
        self.simulator.rules["first_script"] = self.simulator.rules["second_script"] = Script.ORDERS
        self._words: tuple[int, ...] = ()  # those that the world's stream is known to hold
        self._is_open = False

    def reset(self) -> None:
        self._run(reset_worlds)
        self._is_open = False

    def open_step(self, action: int, users_awake: bool) -> None:
        if self._is_open:
            stop("going on with an episode after an error in the middle of a step")
        if self.simulator.worlds[0]["step"] == MAX_STEPS:
            stop(f"an episode of over {MAX_STEPS:,} steps in CAGE 2")
        if _DRAWS(random) != _PYTHONS_DRAWS:
            stop("a replacement for one of the functions in Python's random")
        self.simulator.rules[0]["users_awake"], self._is_open = users_awake, True
        self._run(open_steps, np.array([[action]]))

    def close_step(self, verb: int, target: int, exploit: int, is_direct: bool) -> None:
        red = self.simulator.worlds[0]["red"]
        red["verb"], red["target"], red["exploit"] = int(verb), target, exploit
        red["is_direct"] = is_direct
        self._run(close_steps)
        self._is_open = False

    def _run(self, kernel: Callable[..., None], *arguments: Any) -> None:
        """Handing over a generator's words is slow, and they change only once in 624 draws."""
        worlds, state = self.simulator.worlds, random.getstate()[1]
        stream, words, position = worlds[0]["stream"], state[:WORDS], state[WORDS]
        if words != self._words:
            worlds["stream"][0], self._words = from_python(random), words
        stream["position"], before = position, stream["words"].tobytes()
        kernel(worlds, self.simulator.rules, *arguments)
        if stream["words"].tobytes() == before:
            random._inst.getrandbits(32 * (int(stream["position"]) - position))
        else:
            to_python(stream, random)
            self._words = ()
