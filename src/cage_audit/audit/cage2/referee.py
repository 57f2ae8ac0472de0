"""Playing a program's episodes of CAGE 2."""

import time
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby, product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cage_audit.audit.process import MEMORY, seeds_in_words, slice_of
from cage_audit.compat.original.drivers import Ask
from cage_audit.core.arm import Arm
from cage_audit.core.game import Batch
from cage_audit.defenders.cage2.base import Defender
from cage_audit.games.cage2.columns import Steps
from cage_audit.games.cage2.game import cells_of
from cage_audit.games.cage2.match import Match
from cage_audit.games.cage2.playing import play_with
from cage_audit.games.cage2.spec import ACTION_LABELS, ACTIONS, OBSERVATION_SIZE, SLEEP

_MOST_SEEDS, _QUICK_SECONDS = 32, 2  # a slow program's seeds are handed over one by one


def layout() -> dict[str, Any]:
    return {
        "agents": ["Blue"],
        "actions": [ACTION_LABELS],
        "observations": [[2] * OBSERVATION_SIZE],
        "dtype": "float32",
        "message_bits": 0,
    }


class Referee:
    """See `audit.process.Referee`. A program is shown its 52 bits, and has no other way in."""

    def __init__(self, ask: Ask, on_cyborg: bool) -> None:
        self._ask = ask

    def play(self, arm: Arm, at_once: int, check: str | None) -> Iterator[list[Batch]]:
        if arm.is_serial:
            self._renew([arm.policy_seed(arm.first_seed)], is_serial=True)
            yield self._played(arm, 1, renews=False)
            return
        memory = {"carries_memory": self._carries_memory(arm)} if check == MEMORY else {}
        first, count = 0, at_once
        while first < arm.episodes:
            began = time.monotonic()
            yield self._played(slice_of(arm, first, count), at_once, renews=True, **memory)
            first += count
            if count < _MOST_SEEDS and time.monotonic() - began < _QUICK_SECONDS:
                count *= 2

    def _renew(self, policy_seeds: Sequence[int], is_serial: bool = False) -> None:
        self._ask("renew", policy_seeds=list(policy_seeds), is_serial=is_serial)

    def _played(self, arm: Arm, at_once: int, renews: bool, **facts: Any) -> list[Batch]:
        """A batch for each cell."""
        conducts: list[dict[str, Any]] = []
        turns = product(cells_of(arm), range(0, arm.episodes, at_once))

        def play_episodes(match: Match, _: Defender, seeds: Sequence[int]) -> NDArray[np.void]:
            cell, first = next(turns)
            self._ask("announce", episodes=f"{seeds_in_words(arm, first, at_once)} in {cell.name}")
            if renews:
                self._renew(seeds)
            conducts.extend([self._conduct_in(match) | facts] * len(seeds))
            return match.rows

        batches = list(play_with(arm, Defender, at_once, play_episodes=play_episodes))
        in_order = iter(conducts)
        return [
            _joined(list(same), in_order)
            for _, same in groupby(batches, lambda batch: batch.episodes[0].cell)
        ]

    def _conduct_in(self, match: Match) -> dict[str, Any]:
        episodes, steps = match.rows.shape
        spent: Counter[str] = Counter()
        self._ask("start", masks=np.ones((episodes, 1, ACTIONS), np.int8), steps=steps)
        choices = np.empty((episodes, 1), np.int64)
        for step in range(steps):
            if match.is_overdrawn:
                choices[:] = SLEEP
            else:
                observations = match.observations[:, None]
                choices[:], _, spend = self._ask("decide", observations=observations, step=step)
                if spend:
                    spent.update(spend)
                    match.pay_reported(spend)
            match.step(choices[:, 0])
        return self._ask("conduct") | {"spend": dict(spent)}

    def _carries_memory(self, arm: Arm) -> bool | None:
        """Whether it plays an episode otherwise after another. None if it never plays the same."""
        cell = cells_of(arm)[0]
        one = arm.model_copy(update={**cell._asdict(), "episodes": 1})
        other = one.model_copy(update={"first_seed": arm.first_seed + 1})
        fresh, again = (self._played(one, 1, renews=True)[0].steps.sent for _ in range(2))
        if not np.array_equal(fresh, again):
            return None
        self._renew([arm.policy_seed(arm.first_seed)])
        self._ask("mark_generators")
        self._played(other, 1, renews=False)
        self._ask("wind_generators_back")
        return not np.array_equal(fresh, self._played(one, 1, renews=False)[0].steps.sent)


def _joined(batches: list[Batch], conducts: Iterator[dict[str, Any]]) -> Batch:
    episodes = [e._replace(conduct=next(conducts)) for batch in batches for e in batch.episodes]
    columns = zip(*(batch.steps for batch in batches), strict=True)
    return Batch(episodes, Steps._make(map(np.concatenate, columns)))
