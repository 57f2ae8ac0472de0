"""What a submission's simulator is told about the referee's world."""

import io
import pickle
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cage_audit.compat.cage4.reader import Reader
from cage_audit.games.cage4.engine.flat import (
    fill_observations,
)
from cage_audit.games.cage4.engine.simulator import Simulator


def points(amount: float) -> float:
    """CybORG's are whole numbers."""
    return int(amount) if amount.is_integer() else amount


class Views:
    """Of one episode. It looks up a world's fields once, since that costs more than a step."""

    def __init__(self, simulator: Simulator) -> None:
        self._scenario, self._worlds = simulator.scenario, simulator.worlds
        self._waits, self._flat = self._worlds["blue"]["wait"][0], simulator.observations()
        self.read = Reader(self._worlds).read

    def first(self) -> dict[str, Any]:
        return {
            "steps": self._scenario.steps,
            "phases": self._scenario.phase_lengths,
            "users_sleep": self._scenario.users_sleep,
            "observations": self._flat[0],
        }

    def latest(self, refused: NDArray[np.bool_]) -> dict[str, Any]:
        fill_observations(self._worlds, self._flat)
        return {
            "refused": refused[0].nonzero()[0].tolist(),
            "waits": self._waits.tolist(),
            "observations": self._flat[0],
        }

    def read_pickled(self, question: str, *arguments: Any) -> bytes:
        """Pickles go only this way: the referee never loads one. A bad question gets its error."""
        try:
            answer = self.read(question, *arguments)
        except (TypeError, ValueError, LookupError) as error:
            answer = error
        file = io.BytesIO()
        _ForAnyNumpy(file, protocol=4).dump(answer)
        return file.getvalue()


class _ForAnyNumpy(pickle.Pickler):
    """numpy 1 cannot load what numpy 2 pickles."""

    def reducer_override(self, value: Any) -> Any:
        if type(value) is np.ndarray:  # `isinstance` would be a look at a placeholder
            return np.array, (value.tolist(), value.dtype.str)
        if issubclass(type(value), np.generic):
            return type(value), (value.item(),)
        return NotImplemented
