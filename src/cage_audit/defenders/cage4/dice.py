"""The draws of a defender that samples, made as torch makes them."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Self

import numpy as np
from numpy.typing import NDArray

from cage_audit.jit.samplers import Method, discard_words, seeded_samplers

if TYPE_CHECKING:
    from cage_audit.core.arm import Arm


class Dice:
    """Each episode has a stream of its own, unless one `runs_on` through all, as published."""

    def __init__(self, method: Method = Method.MKL, runs_on: bool = False, spent: int = 0) -> None:
        self._method, self._runs_on, self._spent = method, runs_on, spent
        self._samplers: NDArray[np.void] | None = None

    @classmethod
    def of(cls, arm: "Arm", words_to_build: int = 0) -> Self:
        """A published evaluator seeds torch, and then spends words on building its networks."""
        is_greedy = arm.built_in and arm.built_in.behaviour(arm).greedy
        method = Method.GREEDY if is_greedy else Method[arm.sampler.upper()]
        return cls(method, arm.is_serial, words_to_build * arm.is_serial)

    def samplers(self, seeds: Sequence[int]) -> NDArray[np.void]:
        if self._samplers is None or not self._runs_on:
            self._samplers = seeded_samplers(self._method, seeds)
            if self._spent:
                discard_words(self._samplers, self._spent)
        return self._samplers
